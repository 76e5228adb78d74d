/** Measurements by name. A name ends in its unit. */
export type Figures = Record<string, number>;

export function percentile(values: number[], fraction: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))];
  if (value === undefined) throw new Error('Nothing was measured.');
  return value;
}

export function median(values: number[]): number {
  return percentile(values, 0.5);
}

export function medians(runs: Figures[]): Figures {
  const names = [...new Set(runs.flatMap(Object.keys))];
  return Object.fromEntries(names.map((name) => [name, median(runs.flatMap((run) => run[name] ?? []))]));
}

/** A Markdown table with a column for each set of figures. */
export function table(columns: Record<string, Figures>): string {
  const row = (cells: (string | number)[]): string => `| ${cells.join(' | ')} |`;
  const sets = Object.values(columns);
  const cell = (value?: number): string | number => (value === undefined ? '' : Number(value.toPrecision(3)));
  const names = [...new Set(sets.flatMap(Object.keys))];
  return [
    row(['', ...Object.keys(columns)]),
    row(['---', ...sets.map(() => '---')]),
    ...names.map((name) => row([name, ...sets.map((set) => cell(set[name]))])),
  ].join('\n');
}
