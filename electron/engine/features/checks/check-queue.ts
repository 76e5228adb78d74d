import PQueue from 'p-queue';
import type { CheckRun } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { Locks } from '../../base/locks.ts';
import type { Core } from '../../core.ts';
import { runCommand } from '../../workspace/run-command.ts';

const AT_ONCE = 2;
const TIMEOUT_MINUTES = 30;
const HEAD_CHARS = 2000;
const TAIL_CHARS = 6000;

function shorten(output: string): string {
  if (output.length <= HEAD_CHARS + TAIL_CHARS) return output;
  return `${output.slice(0, HEAD_CHARS)}\n[…]\n${output.slice(-TAIL_CHARS)}`;
}

/** Runs a command in the session's folder. Only its exit code decides. Throws when `signal` aborts. */
export async function runCheck(core: Core, session: Session, command: string, signal: AbortSignal): Promise<CheckRun> {
  const timeoutMs = TIMEOUT_MINUTES * 60_000;
  const { exitCode, output, timedOut } = await runCommand(core, {
    session,
    command,
    cwd: session.cwd,
    signal,
    timeoutMs,
  });
  signal.throwIfAborted();
  if (exitCode === 0 && !timedOut) return { command, passed: true, output: '' };
  const ending = timedOut
    ? `Stopped after ${TIMEOUT_MINUTES} minutes.`
    : exitCode === undefined
      ? 'Killed by a signal.'
      : `Exit code ${exitCode}.`;
  return { command, passed: false, output: core.secrets.redact(`${shorten(output.trimEnd())}\n${ending}`.trimStart()) };
}

export function failureOf(runs: readonly CheckRun[]): CheckRun | undefined {
  return runs.find(({ passed }) => !passed);
}

/** Bounds how many checks run at once, and lets only one run in a folder, where they would share build output. */
export class CheckQueue {
  readonly #core: Core;
  readonly #queue = new PQueue({ concurrency: AT_ONCE });
  readonly #folders = new Locks();

  constructor(core: Core) {
    this.#core = core;
  }

  /** Waits for a turn in the session's folder. `work` gets a function that runs commands up to the first failure. */
  inTurn<Value>(
    session: Session,
    signal: AbortSignal,
    work: (run: (commands: readonly string[]) => Promise<CheckRun[]>) => Promise<Value>,
  ): Promise<Value> {
    const run = async (commands: readonly string[]): Promise<CheckRun[]> => {
      const runs: CheckRun[] = [];
      for (const command of commands) {
        if (!failureOf(runs)) runs.push(await runCheck(this.#core, session, command, signal));
      }
      return runs;
    };
    const queued = async (): Promise<Value> => {
      // The queue would free the slot of an aborted task that still runs, so it hears only of aborts during the wait.
      const waiting = new AbortController();
      const giveUp = (): void => waiting.abort(signal.reason);
      signal.addEventListener('abort', giveUp, { once: true });
      const begin = (): Promise<Value> => {
        signal.removeEventListener('abort', giveUp);
        return work(run);
      };
      return this.#queue.add(begin, { signal: waiting.signal });
    };
    return this.#folders.hold(session.cwd, queued, signal);
  }
}
