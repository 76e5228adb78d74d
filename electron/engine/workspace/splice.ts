import { diffArrays } from 'diff';

/** Replaces a range of a text whose line ends have been made `\n`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** A lone CR ends lines only in a file that has no other line ends. CR CR LF is what writing CRLF in text mode leaves on Windows. */
function lineEndsOf(text: string): RegExp {
  return text.includes('\n') ? /\r{0,2}\n/g : /\r/g;
}

export function withPlainEnds(text: string): string {
  return text.includes('\r') ? text.replace(lineEndsOf(text), '\n') : text;
}

export function countLines(text: string, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < end; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** A line that stays keeps its end, a changed one takes that of the line it replaces, and a new one its neighbour's. */
function withEnds(old: string, next: string, ends: string[], nearby: string): string {
  if (ends.every((end) => end === nearby)) return next.replaceAll('\n', nearby);
  const lines = next.split('\n');
  const chosen: string[] = [];
  let at = 0;
  let replaced: string[] = [];
  const parts = diffArrays(old.split('\n'), lines, { maxEditLength: 1500 }) ?? [];
  for (const { added, removed, count } of parts) {
    if (removed) replaced = ends.slice(at, at + count);
    for (let line = 0; line < count && !removed; line++) {
      chosen.push((added ? replaced[line] : ends[at + line]) ?? chosen.at(-1) ?? nearby);
    }
    if (!removed) replaced = [];
    if (!added) at += count;
  }
  return lines.map((line, index) => (index < lines.length - 1 ? line + (chosen[index] ?? nearby) : line)).join('');
}

/** Applies ordered splices to the original, so that every line end outside them stays as it was. */
export function applySplices(original: string, splices: Splice[]): string {
  const plain = withPlainEnds(original);
  const ends = plain === original ? [] : (original.match(lineEndsOf(original)) ?? []);
  let line = 0;
  let at = 0;
  let result = '';
  for (const { start, end, text } of splices) {
    result += plain.slice(at, start).replace(/\n/g, () => ends[line++] ?? '\n');
    const old = plain.slice(start, end);
    const count = countLines(old);
    result += withEnds(old, text, ends.slice(line, line + count), ends[line] ?? ends.at(-1) ?? '\n');
    line += count;
    at = end;
  }
  return result + plain.slice(at).replace(/\n/g, () => ends[line++] ?? '\n');
}
