import { expect, onTestFinished, test, vi } from 'vitest';
import { PushPacer } from './push-pacer.ts';

function startPacer() {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const heard = [];
  return { heard, pacer: new PushPacer((pushes) => heard.push(...pushes.map(({ at, text }) => at ?? text))) };
}

const pulse = (at) => [{ type: 'pulse', sessionId: 's', at }];
const never = new Promise(() => {});

test('between keys, output waits for a pause, or for a letter to be painted once it has waited long', async () => {
  const { heard, pacer } = startPacer();
  pacer.add(pulse(1));
  pacer.typed(never);
  pacer.add(pulse(2));
  expect(heard).toEqual([1]);

  for (let key = 0; key < 16; key++) {
    expect(heard).toEqual([1]);
    pacer.typed(Promise.resolve());
    await vi.advanceTimersByTimeAsync(100);
  }
  pacer.add(pulse(3));
  expect(heard).toEqual([1, 2]);

  vi.runAllTimers();
  pacer.add(pulse(4));
  expect(heard).toEqual([1, 2, 3, 4]);
});

test('a burst of keys holds output back for longer, but not for ever', async () => {
  const { heard, pacer } = startPacer();
  pacer.add(pulse(1));
  const burst = async (keys) => {
    for (let key = 0; key < keys; key++) {
      pacer.typed(Promise.resolve());
      if (key === 0) pacer.add(pulse(2));
      await vi.advanceTimersByTimeAsync(50);
    }
  };
  await burst(99);
  expect(heard).toEqual([1]);
  await burst(3);
  expect(heard).toEqual([1, 2, 2]);
});

test('what cannot wait goes at once, behind what was held', () => {
  const { heard, pacer } = startPacer();
  pacer.typed(never);
  pacer.add(pulse(1));
  pacer.add([{ type: 'alert', text: 'Full disk' }]);
  expect(heard).toEqual([1, 'Full disk']);
});
