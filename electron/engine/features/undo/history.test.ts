import { expect, onTestFinished, test, vi } from 'vitest';
import { startRig } from '#testing/rig.ts';
import { gate } from '#testing/scripted-model.ts';
import { History } from './history.ts';

test('changes are announced only once a slow listing of them has been answered', async () => {
  const { engine } = await startRig();
  const history = new History(engine.core);
  const heard: unknown[] = [];
  engine.subscribe((push) => push.type === 'stale' && heard.push(push.topic));
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());

  const slow = gate();
  const listing = history.undisturbed(() => slow.opened);
  history.announce();
  vi.advanceTimersByTime(5000);
  history.announce();
  slow.open();
  await listing;
  expect(heard).toEqual([]);
  vi.advanceTimersByTime(5000);
  expect(heard).toEqual(['changes']);
});
