import type { CallKind, CallResult, ToolCall } from './calls.ts';
import type { Card, EventOf, SessionEvent } from './events.ts';
import type { Image, Report } from './messages.ts';
import type { Answer, PersonRequest, Plan } from './requests.ts';
import type { Status } from './status.ts';

interface Placed {
  /** Unique in the session, and the same for a streaming reply and the finished one. */
  key: string;
  /** The index of the event that made the entry. */
  index: number;
  at: number;
}

export type Halt = Extract<Status, { kind: 'failed' | 'stopped' | 'interrupted' }>;

type EntryBody =
  | { kind: 'prompt'; from: 'person' | 'parent'; text: string; images: Image[] }
  /** The text of a `streaming` entry is in the session's draft, so that a token changes no entry. */
  | { kind: 'answer'; text: string; streaming?: boolean; cut?: 'length' | 'interrupted' }
  | { kind: 'thought'; text: string; streaming?: boolean }
  | { kind: 'receiving'; count: number }
  | {
      kind: 'call';
      call: Pick<ToolCall, 'id' | 'name' | 'args'>;
      /** Missing until the call has passed validation and permissions. */
      start?: { kind: CallKind; label: string; index: number; at: number };
      /** What it asked the person for. */
      asked?: PersonRequest['kind'];
      end?: CallResult & { index: number; at: number };
    }
  | { kind: 'report'; report: Report }
  | { kind: 'automatic'; title: string; text: string }
  | { kind: 'request'; request: PersonRequest; settled: boolean; answer?: Answer }
  | { kind: 'plan'; plan: Plan }
  | { kind: 'notice'; level: 'info' | 'warning' | 'error'; text: string }
  | { kind: 'card'; card: Card }
  | { kind: 'compacted'; summary: string }
  | { kind: 'halt'; status: Halt };

/** One thing that a transcript shows, put together from one or more events. */
export type Entry = EntryBody & Placed;
export type EntryOf<Kind extends Entry['kind']> = Extract<Entry, { kind: Kind }>;

/** Entries that `events` do not touch keep their identity, and so does the list if none is touched. */
export function foldEntries(before: readonly Entry[], events: readonly SessionEvent[]): readonly Entry[] {
  const entries = [...before];
  for (const event of events) fold(entries, event);
  return entries.length === before.length && entries.every((entry, at) => entry === before[at]) ? before : entries;
}

function fold(entries: Entry[], event: SessionEvent): void {
  const { index, at } = event;
  const add = (body: EntryBody, key = `event:${index}`): void => void entries.push({ ...body, key, index, at });
  switch (event.type) {
    case 'message':
      add(messageEntry(event));
      break;
    case 'reply': {
      const { id, reasoning, text, calls, cut } = event.reply;
      if (reasoning.trim()) add({ kind: 'thought', text: reasoning }, `thought:${id}`);
      if (text.trim()) add({ kind: 'answer', text, cut }, `answer:${id}`);
      for (const call of calls) add({ kind: 'call', call }, `call:${call.id}`);
      break;
    }
    case 'call': {
      const start = { kind: event.kind, label: event.label, index, at };
      const key = `call:${event.callId}`;
      if (!amend(entries, 'call', key, { start }))
        add({ kind: 'call', call: { id: event.callId, name: event.label, args: '' }, start }, key);
      break;
    }
    case 'result': {
      const { detail } = event.result;
      amend(entries, 'call', `call:${event.callId}`, { end: { ...event.result, index, at } });
      if (detail?.kind === 'reports')
        for (const [nth, report] of detail.reports.entries()) add({ kind: 'report', report }, `report:${index}:${nth}`);
      break;
    }
    case 'request':
      addRequest(entries, event);
      break;
    case 'answer':
      amend(entries, 'request', `request:${event.requestId}`, { settled: true, answer: event.answer });
      break;
    case 'status': {
      const { status } = event;
      if (status.kind === 'failed' || status.kind === 'stopped' || status.kind === 'interrupted')
        add({ kind: 'halt', status });
      break;
    }
    case 'plan': {
      const { plan } = event;
      const last = entries.findLast((entry) => entry.kind === 'plan');
      const ticked = last && plan.progress && last.plan.steps.join() === plan.steps.join();
      if (ticked) amend(entries, 'plan', last.key, { plan });
      else add({ kind: 'plan', plan });
      break;
    }
    case 'notice':
      add({ kind: 'notice', level: event.level, text: event.text });
      break;
    case 'card':
      add({ kind: 'card', card: event.card });
      break;
    case 'compacted':
      add({ kind: 'compacted', summary: event.summary });
      break;
    case 'created':
    case 'set':
    case 'queued':
    case 'withdrawn':
    case 'usage':
      break;
    default:
      event satisfies never;
  }
}

function messageEntry({ message }: EventOf<'message'>): EntryBody {
  switch (message.from) {
    case 'person':
      return { kind: 'prompt', from: 'person', text: message.text, images: message.images ?? [] };
    case 'parent':
      return { kind: 'prompt', from: 'parent', text: message.text, images: [] };
    case 'child':
      return { kind: 'report', report: message.report };
    case 'engine':
      return { kind: 'automatic', title: message.title, text: message.text };
  }
}

/** A call's entry is made with its reply, but its approval comes before anything that the call does. */
function addRequest(entries: Entry[], { request, index, at }: EventOf<'request'>): void {
  const entry: Entry = { kind: 'request', request, settled: false, key: `request:${request.id}`, index, at };
  const place = entries.findLastIndex(({ key }) => key === `call:${request.callId}`);
  const call = entries[place];
  if (call?.kind === 'call') entries[place] = { ...call, asked: request.kind };
  entries.splice(call?.kind === 'call' && !call.start ? place : entries.length, 0, entry);
}

function amend<Kind extends Entry['kind']>(
  entries: Entry[],
  kind: Kind,
  key: string,
  changes: Partial<EntryOf<Kind>>,
): boolean {
  const at = entries.findLastIndex((entry) => entry.kind === kind && entry.key === key);
  const entry = entries[at];
  if (entry) entries[at] = { ...entry, ...changes };
  return entry !== undefined;
}

/** Which parts of a streaming reply have begun. It changes a few times a reply, not with each token. */
export interface DraftOutline {
  id: string;
  at: number;
  thinks: boolean;
  speaks: boolean;
  receiving: number;
}

export function draftEntries({ id, at, thinks, speaks, receiving }: DraftOutline, index: number): Entry[] {
  const entries: Entry[] = [];
  if (thinks) entries.push({ kind: 'thought', key: `thought:${id}`, index, at, text: '', streaming: true });
  if (speaks) entries.push({ kind: 'answer', key: `answer:${id}`, index, at, text: '', streaming: true });
  if (receiving > 0) entries.push({ kind: 'receiving', key: `receiving:${id}`, index, at, count: receiving });
  return entries;
}

/**
 * The entry that best stands for the event at `index`, which may be one that shows nothing itself.
 * Among the several entries of one event, one that holds `text` is preferred.
 */
export function entryAt(entries: readonly Entry[], index: number, text = ''): Entry | undefined {
  const made = entries.filter((entry) => entry.index === index);
  const quoted = JSON.stringify(text).slice(1, -1).toLowerCase();
  const holdsText = (entry: Entry): boolean => JSON.stringify(entry).toLowerCase().includes(quoted);
  return (
    made.find((entry) => entry.kind === 'answer' && holdsText(entry)) ??
    made.find(holdsText) ??
    made[0] ??
    entries.find((entry) => entry.kind === 'call' && (entry.start?.index === index || entry.end?.index === index)) ??
    entries.find((entry) => entry.kind === 'call' && entry.index < index && index < (entry.end?.index ?? Infinity)) ??
    entries.find((entry) => entry.index > index) ??
    entries.at(-1)
  );
}
