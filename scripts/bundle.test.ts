import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tourBundle } from '#testing/bundle-tour.ts';
import { makeScratch, put } from '#testing/scratch.ts';

/** Only the window opens a terminal, tests an agent or signs one in. The window's tests do. */
const WINDOW_ONLY = [
  '@lydell/node-pty',
  'electron/engine/features/external/probe.ts',
  'electron/engine/features/external/sign-in.ts',
  'electron/web/serve.ts',
  'electron/web/server.ts',
  'package:electron-updater.mjs',
];

/** Workers are given no variables, and so record no coverage of their own. */
const NOTE_WORKERS = `
  const threads = require('node:worker_threads');
  threads.Worker = class extends threads.Worker {
    constructor(url, options) {
      super(url, options);
      require('node:fs').appendFileSync(process.env.NODE_V8_COVERAGE + '/workers', String(url));
    }
  };`;

test('everything that is loaded on first use works in the bundle', { timeout: 120_000 }, async () => {
  const scratch = makeScratch();
  onTestFinished(scratch.remove);
  const coverage = join(scratch.root, 'coverage');
  const env = { ...scratch.env, NODE_V8_COVERAGE: coverage };
  const preload = join(scratch.root, 'note-workers.cjs');
  put(preload, NOTE_WORKERS);
  mkdirSync(coverage);
  await tourBundle(scratch, { command: [process.execPath, '--require', preload, resolve('dist/cli.js')], env });

  const loaded = readdirSync(coverage).map((file) => readFileSync(join(coverage, file), 'utf8'));
  const lazy: Record<string, string> = JSON.parse(readFileSync('dist/.lazy.json', 'utf8'));
  const missed = Object.entries(lazy).flatMap(([name, file]) =>
    loaded.some((list) => list.includes(file)) ? [] : name,
  );
  expect(missed, 'Add a use of each new import() or worker to testing/bundle-tour.ts').toEqual(WINDOW_ONLY);
});
