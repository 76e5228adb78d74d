import { expect, test } from 'vitest';
import { paced } from './pace.ts';

test('output keeps its order, and only a screen that is far behind skips to the end and says so', () => {
  const written: string[] = [];
  let finish = () => {};
  const write = paced((data, done) => {
    written.push(data);
    finish = done;
  });
  for (const piece of ['a', 'b', 'c']) write(piece);
  finish();
  expect(written).toEqual(['a', 'bc']);

  for (let batch = 0; batch < 100; batch++) write('y\r\n'.repeat(10_000));
  write('prompt$');
  finish();
  expect(written[2].length).toBeLessThan(300_000);
  expect(written[2].slice(0, 50)).toContain('output skipped');
  expect(written[2].endsWith('prompt$')).toBe(true);
});
