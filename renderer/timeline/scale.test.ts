import { expect, test } from 'vitest';
import type { Span, SpanKind } from '#shared/api/records.ts';
import { closeSpans, scaleOf, visibleSpans } from './scale.ts';

const span = (kind: SpanKind, from: number, to?: number): Span => ({ kind, from, to, label: '', index: from });
const lanes = (...all: Span[][]) => all.map((spans, position) => ({ sessionId: String(position), spans }));

test('parallel work counts once in the elapsed time and fully in the one-by-one sum', () => {
  const scale = scaleOf(
    lanes(
      [span('model', 0, 600), span('tool', 600, 1000), span('tool', 700, 900)],
      [span('queued', 0, 200), span('model', 200)],
    ),
    1000,
  );
  expect(scale).toMatchObject({
    elapsedMs: 1000,
    oneByOneMs: 1800,
    totals: { model: 1400, tool: 400, queued: 200, you: 0 },
  });
});

test('a night in which nothing ran is cut from the axis', () => {
  const scale = scaleOf(lanes([span('model', 0, 1000), span('model', 9e7, 9e7 + 3000)]), 1e8);
  expect(scale).toMatchObject({ elapsedMs: 4000, cuts: [0.25] });
  expect(scale.place(9e7 + 1000)).toBe(0.5);
});

test('ten thousand steps draw no more spans than there are columns, and a rare kind still shows', () => {
  const spans = [...Array.from({ length: 10_000 }, (_, at) => span('model', at, at + 1)), span('you', 9999, 10_000)];
  const shown = visibleSpans(closeSpans(spans, 0), scaleOf(lanes(spans), 0), 100);
  expect(shown).toHaveLength(102);
  expect(shown.at(-1)?.kind).toBe('you');
});

test('a background command keeps the axis going, but a server left on overnight does not squash the work', () => {
  const tests = scaleOf(lanes([span('model', 0, 1000), span('background', 1000, 60_000)]), 1e8);
  expect(tests).toMatchObject({ elapsedMs: 60_000, oneByOneMs: 1000 });
  const server = scaleOf(lanes([span('background', 0, 5e7), span('model', 9e7, 9e7 + 600_000)]), 1e8);
  expect(server).toMatchObject({ elapsedMs: 1_200_000, totals: { background: 5e7 } });
  expect([server.place(5e7), server.place(1e8)]).toEqual([0.5, 1]);
});
