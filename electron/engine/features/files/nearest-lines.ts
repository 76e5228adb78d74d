const MAX_SHOWN = 30;
const MAX_WIDTH = 300;

function pairsOf(line: string): Set<string> {
  const text = line.trim().slice(0, MAX_WIDTH);
  return new Set(Array.from({ length: text.length - 1 }, (_, at) => text.slice(at, at + 2)));
}

function likeness(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const pair of a) if (b.has(pair)) shared++;
  return (2 * shared) / (a.size + b.size || 1);
}

/** Where the wanted lines would start, by the votes of those that are there but for their indentation. */
function byEqualLines(lines: string[], wanted: string[]): number | undefined {
  const offsets = new Map(wanted.map((line, offset) => [line.trim(), offset]));
  const votes = new Map<number, number>();
  let best: [start: number, weight: number] | undefined;
  lines.forEach((line, at) => {
    const offset = offsets.get(line.trim());
    if (offset === undefined) return;
    const weight = (votes.get(at - offset) ?? 0) + line.trim().length;
    votes.set(at - offset, weight);
    if (weight > (best?.[1] ?? 3)) best = [at - offset, weight];
  });
  return best?.[0];
}

function byLikeness(lines: string[], wanted: string[]): number | undefined {
  const longest = wanted.reduce((a, b) => (b.trim().length > a.trim().length ? b : a), '');
  const pairs = pairsOf(longest);
  let best: [start: number, score: number] | undefined;
  lines.slice(0, 20_000).forEach((line, at) => {
    const score = likeness(pairs, pairsOf(line));
    if (score > (best?.[1] ?? 0.2)) best = [at - wanted.indexOf(longest), score];
  });
  return best?.[0];
}

/** Shows the part of `text` most like `missing`, so that the next attempt needs no other read. */
export function nearestLines(text: string, missing: string): string {
  const [lines, wanted] = [text.split('\n'), missing.split('\n')];
  const start = byEqualLines(lines, wanted) ?? byLikeness(lines, wanted);
  if (start === undefined) return 'Nothing in the file is like it. Read the file again.';
  const from = Math.max(0, start - 2);
  const shown = lines.slice(from, from + Math.min(wanted.length + 4, MAX_SHOWN));
  return `The nearest lines are:\n${shown.map((line, at) => `${from + at + 1}\t${line.slice(0, MAX_WIDTH)}`).join('\n')}`;
}
