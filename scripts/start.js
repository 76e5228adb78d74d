// `npm start -- ARGS` sets everything up, then becomes `coppice ARGS`.
import './setup.js';
import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';

const { status } = spawnSync(process.execPath, ['--import=tsx', 'scripts/before-start.ts', ...process.argv.slice(2)], {
  stdio: ['ignore', 2, 2],
});
if (status !== 0) process.exit(status ?? 1);

// npm has moved to the checkout, but the paths in ARGS start from where the person was.
process.chdir(process.env.INIT_CWD ?? '.');
// It has also put the checkout's tools first, where agents would find them in place of their project's own.
const addedByNpm = /[\\/](node_modules[\\/]\.bin|node-gyp-bin)$/;
process.env.PATH = (process.env.PATH ?? '')
  .split(delimiter)
  .filter((folder) => !addedByNpm.test(folder))
  .join(delimiter);
await import(new URL('../dist/cli.js', import.meta.url).href);
