import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, test } from 'vitest';
import { buildHost } from '#testing/stories/engine-process.ts';
import { playStory } from '#testing/stories/story.ts';

/** `SEEDS` is a list such as `7,20-29`. */
const seeds = (process.env.SEEDS ?? '1-4').split(',').flatMap((range) => {
  const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(range.trim()) ?? [];
  if (!(Number(from) <= Number(to))) throw new Error(`SEEDS holds "${range}". Write it like 7,20-29.`);
  return Array.from({ length: Number(to) - Number(from) + 1 }, (_, at) => Number(from) + at);
});

const folder = mkdtempSync(join(tmpdir(), 'coppice-host-'));
const host = await buildHost(folder);
afterAll(() => rmSync(folder, { recursive: true }));

test.each(seeds)('the promises hold in story %i', { timeout: 600_000 }, (seed) => playStory(host, seed));
