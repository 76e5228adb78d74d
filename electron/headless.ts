// What the hosts with no window share.
import type { Settled } from '#shared/api/sessions.ts';
import type { SessionEvent } from '#shared/events.ts';
import { findFolders } from './engine/base/folders.ts';
import type { Host } from './engine/base/host.ts';
import { openKeyFile } from './engine/base/key-file.ts';
import { openLog } from './engine/base/log.ts';
import type { Engine } from './engine/engine.ts';

/** Under npm one Ctrl+C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 1000;
/** A tree can settle by time alone, with no event to say so. */
const LOOK_AGAIN_MS = 1000;

/** The engine removes keys from what it logs. */
export function headlessHost(options: Pick<Host, 'answers' | 'mode' | 'defaultMode' | 'trust' | 'secrets'>): Host {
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

/** Resolves when the whole tree is idle, or paused for long. Rejects when `signal` aborts. */
export function untilSettled(engine: Engine, treeId: string, signal: AbortSignal): Promise<Settled> {
  let stopLooking: () => void;
  return new Promise<Settled>((resolve, reject) => {
    const look = (): void => {
      if (signal.aborted) reject(signal.reason);
      else
        engine.call('sessions.settled', { sessionId: treeId }).then((settled) => settled && resolve(settled), reject);
    };
    const clock = setInterval(look, LOOK_AGAIN_MS);
    const unsubscribe = engine.subscribe((push) => {
      if (push.type === 'commit' && push.events.some((event) => event.treeId === treeId && maySettle(event))) look();
    });
    signal.addEventListener('abort', look);
    stopLooking = (): void => {
      clearInterval(clock);
      unsubscribe();
      signal.removeEventListener('abort', look);
    };
    look();
  }).finally(() => stopLooking());
}

function maySettle(event: SessionEvent): boolean {
  return event.type === 'set' || (event.type === 'status' && event.status.kind !== 'working');
}
