// Installs the locked packages unless they are there. Plain JavaScript, since nothing can run TypeScript yet.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Coppice needs Node 20.19 or newer, and this is ${process.versions.node}.`);
  process.exit(1);
}

/** @returns {Record<string, { version?: string, optional?: boolean }>} */
function packagesOf(/** @type {string} */ lockFile) {
  return existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, 'utf8')).packages : {};
}

function isInstalled() {
  // npm writes this file last, so an install that was cut short has none.
  const installed = packagesOf('node_modules/.package-lock.json');
  const locked = packagesOf('package-lock.json');
  return Object.keys({ ...locked, ...installed }).every(
    (path) => !path || locked[path]?.optional || installed[path]?.version === locked[path]?.version,
  );
}

if (!isInstalled()) {
  console.error('Installing packages…');
  // The last three undo what an outer `npm install -g` or `npm pack --dry-run` hands down through the environment.
  const flags =
    '--include=dev --ignore-scripts --no-audit --no-fund --loglevel=error --global=false --prefix . --dry-run=false';
  const { status } = spawnSync(`npm ci ${flags}`, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
