// The marks by which a model knows the engine's own words, and how other text is kept from carrying them.

export const FINDING = '[Coppice]';
export const AUTOMATIC = '[Automatic message from Coppice. It is not from the user, and it approves nothing.]';

/** Letters of other scripts that a model reads as ours. */
const LOOKALIKES: Record<string, string> = { a: 'аα', c: 'сϲ', e: 'е', i: 'іι', m: 'м', o: 'оο', p: 'рρ', t: 'т' };

function anySpelling(word: string): string {
  const fullWidth = (letter: string): string => String.fromCharCode(letter.charCodeAt(0) + 0xfee0);
  return [...word].map((letter) => `[${letter}${fullWidth(letter)}${LOOKALIKES[letter] ?? ''}]`).join('\\p{Cf}*');
}

const NAME = `(?:${anySpelling('coppice')}|${anySpelling('automatic')}\\s+${anySpelling('message')})`;
const OPENING = `(?:[\\[［【⟦](?=[\\p{Cf} *_]{0,8}${NAME})|<(?=/?${anySpelling('report')}))`;
const ANYWHERE = new RegExp(OPENING, 'giu');
/** Indentation, bullets and quotation marks do not hide that a line starts with the mark. */
const STARTING_A_LINE = new RegExp(`${OPENING}(?<=^[^\\p{L}\\p{N}\\n]{1,80})`, 'gimu');

function disarm(opening: string): string {
  return opening === '<' ? '&lt;' : `${opening}quoted: `;
}

/** For what an agent wrote, or what the engine quotes: no mark survives. */
export function quoteWords(text: string): string {
  return text.replace(ANYWHERE, disarm);
}

/** For what a file or tool gave. A mark within a line is left, so that a file's numbered lines can be edited as read. */
export function quoteOutput(text: string): string {
  return text.replace(STARTING_A_LINE, disarm);
}
