import { expect, test } from 'vitest';
import { parseAmount } from './parse-amount.ts';

test('amounts are read as people type them', () => {
  const texts = ['1,500', '1.1k', ' 2M ', '$2.50', '.5', ''];
  expect(texts.map((text) => parseAmount(text, { fractional: true }))).toEqual([1500, 1100, 2e6, 2.5, 0.5, undefined]);
});

test.each(['2,5', '0,500', '-1', '0', '1.5', 'k', 'many'])('%s is refused as a count', (text) => {
  expect(() => parseAmount(text)).toThrow();
});
