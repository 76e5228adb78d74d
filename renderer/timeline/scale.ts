import type { Lane, Span, SpanKind } from '#shared/api/records.ts';

interface Stretch {
  from: number;
  to: number;
}

export type ClosedSpan = Span & Stretch;

/** A pause in which nothing at all happened is cut from the axis once it is this long. */
const GAP_MS = 2000;
const MAX_CUTS = 30;
/** A background command alone holds the axis open for this long, so that a server left running does not squash the rest. */
const BACKGROUND_MS = 10 * 60_000;

export function closeSpans(spans: Span[], now: number): ClosedSpan[] {
  return spans.map((span) => ({ ...span, to: span.to ?? Math.max(span.from, now) }));
}

/** Joins the stretches that overlap or lie within `slack` of each other. */
function union(stretches: Stretch[], slack: number): Stretch[] {
  const joined: Stretch[] = [];
  for (const { from, to } of stretches.toSorted((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && from <= last.to + slack) last.to = Math.max(last.to, to);
    else joined.push({ from, to });
  }
  return joined;
}

const lengthOf = (stretches: Stretch[]): number => stretches.reduce((sum, { from, to }) => sum + to - from, 0);

/** Lays the stretches end to end from 0 to 1, and returns what places a time on them. */
function axisOver(stretches: Stretch[]): (time: number) => number {
  let length = 0;
  const laid = stretches.map(({ from, to }) => {
    length += to - from;
    return { from, to, end: length };
  });
  return (time) => {
    let [low, high] = [0, laid.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((laid[middle]?.to ?? 0) < time) low = middle + 1;
      else high = middle;
    }
    const { from, to, end } = laid[low] ?? { from: time, to: time, end: 0 };
    return (end - (to - Math.min(Math.max(time, from), to))) / Math.max(1, length);
  };
}

export interface Scale {
  /** The time in which anything happened. */
  elapsedMs: number;
  /** The time that the agents' work on the model and tools would have taken one after another. */
  oneByOneMs: number;
  totals: Record<SpanKind, number>;
  /** The latest places where idle time was cut out, as shares of the axis. */
  cuts: number[];
  /** A time's place on the axis, from 0 to 1. */
  place(time: number): number;
}

function onAxis({ kind, from, to }: ClosedSpan): Stretch {
  return { from, to: kind === 'background' ? Math.min(to, from + BACKGROUND_MS) : to };
}

export function scaleOf(lanes: Lane[], now: number): Scale {
  const closed = lanes.map(({ spans }) => closeSpans(spans, now));
  const stretches = union(closed.flat().map(onAxis), GAP_MS);
  const elapsedMs = lengthOf(stretches);
  const total = (...kinds: SpanKind[]): number =>
    lengthOf(
      closed.flatMap((spans) =>
        union(
          spans.filter(({ kind }) => kinds.includes(kind)),
          0,
        ),
      ),
    );

  const place = axisOver(stretches);

  return {
    elapsedMs,
    oneByOneMs: total('model', 'tool'),
    totals: {
      model: total('model'),
      tool: total('tool'),
      you: total('you'),
      queued: total('queued'),
      background: total('background'),
    },
    cuts: stretches
      .slice(1)
      .slice(-MAX_CUTS)
      .map(({ from }) => place(from)),
    place,
  };
}

/** Drops the spans that would hide behind the last one of their kind, on an axis of `columns` columns. */
export function visibleSpans(spans: ClosedSpan[], scale: Scale, columns: number): ClosedSpan[] {
  const drawnTo = new Map<SpanKind, number>();
  return spans.filter(({ kind, to }) => {
    const column = Math.floor(scale.place(to) * columns);
    // Background commands overlap, so two that end together can still cover different times.
    if (kind !== 'background' && column === drawnTo.get(kind)) return false;
    drawnTo.set(kind, column);
    return true;
  });
}
