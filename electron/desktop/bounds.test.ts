import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeScratch, put } from '#testing/scratch.ts';
import { loadBounds, saveBounds } from './bounds.ts';

test('the window returns to its place, unless that screen is gone or the file is damaged', () => {
  const scratch = makeScratch();
  onTestFinished(scratch.remove);
  const file = join(scratch.home, 'window.json');
  const laptop = { x: 0, y: 0, width: 1440, height: 900 };
  const monitor = { x: 1440, y: 0, width: 2560, height: 1440 };
  const place = { x: 2000, y: 100, width: 1200, height: 800, maximized: false };
  saveBounds(file, place);
  expect(loadBounds(file, [laptop, monitor])).toEqual(place);
  expect(loadBounds(file, [laptop])).toBeUndefined();
  put(file, '{"x":');
  expect(loadBounds(file, [laptop, monitor])).toBeUndefined();
});
