import { expect, test } from 'vitest';
import { summary } from '#testing/summary.ts';
import { needsOf, needySessions } from './needs.ts';
import type { PersonRequest } from './requests.ts';
import type { Session } from './session.ts';

const approval = (id: string, at: number, more = {}): PersonRequest => ({
  kind: 'approval',
  id,
  at,
  callId: `call-${id}`,
  tool: 'shell',
  verb: 'run',
  subject: 'npm test',
  reason: 'It runs a program.',
  ...more,
});
const needs = (...sessions: Session[]) => needsOf(needySessions(new Map(sessions.map((each) => [each.id, each]))));
const failed = { kind: 'failed', cause: 'The key was refused.' } as const;

test('identical requests merge, and the longest waiting comes first', () => {
  expect(
    needs(
      summary('a', { requests: [approval('1', 30)] }),
      summary('b', { requests: [approval('2', 20, { subject: 'npm publish' })] }),
      summary('c', { requests: [approval('3', 10)] }),
    ),
  ).toMatchObject([
    { since: 10, sessionIds: ['c', 'a'], requestIds: ['3', '1'] },
    { since: 20, requestIds: ['2'] },
  ]);
});

test('requests that differ in project or in their diff stay apart', () => {
  const edit = (patch: string) => ({ diffs: [{ path: 'a.ts', patch }] });
  expect(
    needs(
      summary('a', { requests: [approval('1', 1)] }),
      summary('b', { project: '/blog', requests: [approval('2', 2)] }),
    ),
  ).toHaveLength(2);
  expect(needs(summary('a', { requests: [approval('1', 1, edit('+x')), approval('2', 2, edit('+y'))] }))).toHaveLength(
    2,
  );
});

test('a tree’s interruption, its budget pause and each cause of failure count once', () => {
  const interrupted = { kind: 'interrupted', midRun: true } as const;
  const all = needs(
    summary('root', { pause: { reason: 'budget', cause: 'Spent.' } }),
    summary('a', { status: interrupted }),
    summary('b', { status: interrupted }),
    summary('c', { status: failed }),
    summary('d', { status: failed }),
  );
  expect(all.map(({ kind, sessionIds }) => [kind, ...sessionIds])).toEqual([
    ['budget', 'root'],
    ['interruption', 'a', 'b'],
    ['failure', 'c', 'd'],
  ]);
});

test('what is dismissed, archived or run by another process needs nobody here', () => {
  expect(
    needs(
      summary('root', { archived: true }),
      summary('a', { parentId: 'root', status: failed }),
      summary('b', { status: failed, dismissed: true }),
      summary('c', { elsewhere: true, requests: [approval('1', 1)] }),
    ),
  ).toEqual([]);
});
