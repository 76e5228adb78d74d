import { expect, test } from 'vitest';
import { parseAmount } from './amount.ts';

test('amounts are read as people write them', () => {
  expect(['250000', '250,000', ' 250k ', '1.5M', '$2.50', '.5', ''].map(parseAmount)).toEqual([
    250_000,
    250_000,
    250_000,
    1_500_000,
    2.5,
    0.5,
    undefined,
  ]);
});

test.each(['0', '-1', '2,50', '0,500', 'k', '1e9', 'lots'])('%s is no budget', (text) => {
  expect(parseAmount(text)).toBeNaN();
});
