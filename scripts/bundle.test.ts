import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tourBundle } from '#testing/bundle-tour.ts';
import { makeScratch } from '#testing/scratch.ts';

/** Only the window opens a terminal. The window's tests and those of the installed app do. */
const WINDOW_ONLY = ['@lydell/node-pty'];

test('everything that is loaded on first use works in the bundle', { timeout: 120_000 }, async () => {
  const scratch = makeScratch();
  onTestFinished(scratch.remove);
  const coverage = join(scratch.root, 'coverage');
  const env = { ...scratch.env, NODE_V8_COVERAGE: coverage };
  await tourBundle(scratch, { command: [process.execPath, resolve('dist/cli.js')], env });

  const loaded = readdirSync(coverage).map((file) => readFileSync(join(coverage, file), 'utf8'));
  const lazy: Record<string, string> = JSON.parse(readFileSync('dist/.lazy.json', 'utf8'));
  const missed = Object.entries(lazy).flatMap(([name, file]) =>
    loaded.some((list) => list.includes(file)) ? [] : name,
  );
  expect(missed, 'Add a use of each new import() to testing/bundle-tour.ts').toEqual(WINDOW_ONLY);
});
