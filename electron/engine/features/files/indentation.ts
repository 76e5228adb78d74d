/** Turns the indentation that a model wrote into the file's. Undefined if that would go left of the margin. */
type Reindent = (indent: string) => string | undefined;

export function indentOf(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}

/** Blank lines and the stars of a block comment say nothing about levels. */
function indentsOf(lines: readonly string[]): string[] {
  return lines.filter((line) => /^\s*[^\s*]/.test(line)).map(indentOf);
}

/** What a file most often adds to go one level deeper. */
export function levelOf(lines: readonly string[]): string {
  const counts = new Map<string, number>();
  let above = '';
  for (const indent of indentsOf(lines)) {
    const step = indent.startsWith(above) ? indent.slice(above.length) : '';
    if (step) counts.set(step, (counts.get(step) ?? 0) + 1);
    above = indent;
  }
  const [[level] = ['    ']] = [...counts].sort((a, b) => b[1] - a[1] || a[0].length - b[0].length);
  return level.startsWith('\t') ? '\t' : level;
}

function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

/** Reads a tab, or `width` spaces, as one level. Spaces that are left over align, and stay. */
function inLevels(width: number, level: string): (indent: string) => string {
  return (indent) => {
    const spaces = indent.replaceAll('\t', '').length;
    return level.repeat(indent.length - spaces + Math.floor(spaces / width)) + ' '.repeat(spaces % width);
  };
}

/** `convert`, then the move left or right that takes `from` to `to`. */
function shifted(convert: (indent: string) => string, [from, to]: readonly [string, string]): Reindent {
  const by = to.length - convert(from).length;
  return (indent) => {
    const converted = convert(indent);
    if (by >= 0) return to.slice(0, by) + converted;
    return converted.length < -by ? undefined : converted.slice(-by);
  };
}

/**
 * The one rule that takes every indentation that the model gave to the one that the file has there, so that new lines
 * stand to the old ones as the model meant. Undefined if the model's lines are nested otherwise than the file's.
 */
export function reindenting(
  pairs: readonly (readonly [given: string, actual: string])[],
  written: readonly string[],
  level: string,
): { reindent: Reindent; shifts: boolean } | undefined {
  const same = (indent: string): string => indent;
  const fits = (rule: Reindent): boolean => pairs.every(([given, actual]) => rule(given) === actual);
  const indents = indentsOf(written);
  const step = indents.map((indent) => indent.replaceAll('\t', '').length).reduce(gcd, 0);
  const conversions = [step, level.length, 4]
    .filter((width) => width > 1 && width <= 8)
    .map((width) => inLevels(width, level));
  const direct = [same, ...conversions].find(fits);
  const [first] = pairs;
  if (direct || !first) return { reindent: direct ?? same, shifts: false };
  const alike = indents.every((indent) => !indent || indent[0] === level[0]);
  const reindent = [...(alike ? [same] : []), ...conversions].map((convert) => shifted(convert, first)).find(fits);
  return reindent && { reindent, shifts: true };
}
