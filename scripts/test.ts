// `npm test`, `npm run test:window` and `npm run test:package`. Further arguments go to Playwright.
import { Fault } from '#shared/errors.ts';
import { findRuntime } from '../electron/cli/runtime.ts';
import { sandboxProblem } from '../electron/engine/workspace/sandbox/support.ts';
import { BUILD, run, script, tool } from './command.ts';
import { asOrdinaryUser, DEB_TEST_PACKAGES, needSystemPackages, onOwnDisplay, WINDOW_TEST_PACKAGES } from './system.ts';

const SANDBOX_TESTS = 'electron/engine/features/sandbox';

/** Root is refused nothing, so it would show little of what the sandbox does for an ordinary user. */
async function runUnitTests(): Promise<void> {
  const vitest = [...tool('vitest'), 'run'];
  const problem = await sandboxProblem(process.env);
  if (problem) console.warn(`The sandbox's tests are skipped. ${problem}`);
  const apart = !problem && process.platform === 'linux' && process.getuid?.() === 0;
  run(apart ? [...vitest, `--exclude=${SANDBOX_TESTS}/**`] : vitest);
  // Vite otherwise writes into node_modules.
  if (apart) run(asOrdinaryUser([...vitest, '--no-cache', '--configLoader=runner', SANDBOX_TESTS]));
}

await script(async () => {
  const [suite, ...args] = process.argv.slice(2);
  if (suite === 'package' && process.platform !== 'linux')
    throw new Fault('This test installs the deb, so it needs Linux.');
  needSystemPackages(suite === 'package' ? DEB_TEST_PACKAGES : WINDOW_TEST_PACKAGES);
  if (suite === 'all') {
    run([...tool('@biomejs/biome', 'biome'), 'check', '--error-on-warnings']);
    run([...tool('tsx'), 'scripts/lint-layers.ts']);
    run(tool('typescript', 'tsc'));
  }
  // Before the unit tests, some of which start the built command.
  run(BUILD);
  if (suite === 'all') await runUnitTests();

  const { executable } = await findRuntime(process.env);
  const project = suite === 'package' ? 'installed' : 'window';
  run(onOwnDisplay([...tool('@playwright/test', 'playwright'), 'test', `--project=${project}`, ...args]), {
    env: { ...process.env, COPPICE_TEST_ELECTRON: executable },
  });
});
