import { expect, test } from 'vitest';
import type { ConversationEvent } from '#shared/events.ts';
import { stopIfRepeating } from './repetition.ts';

/** A letter is a call that reads that file. The result of `x` is new each time. */
function conversation(letters: string) {
  return [...letters].flatMap((path, at) => [
    { type: 'reply', reply: { calls: [{ id: `c${at}`, name: 'read_file', args: JSON.stringify({ path }) }] } },
    { type: 'result', callId: `c${at}`, result: { output: path === 'x' ? `${at}` : path } },
  ]) as ConversationEvent[];
}

test.each(['ab', 'abc', 'aab', 'abcdefghijkl'])('the cycle %s is stopped when it ends for the fifth time', (cycle) => {
  const steps = `z${cycle.repeat(5)}`;
  expect(() => stopIfRepeating(conversation(steps.slice(0, -1)))).not.toThrow();
  expect(() => stopIfRepeating(conversation(steps))).toThrow(`the same ${cycle.length} steps (read_file)`);
});

test.each(['ax'.repeat(20), 'abacadaeafagah'])('%s makes progress', (steps) => {
  expect(() => stopIfRepeating(conversation(steps))).not.toThrow();
});
