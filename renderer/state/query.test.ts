import { QueryObserver } from '@tanstack/react-query';
import { expect, test, vi } from 'vitest';
import { gate } from '#testing/scripted-model.ts';

vi.mock('../browser/bridge.ts', () => ({}));
vi.stubGlobal('window', { coppice: { subscribe: () => {} } });
const { queryClient, refresh } = await import('./query.ts');

test('a change that comes during a query’s first fetch is not lost', async () => {
  const slow = gate();
  let answer = 'old';
  const queryFn = async () => {
    const read = answer;
    await slow.opened;
    return read;
  };
  const observer = new QueryObserver(queryClient, { queryKey: ['changes.list'], queryFn });
  const stop = observer.subscribe(() => {});
  answer = 'new';
  const refreshed = refresh('changes');
  slow.open();
  await refreshed;
  expect(observer.getCurrentResult().data).toBe('new');
  stop();
});

test('nor is one that comes while a view that has closed is still fetching', async () => {
  const slow = gate();
  const query = { queryKey: ['artifacts.list'], queryFn: () => slow.opened.then(() => 'old') };
  const fetched = queryClient.prefetchQuery(query);
  await refresh('artifacts');
  slow.open();
  await fetched;
  expect(await queryClient.fetchQuery({ ...query, queryFn: () => 'new' })).toBe('new');
});
