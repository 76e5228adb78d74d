import { diffArrays } from 'diff';
import { Fault } from '#shared/errors.ts';
import type { Splice } from '../../workspace/splice.ts';
import { indentOf, levelOf, reindenting } from './indentation.ts';
import type { HunkLine } from './patch-format.ts';

/** With more places than this, no one of them is worth looking for. */
const MAX_PLACES = 50;
const MAX_DIFFERENCES = 2000;
const TOKENS = /\s+|[\p{L}\p{M}\p{N}_]+|\S\p{M}*/gu;

/** Text without the differences that a model cannot see, or does not copy. */
function plain(text: string): string {
  return text
    .normalize()
    .replace(/[‘’‚‛′]/g, "'")
    .replace(/[“”„‟″]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/\s+/g, ' ');
}

export function outline(line: string): string {
  return plain(line).trim();
}

/** A place where the model's lines fit, with the line that they start on. */
interface Fit {
  start: number;
  old: readonly string[];
}

/** The lines and columns at which `wanted` is in `text`, overlapping or not. Undefined if they are too many. */
function positionsOf(text: string, wanted: string): { line: number; column: number }[] | undefined {
  const found = [];
  let [line, lineStart] = [0, 0];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
    for (let end = text.indexOf('\n', lineStart); end >= 0 && end < at; end = text.indexOf('\n', lineStart)) {
      [line, lineStart] = [line + 1, end + 1];
    }
    if (found.push({ line, column: at - lineStart }) > MAX_PLACES) return undefined;
  }
  return found;
}

/** Places with the model's own indentation come before others. Throws if that leaves a choice. */
function onlyFit<Found extends Fit>(
  lines: readonly string[],
  fits: Found[] | undefined,
  name: string,
): Found | undefined {
  const aligned = fits?.filter(({ start, old }) =>
    old.every((line, at) => !line.trim() || indentOf(line) === indentOf(lines[start + at] ?? '')),
  );
  const best = aligned?.length ? aligned : fits;
  if (best && best.length < 2) return best[0];
  const where = best ? `lines ${best.map(({ start }) => start + 1).join(', ')}` : 'many lines';
  throw new Fault(
    `${name} matches no place exactly, and nearly matches at ${where}. Nothing was changed. Copy the text exactly, with more of the lines around it.`,
  );
}

/** The first line, from `from` on, of the one place where whole lines fit loosely. */
export function findLoosely(
  lines: readonly string[],
  old: readonly string[],
  from: number,
  name: string,
): number | undefined {
  const framed = (some: readonly string[]): string => `\n${some.map(outline).join('\n')}\n`;
  const fits = positionsOf(framed(lines.slice(from)), framed(old))?.map(({ line }) => ({ start: from + line, old }));
  return onlyFit(lines, fits, name)?.start;
}

/** A changed line, without its indentation. What the model left as it was keeps the file's own quotes, dashes and spaces. */
function keepingUnchanged(actual: string, old: string, next: string): string {
  const [kept = [], before = [], after = []] = [actual, old, next].map((line) => line.trim().match(TOKENS) ?? []);
  const trailing = (line: string): string => line.slice(line.trimEnd().length);
  const parts = kept.length === before.length && diffArrays(before, after, { maxEditLength: MAX_DIFFERENCES });
  if (!parts) return next.trimStart();
  let at = 0;
  const pieces = parts.map(({ added, removed, value }, index) => {
    const text = value.join('');
    if (added) return text;
    at += value.length;
    if (removed) return '';
    // A lone quote in the middle is alike by chance, and may now be code.
    const unchanged = index === 0 || index === parts.length - 1 || (/\s/.test(text) && /[\p{L}\p{N}]/u.test(text));
    return unchanged ? kept.slice(at - value.length, at).join('') : text;
  });
  return pieces.join('') + trailing(trailing(old) === trailing(next) ? actual : next);
}

/**
 * A change that fits loosely at `start`, as it would be had the model copied the file exactly.
 * Undefined if it is not certain how deep the new lines belong.
 */
export function refit(
  lines: readonly string[],
  start: number,
  change: readonly HunkLine[],
  asWritten = false,
): HunkLine[] | undefined {
  let at = start;
  const rows = change.map((line) => ({ ...line, actual: line.sign === '+' ? '' : (lines[at++] ?? '') }));
  const filled = rows.filter(({ text }) => text.trim());
  const pairs = filled
    .filter(({ sign }) => sign !== '+')
    .map(({ text, actual }) => [indentOf(text), indentOf(actual)] as const);
  const level = levelOf(lines);
  const rule = reindenting(
    asWritten ? [] : pairs,
    change.map(({ text }) => text),
    level,
  );
  // Context that lacks the space which marks it looks shifted by one, though the new lines are not.
  const unmarked = pairs.every(([given, actual]) => actual === ` ${given}`) && rows.every(({ sign }) => sign !== '-');
  if (unmarked && rule?.shifts) return undefined;
  const result: HunkLine[] = [];
  let replaced: typeof rows = [];
  let above: HunkLine | undefined;
  for (const row of rows) {
    const { sign, text, actual } = row;
    if (sign === ' ') replaced = [];
    if (sign === '-') replaced.push(row);
    if (sign !== '+' || !text.trim()) {
      result.push({ sign, text: sign === '+' ? text : actual });
      if (actual.trim() && (sign === ' ' || above?.sign !== '-')) above = result.at(-1);
      continue;
    }
    const indent = rule?.reindent(indentOf(text));
    if (indent === undefined) return undefined;
    if (rule?.shifts && above && !canFollow(above, indentOf(text), indent, level)) return undefined;
    above = undefined;
    const old = replaced.shift();
    result.push({ sign, text: indent + (old ? keepingUnchanged(old.actual, old.text, text) : text.trimStart()) });
  }
  return result;
}

/** A model may misplace the old lines and yet place the new ones rightly. Shifting those too would put them in another block. */
function canFollow({ sign, text }: HunkLine, written: string, shifted: string, level: string): boolean {
  const deeper = shifted.length - indentOf(text).length;
  if (sign === ' ' && /[:{([>]$|\b(do|then|else)$/.test(text.trimEnd())) return deeper <= level.length;
  return deeper === 0 || (deeper < 0 && written !== indentOf(text));
}

/** The column of a line at which so many characters of its outline have gone by, unless that is inside a word. */
function columnOf(line: string, outlined: number): number | undefined {
  let [column, passed] = [indentOf(line).length, 0];
  for (const [token] of line.trim().matchAll(TOKENS)) {
    if (passed >= outlined) break;
    column += token.length;
    passed += plain(token).length;
  }
  return passed === outlined ? column : undefined;
}

/** What the first and the last line hold beside `old`, which starts at a column of the first one's outline. */
function surroundings(first: string, last: string, old: string, column: number): [string, string] | undefined {
  const lastOld = old.slice(old.lastIndexOf('\n') + 1);
  const from = columnOf(first, column);
  const to = lastOld ? columnOf(last, (lastOld === old ? column : 0) + outline(lastOld).length) : 0;
  if (from === undefined || to === undefined) return undefined;
  const [head, tail] = [first.slice(0, from), last.slice(to)];
  return [/^\s/.test(old) ? head.trimEnd() : head, /[^\S\n]$/.test(old) ? tail.trimStart() : tail];
}

function changeBetween(old: string[], next: string[]): HunkLine[] {
  const parts = diffArrays(old, next, { maxEditLength: MAX_DIFFERENCES }) ?? [
    { value: old, added: false, removed: true },
    { value: next, added: true, removed: false },
  ];
  return parts.flatMap(({ value, added, removed }) =>
    value.map((text) => ({ sign: added ? '+' : removed ? '-' : ' ', text })),
  );
}

export function unclearIndentation(name: string, lines: readonly string[], start: number, count: number): Fault {
  const shown = lines
    .slice(start, start + Math.min(count, 20))
    .map((line, at) => `${start + at + 1}\t${line.slice(0, 200)}`);
  return new Fault(
    `${name} is not indented as the file is, so it is unclear how deep the new lines belong. Nothing was changed. The file has:\n${shown.join('\n')}`,
  );
}

/** Replaces `old`, which may start and end in mid-line, at the one place where it fits loosely. */
export function replaceLoosely(text: string, old: string, next: string, name: string): Splice | undefined {
  if (!old.trim()) return undefined;
  const lines = text.split('\n');
  const oldLines = old.split('\n');
  const positions = positionsOf(lines.map(outline).join('\n'), oldLines.map(outline).join('\n'));
  const fits = positions?.flatMap(({ line: start, column }) => {
    const actual = lines.slice(start, start + oldLines.length);
    const [head, tail] = surroundings(actual[0] ?? '', actual.at(-1) ?? '', old, column) ?? [];
    if (head === undefined || tail === undefined) return [];
    const whole = (head + old + tail).split('\n');
    return whole.every((line, at) => outline(line) === outline(actual[at] ?? ''))
      ? [{ start, old: whole, head, tail, actual }]
      : [];
  });
  const fit = onlyFit(lines, fits, name);
  if (!fit) return undefined;
  const { start, head, tail, actual } = fit;
  // The line after a final line end is not the model's, and says nothing of its indentation.
  const ended = old.endsWith('\n') && (next.endsWith('\n') || (next === '' && !head.trim()));
  const linesOf = (part: string): string[] => (ended ? part.split('\n').slice(0, -1) : (part + tail).split('\n'));
  const attempt = (before: string): HunkLine[] | undefined =>
    refit(lines, start, changeBetween(linesOf(before + old), linesOf(before + next)));
  // Text that starts at the margin either left out its first line's indentation, or that of all its lines.
  const change = attempt(head) ?? (head.trim() ? undefined : attempt(''));
  if (!change) throw unclearIndentation(name, lines, start, actual.length);
  const written = change.filter(({ sign }) => sign !== '-').map((line) => line.text);
  const offset = lines.slice(0, start).reduce((sum, line) => sum + line.length + 1, 0);
  return {
    start: offset,
    end: offset + actual.join('\n').length,
    text: [...written, ...(ended ? [tail] : [])].join('\n'),
  };
}
