import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { SessionEvent } from '#shared/events.ts';
import { applyDelta, type Draft, type Push } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import { Feed } from './feed.ts';

function makeFeed() {
  const batches: Push[][] = [];
  return { batches, feed: new Feed((pushes) => batches.push(pushes)) };
}

const commit = (id: string, index: number): Push => ({
  type: 'commit',
  sessions: [{ id, eventCount: index + 1 } as Session],
  events: [{ sessionId: id, index } as SessionEvent],
  removed: [],
});

test('a frame brings the newest summary of every session, and the events of the watched ones alone', async () => {
  const { feed, batches } = makeFeed();
  feed.listen();
  feed.watch(['shown']);
  for (const index of [0, 1]) {
    for (const id of ['shown', 'hidden', 'deleted']) feed.add(commit(id, index));
    feed.add({ type: 'stale', topic: 'pool' });
  }
  feed.add({ type: 'draft', sessionId: 'hidden' });
  feed.add({ type: 'commit', sessions: [], events: [], removed: ['deleted'] });

  await expect
    .poll(() => batches)
    .toEqual([
      [
        {
          type: 'commit',
          sessions: [
            { id: 'shown', eventCount: 2 },
            { id: 'hidden', eventCount: 2 },
          ],
          events: [
            { sessionId: 'shown', index: 0 },
            { sessionId: 'shown', index: 1 },
          ],
          removed: ['deleted'],
        },
        { type: 'stale', topic: 'pool' },
      ],
    ]);
});

test('however tokens fall into frames, the page ends up with the same draft', () => {
  const step = fc.record({
    text: fc.string(),
    reasoning: fc.string(),
    next: fc.constantFrom('more', 'more', 'frame', 'retry', 'end'),
  });
  const holds = fc.property(fc.array(step), (steps) => {
    const { feed, batches } = makeFeed();
    feed.listen();
    feed.watch(['s']);
    let source: Draft | undefined;
    for (const [index, { text, reasoning, next }] of steps.entries()) {
      const base = source && next !== 'retry' ? source : { id: `d${index}`, text: '', reasoning: '' };
      const offsets = { textAt: base.text.length, reasoningAt: base.reasoning.length };
      const delta = next === 'end' ? undefined : { id: base.id, text, reasoning, receiving: index, ...offsets };
      source = delta && applyDelta(source, delta);
      feed.add({ type: 'draft', sessionId: 's', delta });
      if (next === 'frame') feed.flush();
    }
    feed.flush();
    let shown: Draft | undefined;
    for (const push of batches.flat()) if (push.type === 'draft') shown = push.delta && applyDelta(shown, push.delta);
    expect(shown).toEqual(source);
  });
  fc.assert(holds, { seed: 1 });
});

test('while there is no page, only what cannot be fetched later waits for the next one', () => {
  const { feed, batches } = makeFeed();
  feed.add(commit('a', 0));
  feed.add({ type: 'alert', text: 'The disk is full.' });
  feed.flush();
  expect(batches).toEqual([]);
  feed.listen();
  expect(batches).toEqual([[{ type: 'alert', text: 'The disk is full.' }]]);
});
