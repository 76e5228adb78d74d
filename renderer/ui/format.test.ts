import { expect, test } from 'vitest';
import { NO_USAGE } from '#shared/usage.ts';
import { formatCost, formatDuration, formatSpend, formatTokens } from './format.ts';

test.each([
  [{ usd: 0.42 }, '$0.42', '$0.42'],
  [{ usd: 0.001 }, '<$0.01', '<$0.01'],
  [{ usd: 0.42, estimated: true }, '~$0.42', '~$0.42'],
  [{ usd: 0.42, unpriced: true }, '≥$0.42', '≥$0.42'],
  [{ unpriced: true, input: 0, output: 0 }, 'unknown', 'cost unknown'],
  [{ unpriced: true }, 'unknown', '12.4k tokens, cost unknown'],
  [{ unpriced: true, estimated: true }, 'unknown', '~12.4k tokens, cost unknown'],
])('a cost says how sure it is, and an unknown one is never $0: %o', (fields, cost, spend) => {
  const usage = { ...NO_USAGE, input: 12_000, output: 400, ...fields };
  expect([formatCost(usage), formatSpend(usage)]).toEqual([cost, spend]);
});

test('durations and counts carry over into the next unit', () => {
  expect([-5, 450, 59_999, 130_000, 3_900_000].map(formatDuration)).toEqual(['0s', '0.4s', '59s', '2m 10s', '1h 5m']);
  expect([950, 999_999, 1_240_000].map(formatTokens)).toEqual(['950', '1M', '1.24M']);
});
