import type { Row } from '#shared/transcript-rows.ts';

const LINE_PX = 28;
const CHARS_A_PIXEL = 3.5;
/** One very long text must not make every other row count as tall. */
const TALLEST_PX = 800;

function guessHeight(row: Row): number {
  if (row.kind !== 'entry' || (row.entry.kind !== 'answer' && row.entry.kind !== 'prompt')) return LINE_PX;
  return Math.min(TALLEST_PX, 2 * LINE_PX + row.entry.text.length / CHARS_A_PIXEL);
}

/** The list draws as many rows as would fill the view at this height, so too low a guess parses answers nobody sees. */
export function typicalHeight(rows: readonly Row[]): number {
  return Math.round(rows.reduce((sum, row) => sum + guessHeight(row), LINE_PX) / (rows.length + 1));
}
