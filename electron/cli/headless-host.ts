import { findFolders } from '../engine/folders.ts';
import type { Host } from '../engine/host.ts';
import { openKeyFile } from '../engine/key-file.ts';
import { openLog } from '../engine/log.ts';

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

/** Aborts on the first signal that asks the process to end. A second one ends it at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => (controller.signal.aborted ? process.exit(130) : controller.abort()));
  }
  // Nobody reads the output any more, as after `| head`.
  process.stdout.on('error', () => controller.abort());
  process.stderr.on('error', () => {});
  return controller.signal;
}
