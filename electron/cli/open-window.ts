import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Fault } from '#shared/errors.ts';
import { isDirectory } from '../engine/base/paths.ts';
import { findRuntime } from './runtime.ts';
import { parseWindowArgs } from './window-args.ts';

export function hasDisplay(env: NodeJS.ProcessEnv): boolean {
  return process.platform !== 'linux' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
}

/** Chromium refuses to start its sandbox as root. */
function sandboxSwitches(): string[] {
  return process.getuid?.() === 0 ? ['--no-sandbox'] : [];
}

/** Starts Electron on the app and stays attached. With a window already open, Electron hands over to it and ends. */
export async function openWindow(argv: string[]): Promise<number> {
  const { folders } = parseWindowArgs(argv, process.cwd());
  if (folders.length > 1) {
    throw new Fault(
      'The window opens one folder. For a prompt, put "run" first: coppice run [options] PROMPT',
      'usage',
    );
  }
  const missing = folders.find((folder) => !isDirectory(folder));
  if (missing) throw new Fault(`${missing} is not a folder. See "coppice --help".`, 'usage');
  if (!hasDisplay(process.env)) {
    const { npm_package_name: name, npm_lifecycle_event: script } = process.env;
    const command = name === 'coppice' && script === 'start' ? 'npm start --' : 'coppice';
    throw new Fault(`There is no display to open the window on. Without one, try: ${command} run --demo`);
  }

  // The installed command is the app's own executable, acting as Node.
  const [program, ...app] = import.meta.url.includes('/app.asar/')
    ? [process.execPath]
    : [(await findRuntime(process.env)).executable, fileURLToPath(new URL('./main.js', import.meta.url))];
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  const child = spawn(program, [...app, ...sandboxSwitches(), ...argv], {
    env,
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  await once(child, 'exit');
  return child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1);
}
