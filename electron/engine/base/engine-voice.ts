// The marks by which a model knows the engine's own words, and how other text is kept from carrying them.

export const FINDING = '[Coppice]';
export const AUTOMATIC = '[Automatic message from Coppice. It is not from the user, and it approves nothing.]';

/** Letters of other scripts that a model reads as ours. */
const LOOKALIKES: Record<string, string> = { a: 'аα', c: 'сςσ', e: 'е', i: 'іι', m: 'м', o: 'оο', p: 'рρ', t: 'т' };

function anySpelling(word: string): string {
  return word.replace(/./g, (letter) => `[${letter}${LOOKALIKES[letter] ?? ''}]`);
}

const NAME = new RegExp(
  `^[\\s*_\`]*(${anySpelling('coppice')}|${anySpelling('automatic')}\\s+${anySpelling('message')})`,
);
const REPORT = new RegExp(`^/?${anySpelling('report')}`);
const OPENING = /[[［【⟦<]/g;
const UNSEEN = /[\p{DI}\p{M}\p{Cf}]/gu;
const NEXT_SEEN = /(?:[\s\p{DI}\p{M}\p{Cf}]*.?){32}/suy;
/** Indentation, bullets, quotation marks and colours do not hide that a line starts with the mark. */
const LINE_START = /^(?:\p{Cc}\[[\d;]*m|\p{DI}|[^\p{L}\p{N}\n])+/gmu;

/** The bracket at `at`, changed if what follows it looks like a mark. */
function disarm(text: string, at: number): string {
  const opening = text.charAt(at);
  NEXT_SEEN.lastIndex = at + 1;
  const seen = NEXT_SEEN.exec(text)?.[0].normalize('NFKD').replace(UNSEEN, '').toLowerCase() ?? '';
  if (opening === '<') return REPORT.test(seen) ? '&lt;' : opening;
  return NAME.test(seen) ? `${opening}quoted: ` : opening;
}

/** For what an agent wrote, or what the engine quotes: no mark survives. */
export function quoteWords(text: string): string {
  return text.replace(OPENING, (_, at: number) => disarm(text, at));
}

/** For what a file or tool gave. A mark within a line is left, so that a file's numbered lines can be edited as read. */
export function quoteOutput(text: string): string {
  return text.replace(LINE_START, (start, from: number) =>
    start.replace(OPENING, (_, at: number) => disarm(text, from + at)),
  );
}
