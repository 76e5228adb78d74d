// `npm test` runs every stage. `npm run test:window -- ARGS` runs the last alone, and gives ARGS to Playwright.
import { findRuntime } from '../electron/cli/runtime.ts';
import { BUILD, run, script, tool } from './command.ts';
import { needSystemPackages, onOwnDisplay, WINDOW_TEST_PACKAGES } from './system.ts';

await script(async () => {
  const [stage, ...args] = process.argv.slice(2);
  needSystemPackages(WINDOW_TEST_PACKAGES);
  if (stage !== 'window') {
    run([...tool('@biomejs/biome', 'biome'), 'check', '--error-on-warnings']);
    run(tool('typescript', 'tsc'));
  }
  // Before the unit tests, some of which start the built command.
  run(BUILD);
  if (stage !== 'window') run([...tool('vitest'), 'run']);
  const { executable } = await findRuntime(process.env);
  run(onOwnDisplay([...tool('@playwright/test', 'playwright'), 'test', ...args]), {
    env: { ...process.env, COPPICE_TEST_ELECTRON: executable },
  });
});
