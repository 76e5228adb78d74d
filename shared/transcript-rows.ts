import type { CallKind } from './calls.ts';
import type { Verbosity } from './settings.ts';
import type { Entry, EntryOf } from './transcript.ts';

export type Step = EntryOf<'call' | 'thought' | 'receiving'>;

/** The rows of the list. The steps of an open run are rows of their own, so that a long run is virtualised too. */
export type Row =
  | { kind: 'activity'; key: string; index: number; steps: Step[]; open: boolean }
  | { kind: 'entry'; key: string; index: number; entry: Entry; nested: boolean };

/** What the person opened or closed, by the key of an entry or by `runKey` of a step. */
export type Opened = Readonly<Record<string, boolean>>;

/** A run is open if any of its steps says so, since its first step changes when an earlier page loads. */
export function runKey(step: Entry): string {
  return `run:${step.key}`;
}

const OWN_ROW_AT_MEDIUM: readonly CallKind[] = ['edit', 'command', 'delegate'];

function isGrouped(entry: Entry, verbosity: Verbosity): entry is Step {
  if (verbosity === 'high') return false;
  if (entry.kind !== 'call') return entry.kind === 'thought' || entry.kind === 'receiving';
  if (entry.end?.detail?.kind === 'child') return false;
  return verbosity === 'low' || !entry.start || !OWN_ROW_AT_MEDIUM.includes(entry.start.kind);
}

function isShown(entry: Entry, verbosity: Verbosity): boolean {
  // A request says all there is to say of a call that it holds back, or that does nothing but ask.
  if (entry.kind === 'call' && entry.asked && (entry.asked !== 'approval' || !entry.start))
    return verbosity === 'high' || entry.end?.outcome === 'error';
  // One that waits is drawn from the session's summary, and an accepted plan by the `plan` entry that follows.
  return entry.kind !== 'request' || (entry.settled && entry.answer?.kind !== 'accept');
}

function wentWrong(step: Step): boolean {
  return step.kind === 'call' && step.end !== undefined && step.end.outcome !== 'ok';
}

export function rowsOf(entries: readonly Entry[], verbosity: Verbosity, opened: Opened): Row[] {
  const rows: Row[] = [];
  let steps: Step[] = [];
  const add = (entry: Entry, nested: boolean): void =>
    void rows.push({ kind: 'entry', key: entry.key, index: entry.index, entry, nested });
  const endRun = (): void => {
    const [first] = steps;
    if (!first) return;
    const open = steps.some((step) => opened[runKey(step)]);
    rows.push({ kind: 'activity', key: runKey(first), index: first.index, steps, open });
    for (const step of steps) if (open || wentWrong(step)) add(step, true);
    steps = [];
  };
  for (const entry of entries.filter((each) => isShown(each, verbosity))) {
    if (isGrouped(entry, verbosity)) steps.push(entry);
    else {
      endRun();
      add(entry, false);
    }
  }
  endRun();
  return rows;
}

/** Whether two rows draw the same, for rows that were grouped afresh. */
export function sameRow(a: Row, b: Row): boolean {
  if (a.kind === 'entry') return b.kind === 'entry' && a.entry === b.entry && a.nested === b.nested;
  return (
    b.kind === 'activity' &&
    a.open === b.open &&
    a.steps.length === b.steps.length &&
    a.steps.every((step, at) => step === b.steps[at])
  );
}
