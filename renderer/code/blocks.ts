/** A piece of Markdown that can be drawn without the rest. */
export type Block = { kind: 'prose'; text: string } | { kind: 'code'; text: string; language: string; closed: boolean };

export interface Split {
  source: string;
  /** Blocks that no further text can change. */
  settled: readonly Block[];
  /** Where the rest begins, and the table header that it continues under. */
  cursor: Cursor;
  open?: Block;
}

interface Cursor {
  at: number;
  header: string;
}

/** Past this many characters, prose ends at the next list item, table row or sentence; past twice as many, anywhere. */
export const BLOCK_CHARS = 2000;

const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/;
const ITEM = /^(?:[-*+]|\d{1,9}[.)])\s/;
const TABLE_HEADER = /^\|.*\n\|[ :|-]+\r?\n/m;

const START: Split = { source: '', settled: [], cursor: { at: 0, header: '' } };

/** Splits Markdown so that a streamed token costs the parse of one short block. Work resumes from `previous`. */
export function splitBlocks(source: string, previous: Split = START): Split {
  let { settled, cursor } = source.startsWith(previous.source) ? previous : START;
  const fresh: Block[] = [];
  for (;;) {
    const { block, next } = readCode(source, cursor.at) ?? readProse(source, cursor);
    const shown = block.kind === 'code' || block.text.trim() !== '';
    if (!next) {
      if (fresh.length > 0) settled = [...settled, ...fresh];
      return { source, settled, cursor, open: shown ? block : undefined };
    }
    if (shown) fresh.push(block);
    cursor = next;
  }
}

/** A block, and where the next one starts if this one has certainly ended. */
interface Reading {
  block: Block;
  next?: Cursor;
}

function readCode(source: string, from: number): Reading | undefined {
  const body = source.indexOf('\n', from) + 1;
  if (body === 0 || body - from > 2 * BLOCK_CHARS) return undefined;
  const [, fence, language = ''] = FENCE.exec(source.slice(from, body)) ?? [];
  if (!fence) return undefined;
  const closing = new RegExp(`(?:^|\\r?\\n) {0,3}${fence}${fence[0]}*[ \\t\\r]*(\\n|$)`).exec(source.slice(body));
  const text = source.slice(body, closing ? body + closing.index : undefined);
  return {
    block: { kind: 'code', text, language, closed: closing !== null },
    next: closing?.[1] ? { at: body + closing.index + closing[0].length, header: '' } : undefined,
  };
}

function readProse(source: string, { at: from, header }: Cursor): Reading {
  const upTo = (end?: number): string => header + source.slice(from, end);
  const endAt = (at: number, under = ''): Reading => ({
    block: { kind: 'prose', text: upTo(at) },
    next: { at, header: under },
  });
  const limit = from + 2 * BLOCK_CHARS;
  let inList = false;
  let inFence = false;
  let afterBlank = false;
  for (let at = from; at < source.length; ) {
    const end = source.indexOf('\n', at) + 1;
    // A fence inside a list item cannot be cut: its second half would be read as prose.
    if (!inFence && (end || source.length) > limit) {
      const table = source[at] === '|' && TABLE_HEADER.exec(upTo(at))?.[0];
      return at > from ? endAt(at, table || '') : endAt(breakIn(source, from));
    }
    if (end === 0) break;
    const line = source.slice(at, end);
    const item = ITEM.test(line);
    if (at > from && /^\S/.test(line)) {
      const long = at - from > BLOCK_CHARS;
      if (FENCE.test(line) || (afterBlank && !(item && inList)) || (long && item)) return endAt(at);
      inFence = false;
    } else if (FENCE.test(line.trimStart())) inFence = !inFence;
    inList ||= item;
    afterBlank = line.trim() === '';
    at = end;
  }
  return { block: { kind: 'prose', text: upTo() } };
}

/** Where to cut a line that is longer than any block. */
function breakIn(source: string, from: number): number {
  const stretch = source.slice(from + BLOCK_CHARS, from + 2 * BLOCK_CHARS);
  const gap = /[.!?] |。/.exec(stretch) ?? / /.exec(stretch) ?? /[^\ud800-\udbff]/.exec(stretch);
  return from + BLOCK_CHARS + (gap ? gap.index + gap[0].length : 0);
}
