import { Fault } from '#shared/errors.ts';
import { applySplices, type Splice, withPlainEnds } from '../../workspace/splice.ts';
import { indentOf } from './indentation.ts';
import { findLoosely, outline, refit, unclearIndentation } from './loose-match.ts';
import { nearestLines } from './nearest-lines.ts';
import type { Hunk, HunkLine } from './patch-format.ts';

function findExactly(lines: string[], wanted: string[], from: number): number | undefined {
  for (let at = from; at <= lines.length - wanted.length; at++) {
    if (wanted.every((line, offset) => line === lines[at + offset])) return at;
  }
  return undefined;
}

/** An anchor is a whole line or, failing that, a part of one. */
function findAnchor(lines: string[], anchor: string, from: number): number | undefined {
  const exact = findExactly(lines, [anchor], from);
  if (exact !== undefined) return exact;
  const [outlines, wanted] = [lines.slice(from).map(outline), outline(anchor)];
  const whole = outlines.indexOf(wanted);
  const found = whole >= 0 ? whole : outlines.findIndex((line) => line.includes(wanted));
  return found < 0 ? undefined : from + found;
}

/** Whether the hunk removes lines, and has their indentation right, however loosely it gives its context. */
function removesAligned(lines: string[], start: number, hunk: Hunk): boolean {
  const removed = hunk.lines
    .filter(({ sign }) => sign !== '+')
    .flatMap(({ sign, text }, at) =>
      sign === '-' && text.trim() ? [indentOf(text) === indentOf(lines[start + at] ?? '')] : [],
    );
  return removed.length > 0 && removed.every(Boolean);
}

/** Where the hunk goes, after its anchors and the hunk before it: the first exact place, or else the only loose one. */
function place(lines: string[], hunk: Hunk, after: number, name: string): { start: number; change: HunkLine[] } {
  const missing = (text: string): Fault =>
    new Fault(
      `${name} does not fit, and nothing was changed. Hunks go in the file's order. ${nearestLines(lines.join('\n'), text)}`,
    );
  let from = after;
  for (const anchor of hunk.anchors) {
    const found = findAnchor(lines, anchor, from);
    if (found === undefined) throw missing(anchor);
    from = found + 1;
  }
  const anchored = hunk.anchors.length > 0;
  const old = hunk.lines.filter(({ sign }) => sign !== '+').map(({ text }) => text);
  if (old.length === 0) return { start: anchored && !hunk.atEnd ? from : lines.length, change: hunk.lines };
  // Models often repeat the anchor as the first line of context.
  if (anchored && outline(old[0] ?? '') === outline(lines[from - 1] ?? '')) from--;
  if (hunk.atEnd) from = Math.max(from, lines.length - old.length);
  const exact = findExactly(lines, old, from);
  if (exact !== undefined) return { start: exact, change: hunk.lines };
  const start = findLoosely(lines, old, from, name);
  if (start === undefined) throw missing(old.join('\n'));
  const change =
    refit(lines, start, hunk.lines) ?? (removesAligned(lines, start, hunk) && refit(lines, start, hunk.lines, true));
  if (!change) throw unclearIndentation(name, lines, start, old.length);
  return { start, change };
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
    const { start, change } = place(lines, hunk, line, `Hunk ${index + 1} of ${path}`);
    while (line < start) pass();
    for (const { sign, text } of change) {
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
