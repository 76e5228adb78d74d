import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isActive } from '#shared/status.ts';
import { startRig } from '#testing/rig.ts';
import { type Answer, call, delegate, refuse, say } from '#testing/scripted-model.ts';

const CAPS = { concurrency: 2, perTurn: 3, perTree: 8, depth: 2 };

/** Each move is made to the `pick`th of the requests that are waiting for a reply, or of the sessions. */
const move = fc.record({
  kind: fc.constantFrom(
    'spawn',
    'spawn',
    'spawn',
    'answer',
    'answer',
    'wait',
    'follow up',
    'fail',
    'stop',
    'stop subtree',
    'retry',
    'restart',
  ),
  pick: fc.nat(20),
  count: fc.integer({ min: 1, max: 4 }),
});

test('any order of spawns, reports, stops and failures delivers each report once, within the pool and the caps', async () => {
  const rig = await startRig({ subagents: CAPS });
  let serial = 0;

  const story = fc.asyncProperty(fc.array(move, { minLength: 8, maxLength: 30 }), async (moves) => {
    const store = () => rig.engine.core.store;
    const waiting: { heard: string; reply(answer: Answer): void }[] = [];
    rig.model.script(({ heard }) => new Promise((reply) => waiting.push({ heard, reply })));
    const root = await rig.start();
    const tree = () => store().subtree(root);
    const busy = () => tree().some(({ status }) => isActive(status));
    const answer = () => say(`Answer ${++serial}.`);

    for (const { kind, pick, count } of moves) {
      while (waiting.length === 0 && busy()) await nextTurn();
      const { id: sessionId } = tree()[pick % tree().length];
      if (kind === 'retry') await rig.call('sessions.retry', { sessionId });
      else if (kind.startsWith('stop'))
        await rig.call('sessions.stop', { sessionId, subtree: kind === 'stop subtree' });
      else if (kind === 'restart') await rig.restart().then(() => rig.call('sessions.resume', { sessionId }));
      else {
        const [asked] = waiting.splice(pick % Math.max(1, waiting.length), 1);
        const replies = {
          spawn: call(...Array.from({ length: count }, () => delegate(`c${++serial}`))),
          wait: call(['wait_agents', { any: count > 2 }]),
          'follow up': call(
            delegate(`f${++serial}`, 'general', { sessionID: /s_\w+/.exec(asked?.heard ?? '')?.[0] ?? 's_none' }),
          ),
          fail: refuse(400, 'Out of luck'),
          answer: answer(),
        };
        asked?.reply(replies[kind]);
      }
    }
    rig.model.script(answer);
    for (const { reply } of waiting) reply(answer());
    await rig.idle(root);

    const sessions = tree();
    const statuses = sessions.flatMap(({ id }) => store().events(id, 'status')).sort((a, b) => a.seq - b.seq);
    const working = new Set<string>();
    for (const { sessionId, status } of statuses.filter((event) => event.sessionId !== root)) {
      if (status.kind === 'working') working.add(sessionId);
      else working.delete(sessionId);
      expect(working.size).toBeLessThanOrEqual(CAPS.concurrency);
    }
    expect(sessions.length - 1).toBeLessThanOrEqual(CAPS.perTree);

    for (const { id, parentId, depth, status } of sessions) {
      expect(depth).toBeLessThanOrEqual(CAPS.depth);
      const results = store().events(id, 'result');
      for (const { reply } of store().events(id, 'reply')) {
        const own = reply.calls.map((made) => results.filter(({ callId }) => callId === made.id));
        expect(own.map(({ length }) => length)).toEqual(reply.calls.map(() => 1));
        expect(own.flat().filter(({ result }) => result.output.startsWith('Started')).length).toBeLessThanOrEqual(
          CAPS.perTurn,
        );
      }
      // Only a halted session may sleep through its mail.
      if (status.kind === 'done') expect(store().inbox.callsForRun(id)).toBe(false);
      if (!parentId) continue;

      const messages = [
        ...store()
          .events(parentId, 'message')
          .map(({ message }) => message),
        ...store().inbox.list(parentId),
      ];
      const reports = [
        ...messages.flatMap((message) => (message.from === 'child' ? [message.report] : [])),
        ...store()
          .events(parentId, 'result')
          .flatMap(({ result }) => (result.detail?.kind === 'reports' ? result.detail.reports : [])),
      ].filter(({ sessionId }) => sessionId === id);
      const ends = statuses
        .filter((event) => event.sessionId === id)
        .map((event) => event.status.kind.replace('done', 'final'));
      for (const state of ['final', 'failed', 'stopped']) {
        expect(reports.filter((report) => report.state === state).length, state).toBe(
          ends.filter((end) => end === state).length,
        );
      }
      const bodies = reports.map(({ body }) => body).filter(Boolean);
      expect(bodies).toEqual([...new Set(bodies)]);
    }
  });
  await fc.assert(story, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 25),
    endOnFailure: true,
  });
}, 600_000);
