import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

const files = ['electron', 'renderer', 'shared', 'scripts']
  .flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => `${folder}/${path.replaceAll('\\', '/')}`),
  )
  .filter((path) => /\.test\.tsx?$/.test(path));
const mocking = files.filter((path) => /\bvi\./.test(readFileSync(path, 'utf8')));

export default defineConfig({
  test: {
    // Loading the engine takes longer than most files' tests, so only a file that mocks gets a process to itself.
    projects: [
      {
        extends: true,
        test: { name: 'shared', isolate: false, include: files.filter((path) => !mocking.includes(path)) },
      },
      { extends: true, test: { name: 'apart', include: mocking } },
    ],
    // Much of a test's time is spent waiting for processes, so no core needs to be kept free.
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 10 } },
  },
});
