import { expect, test } from 'vitest';
import type { EventBody, SessionEvent } from '#shared/events.ts';
import type { Draft } from '#shared/push.ts';
import { Feed } from './feed.ts';

const PAGE = 10;

function startFeed(count: number) {
  const log: SessionEvent[] = [];
  const commit = (body: EventBody = { type: 'notice', level: 'info', text: '' }) => {
    log.push({ ...body, treeId: 't', sessionId: 's', seq: log.length + 1, index: log.length, at: 0 });
    return log.slice(-1);
  };
  for (let made = 0; made < count; made++) commit();
  const engine: { pages: number; draft?: Draft; failure?: string } = { pages: 0 };
  const feed = new Feed({
    eventCount: () => log.length,
    async page({ before, after, around }) {
      if (engine.failure) throw new Error(engine.failure);
      engine.pages++;
      const from = after !== undefined ? after + 1 : (around ?? (before ?? log.length) - PAGE);
      return { events: log.slice(Math.max(0, from), from + PAGE), draft: engine.draft };
    },
  });
  const state = feed.store.getState;
  return { feed, engine, commit, state, indexes: () => state().entries.map(({ index }) => index) };
}

const range = (from: number, to: number) => Array.from({ length: to - from }, (_, at) => from + at);
const delta = (text: string, textAt: number) => ({
  id: 'r',
  text,
  textAt,
  reasoning: '',
  reasoningAt: 0,
  receiving: 0,
});

test('the first of 10,000 events is reached with one page, and new events do not join it', async () => {
  const { feed, engine, commit, indexes } = startFeed(10_000);
  await feed.show();
  await feed.show(0);
  feed.hear(commit());
  await feed.show(3);
  expect(indexes()).toEqual(range(0, 10));
  expect(engine.pages).toBe(2);
});

test('a stretch grows at both ends, and follows the session once it has reached the end', async () => {
  const { feed, commit, state, indexes } = startFeed(25);
  await feed.show(10);
  feed.earlier();
  feed.later();
  await expect.poll(() => state().live).toBe(true);
  feed.hear(commit());
  expect(indexes()).toEqual(range(0, 26));
});

test('events that were missed are fetched, and those heard twice show once', async () => {
  const { feed, commit, indexes } = startFeed(2);
  await feed.show();
  const twice = commit();
  feed.hear(twice);
  feed.hear(twice);
  for (const _ of range(0, 25)) commit();
  feed.hear(commit());
  feed.catchUp();
  await expect.poll(indexes).toEqual(range(0, 29));
});

test('a token changes the draft and nothing that rows are made from', async () => {
  const { feed, state } = startFeed(2);
  await feed.show();
  feed.hearDraft(delta('Hel', 0));
  const before = state();
  feed.hearDraft(delta('lo', 3));
  expect(state().draft?.text).toBe('Hello');
  expect(state().entries).toBe(before.entries);
  expect(state().outline).toBe(before.outline);
});

test('a draft whose start was missed is fetched whole, and gives way to its reply for good', async () => {
  const { feed, engine, commit, state } = startFeed(2);
  await feed.show();
  engine.draft = delta('Hello', 0);
  feed.hearDraft(delta('lo', 3));
  await expect.poll(() => state().draft?.text).toBe('Hello');
  feed.hear(commit({ type: 'reply', reply: { id: 'r', model: 'm', text: 'Hello', reasoning: '', calls: [] } }));
  feed.hearDraft(delta('Hel', 0));
  expect(state().draft).toBeUndefined();
});

test('a page that fails to load says why, and can be tried again', async () => {
  const { feed, engine, state, indexes } = startFeed(2);
  engine.failure = 'The disk is gone.';
  await feed.show();
  expect(state().error).toBe('The disk is gone.');
  engine.failure = undefined;
  await feed.show();
  expect([state().error, indexes()]).toEqual([undefined, [0, 1]]);
});
