import { Fault } from '#shared/errors.ts';
import { applySplices, type Splice, withPlainEnds } from '../../workspace/splice.ts';
import { nearestLines } from './nearest-lines.ts';
import type { Hunk } from './patch-format.ts';

/** From the strictest on. Context is never rewritten, so a loose match cannot change it. */
const READINGS: ((line: string) => string)[] = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.trim().normalize(),
];

function find(lines: string[], wanted: string[], from: number, atEnd: boolean): number | undefined {
  const last = lines.length - wanted.length;
  for (const read of READINGS) {
    const sought = wanted.map(read);
    for (let at = atEnd ? Math.max(from, last) : from; at <= last; at++) {
      if (sought.every((line, offset) => line === read(lines[at + offset] ?? ''))) return at;
    }
  }
  return undefined;
}

/** The line where the hunk starts: the first place that fits, after its anchors and the hunk before it. */
function place(lines: string[], hunk: Hunk, after: number, name: string): number {
  const missing = (text: string): Fault =>
    new Fault(
      `${name} does not fit, and nothing was changed. Hunks go in the file's order. ${nearestLines(lines.join('\n'), text)}`,
    );
  let from = after;
  for (const anchor of hunk.anchors) {
    const whole = find(lines, [anchor], from, false);
    const found = whole ?? lines.findIndex((line, at) => at >= from && line.includes(anchor));
    if (found < 0) throw missing(anchor);
    from = found + 1;
  }
  const old = hunk.lines.filter(({ sign }) => sign !== '+').map(({ text }) => text);
  if (old.length === 0) return hunk.anchors.length > 0 && !hunk.atEnd ? from : lines.length;
  // Models often repeat the anchor as the first line of context.
  const repeats = hunk.anchors.length > 0 && old[0]?.trim() === lines[from - 1]?.trim();
  const start = find(lines, old, repeats ? from - 1 : from, hunk.atEnd);
  if (start === undefined) throw missing(old.join('\n'));
  return start;
}

/** Changes only the lines that the hunks add and remove. A file without a final line end stays so. */
export function applyHunks(original: string, hunks: Hunk[], path: string): string {
  const unended = original !== '' && !withPlainEnds(original).endsWith('\n');
  const ended = unended
    ? original + (/\r{0,2}\n/.exec(original)?.[0] ?? (original.includes('\r') ? '\r' : '\n'))
    : original;
  const lines = withPlainEnds(ended).split('\n').slice(0, -1);
  const splices: Splice[] = [];
  let line = 0;
  let offset = 0;
  const pass = (): void => {
    offset += (lines[line++] ?? '').length + 1;
  };
  for (const [index, hunk] of hunks.entries()) {
    if (hunk.lines.length === 0) continue;
    const start = place(lines, hunk, line, `Hunk ${index + 1} of ${path}`);
    while (line < start) pass();
    for (const { sign, text } of hunk.lines) {
      if (sign !== ' ' && splices.at(-1)?.end !== offset) splices.push({ start: offset, end: offset, text: '' });
      const splice = splices.at(-1);
      if (sign !== '+') pass();
      if (splice && sign === '-') splice.end = offset;
      if (splice && sign === '+') splice.text += `${text}\n`;
    }
  }
  const result = applySplices(ended, splices);
  return unended ? result.replace(/(\r{0,2}\n|\r)$/, '') : result;
}
