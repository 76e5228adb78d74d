import { findFolders } from '../engine/base/folders.ts';
import type { Host } from '../engine/base/host.ts';
import { openKeyFile } from '../engine/base/key-file.ts';
import { openLog } from '../engine/base/log.ts';

/** Under npm one Ctrl+C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 1000;

/** The host of an engine with no window. The engine removes keys from what it logs. */
export function headlessHost(options: Pick<Host, 'answers' | 'auto' | 'trust'>): Host {
  const { env } = process;
  const folders = findFolders(env);
  return {
    ...options,
    env,
    folders,
    keys: openKeyFile(folders.data),
    log: openLog(folders.data, (text) => text).write,
  };
}

/** Aborts on the first signal that asks the process to end. A later one ends it at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      firstAt ??= Date.now();
      if (Date.now() - firstAt > ECHO_MS) process.exit(130);
      controller.abort();
    });
  }
  // Nobody reads the output any more, as after `| head`.
  process.stdout.on('error', () => controller.abort());
  process.stderr.on('error', () => {});
  return controller.signal;
}
