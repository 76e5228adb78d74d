import { expect, test } from 'vitest';
import type { CallKind, CallResult } from './calls.ts';
import type { EventBody, SessionEvent } from './events.ts';
import type { Verbosity } from './settings.ts';
import { type EntryOf, entryAt, foldEntries } from './transcript.ts';
import { type Opened, rowsOf, sameRow } from './transcript-rows.ts';
import { callLabel, callState, summarise } from './transcript-steps.ts';

const stamp = (bodies: EventBody[], from = 0): SessionEvent[] =>
  bodies.map((body, at) => ({
    ...body,
    treeId: 't',
    sessionId: 's',
    seq: 0,
    index: from + at,
    at: (from + at) * 1000,
  }));

const reply = (id: string, text: string, reasoning = '', ...calls: string[]): EventBody => ({
  type: 'reply',
  reply: { id, model: 'm', text, reasoning, calls: calls.map((id) => ({ id, wireId: id, name: 'tool', args: '{}' })) },
});

const step = (callId: string, kind: CallKind, label: string, result: Partial<CallResult> = {}): EventBody[] => [
  reply(`for-${callId}`, '', '', callId),
  { type: 'call', callId, kind, label },
  { type: 'result', callId, result: { outcome: 'ok', output: '', ...result } },
];

const report = { sessionId: 'c', agent: 'a', title: 'T', state: 'final' as const, body: '', running: [], notes: [] };

const story = foldEntries(
  [],
  stamp([
    { type: 'message', message: { id: 'm', from: 'person', text: 'Go' } },
    reply('think', '', 'Hmm'),
    ...step('read', 'read', 'Reading a.ts'),
    ...step('again', 'read', 'Reading a.ts'),
    ...step('test', 'command', 'Running npm test'),
    ...step('miss', 'read', 'Reading b.ts', { outcome: 'error' }),
    ...step('child', 'delegate', 'Delegating', { detail: { kind: 'child', sessionId: 'c' } }),
    ...step('wait', 'other', 'Waiting', { detail: { kind: 'reports', reports: [report] } }),
    reply('end', 'Done', 'So'),
  ]),
);

const outline = (verbosity: Verbosity, opened: Opened = {}) =>
  rowsOf(story, verbosity, opened).map((row) => (row.kind === 'activity' ? row.steps.length : row.key));

test('low groups each run of steps, and leaves answers, errors, children and reports in sight', () => {
  expect(outline('low')).toEqual(['event:0', 5, 'call:miss', 'call:child', 1, 'report:19:0', 1, 'answer:end']);
});

test('medium gives a command its own row, and high groups nothing', () => {
  expect(outline('medium').slice(0, 5)).toEqual(['event:0', 3, 'call:test', 1, 'call:miss']);
  expect(outline('high')).toEqual(story.map(({ key }) => key));
});

test('a run stays open when an earlier page puts more steps before it', () => {
  expect(outline('low', { 'run:call:test': true }).slice(1, 4)).toEqual([5, 'thought:think', 'call:read']);
});

test('a summary counts only what happened, and a file once', () => {
  const run = rowsOf(story, 'low', {}).find((row) => row.kind === 'activity');
  expect(summarise(run?.steps ?? [])).toMatchObject({
    text: 'Read 1 file, ran 1 command, 1 call did not succeed',
    ms: 10_000,
  });
});

test('an event changes only the rows that it touches', () => {
  expect(foldEntries(story, stamp([{ type: 'status', status: { kind: 'done' } }], 21))).toBe(story);
  const before = rowsOf(story, 'low', {});
  const after = rowsOf(foldEntries(story, stamp([reply('more', 'More')], 21)), 'low', {});
  expect(after.filter((row) => !before.some((old) => sameRow(old, row))).map(({ key }) => key)).toEqual([
    'answer:more',
  ]);
});

test('no call shows as running, or as done, once its session has ended without its result', () => {
  const events = stamp([reply('r', '', '', 'a', 'b'), { type: 'call', callId: 'a', kind: 'edit', label: 'Editing x' }]);
  const calls = foldEntries([], events) as EntryOf<'call'>[];
  expect(calls.map((call) => callState(call, true))).toEqual(['running', 'pending']);
  expect(calls.map((call) => callState(call, false))).toEqual(['unknown', 'skipped']);
  expect(calls.map((call) => callLabel(call, callState(call, false)))).toEqual(['Was editing x', 'tool']);
});

test('an approval stands before its call, and in place of one that it refused', () => {
  const asking = (callId: string, kind: 'allow' | 'deny'): EventBody[] => [
    {
      type: 'request',
      request: { kind: 'approval', id: callId, callId, at: 0, tool: 'shell', verb: 'run', subject: 'ls', reason: '' },
    },
    { type: 'answer', requestId: callId, answer: { kind } },
  ];
  const entries = foldEntries(
    [],
    stamp([
      reply('r', '', '', 'a', 'b'),
      ...asking('a', 'allow'),
      ...step('a', 'command', 'Running ls').slice(1),
      ...asking('b', 'deny'),
      { type: 'result', callId: 'b', result: { outcome: 'denied', output: '' } },
    ]),
  );
  expect(rowsOf(entries, 'medium', {}).map(({ key }) => key)).toEqual(['request:a', 'call:a', 'request:b']);
});

test('an event leads to the entry that shows it', () => {
  expect([0, 3, 4, 20, 99].map((index) => entryAt(story, index)?.key)).toEqual([
    'event:0',
    'call:read',
    'call:read',
    'answer:end',
    'answer:end',
  ]);
});
