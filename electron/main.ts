import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { app } from 'electron';
import { isHeadless, parseWindowArgs } from './cli/window-args.ts';
import { startDesktop } from './desktop/desktop.ts';
import { registerScheme } from './desktop/page.ts';
import { findFolders } from './engine/base/folders.ts';

const argv = process.argv.slice(1);
// A runtime that is not packaged is given this script as its first argument.
if (!app.isPackaged)
  argv.splice(
    argv.findIndex((arg) => !arg.startsWith('-')),
    1,
  );

// An AppImage is one executable, with no launcher in front of it.
if (app.isPackaged && isHeadless(argv)) {
  const cli = fileURLToPath(new URL('./cli.js', import.meta.url));
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  process.exit(spawnSync(process.execPath, [cli, ...argv], { env, stdio: 'inherit' }).status ?? 1);
}

const folders = findFolders(process.env);
const launch = parseWindowArgs(argv, process.cwd());
app.setName('Coppice');
// The instance lock is kept here too, so each home has one window of its own.
app.setPath('userData', join(folders.data, 'chromium'));

if (app.requestSingleInstanceLock(launch)) {
  registerScheme();
  // Not awaited: Electron is not ready until this module has finished.
  void startDesktop(folders, launch);
} else {
  app.exit(0);
}
