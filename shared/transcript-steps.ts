import type { CallKind, Outcome } from './calls.ts';
import { plural } from './plural.ts';
import type { EntryOf } from './transcript.ts';
import type { Step } from './transcript-rows.ts';

type CallEntry = EntryOf<'call'>;

export type CallState = Outcome | 'running' | 'pending' | 'skipped';

/** A call without a result runs only while its session does. */
export function callState({ start, end }: CallEntry, sessionActive: boolean): CallState {
  if (end) return end.outcome;
  if (sessionActive) return start ? 'running' : 'pending';
  return start ? 'unknown' : 'skipped';
}

/** A call's arguments by name, or nothing if they are not a JSON object. */
export function argumentsOf({ call }: CallEntry): [name: string, value: unknown][] | undefined {
  try {
    const parsed: unknown = JSON.parse(call.args);
    if (typeof parsed !== 'object' || parsed === null) return undefined;
    return Object.entries(parsed).filter(([, value]) => value !== null);
  } catch {
    return undefined;
  }
}

const PAST: Record<string, string> = {
  Asking: 'Asked',
  Calling: 'Called',
  Delegating: 'Delegated',
  Editing: 'Edited',
  Fetching: 'Fetched',
  Landing: 'Landed',
  Listing: 'Listed',
  Loading: 'Loaded',
  Patching: 'Patched',
  Proposing: 'Proposed',
  Reading: 'Read',
  Running: 'Ran',
  Searching: 'Searched',
  Starting: 'Started',
  Stopping: 'Stopped',
  Submitting: 'Submitted',
  Waiting: 'Waited',
  Writing: 'Wrote',
};

/** Puts a label such as "Reading a.ts" in the tense of the call's state. One that never started goes by its tool. */
export function callLabel({ call, start, end }: CallEntry, state: CallState): string {
  if (!start) return call.name;
  if (state === 'running') return start.label;
  return start.label.replace(/^[A-Z][a-z]+ing\b/, (verb) => {
    if (state === 'ok' || (state === 'error' && end?.detail?.kind === 'command')) return PAST[verb] ?? verb;
    return `${state === 'error' ? 'Tried' : 'Was'} ${verb.toLowerCase()}`;
  });
}

const PHRASES: Record<CallKind, (count: number) => string> = {
  read: (count) => `read ${plural(count, 'file')}`,
  search: (count) => (count === 1 ? 'searched once' : `searched ${count} times`),
  edit: (count) => `edited ${plural(count, 'file')}`,
  command: (count) => `ran ${plural(count, 'command')}`,
  delegate: (count) => `delegated ${plural(count, 'task')}`,
  other: (count) => `used ${plural(count, 'tool')}`,
};

/** What a call counts as: a file that is read or edited twice is one file. */
function subjectsOf(call: CallEntry): string[] {
  const { key, start, end } = call;
  const queued = start?.kind === 'delegate' && argumentsOf(call)?.find(([name]) => name === 'tasks')?.[1];
  if (Array.isArray(queued)) return queued.map((_, at) => `${key} ${at}`);
  if (end?.detail?.kind === 'diffs') return end.detail.diffs.map(({ path }) => path);
  return [start?.kind === 'read' ? start.label : key];
}

export interface RunSummary {
  /** Reads like "Read 6 files, ran 2 commands". It counts only what happened, and is empty until something has. */
  text: string;
  ms: number;
  added: number;
  removed: number;
}

export function summarise(steps: readonly Step[]): RunSummary {
  const calls = steps.filter((step) => step.kind === 'call');
  const subjects = new Map<CallKind, Set<string>>();
  let failed = 0;
  let cut = 0;
  for (const call of calls) {
    if (!call.end) continue;
    if (call.start && (call.end.outcome === 'ok' || call.end.detail?.kind === 'command')) {
      const seen = subjects.get(call.start.kind) ?? new Set();
      for (const subject of subjectsOf(call)) seen.add(subject);
      subjects.set(call.start.kind, seen);
    } else if (call.end.outcome === 'error' || call.end.outcome === 'denied') failed++;
    else cut++;
  }
  const other = calls.find(({ start, end }) => start?.kind === 'other' && end?.outcome === 'ok');
  const phrases = [...subjects].map(([kind, { size }]) =>
    kind === 'other' && size === 1 && other
      ? callLabel(other, 'ok').replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase())
      : PHRASES[kind](size),
  );
  if (failed > 0) phrases.push(`${plural(failed, 'call')} did not succeed`);
  if (cut > 0) phrases.push(`${plural(cut, 'call')} cut off`);
  if (phrases.length === 0 && steps.some((step) => step.kind === 'thought' && !step.streaming)) phrases.push('thought');
  const diffs = calls.flatMap(({ end }) => (end?.detail?.kind === 'diffs' ? end.detail.diffs : []));
  const began = calls[0]?.start?.at ?? calls[0]?.at ?? 0;
  return {
    text: phrases.join(', ').replace(/^./, (letter) => letter.toUpperCase()),
    ms: calls.reduce((last, { end }) => Math.max(last, end?.at ?? 0), began) - began,
    added: diffs.reduce((sum, { added }) => sum + added, 0),
    removed: diffs.reduce((sum, { removed }) => sum + removed, 0),
  };
}
