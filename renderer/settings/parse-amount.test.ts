import { expect, test } from 'vitest';
import { parseAmount } from './parse-amount.ts';

test('amounts are read as people type them', () => {
  const texts = ['1,500', '1.1k', ' 2M ', '$2.50', '.5', '', '250000', '250,000', '1.5M'];
  expect(texts.map((text) => parseAmount(text, { fractional: true }))).toEqual([
    1500,
    1100,
    2e6,
    2.5,
    0.5,
    undefined,
    250_000,
    250_000,
    1.5e6,
  ]);
});

test.each(['2,5', '0,500', '-1', '0', '1.5', 'k', 'many', '2,50', '1e9', '$5', '9'.repeat(30)])(
  '%s is refused as a count',
  (text) => {
    expect(() => parseAmount(text)).toThrow();
  },
);
