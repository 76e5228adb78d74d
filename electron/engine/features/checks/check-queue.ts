import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { rethrowBug } from '#shared/errors.ts';
import type { CheckRun } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { newId } from '../../base/ids.ts';
import { Locks } from '../../base/locks.ts';
import { outputFolder } from '../../workspace/command-files.ts';
import { type CommandDeps, runCommand } from '../../workspace/run-command.ts';
import { environmentIn } from './environment.ts';
import { failingLinesFirst } from './failing-lines.ts';

const AT_ONCE = 2;
const TIMEOUT_MINUTES = 30;

export function failureOf(runs: readonly CheckRun[]): CheckRun | undefined {
  return runs.find(({ passed }) => !passed);
}

/** Bounds how many checks run at once, and lets only one run in a folder, where they would share build output. */
export class CheckQueue {
  readonly #deps: CommandDeps;
  readonly #queue = new PQueue({ concurrency: AT_ONCE });
  readonly #folders = new Locks();

  constructor(deps: CommandDeps) {
    this.#deps = deps;
  }

  /** Runs a command in the session's folder at once. Only its exit code decides. Throws when `signal` aborts. */
  async runNow(session: Session, command: string, signal: AbortSignal): Promise<CheckRun> {
    const request = { session, command, cwd: session.cwd, signal, timeoutMs: TIMEOUT_MINUTES * 60_000 };
    const { exitCode, output, timedOut } = await runCommand(this.#deps, request, Number.POSITIVE_INFINITY);
    signal.throwIfAborted();
    if (exitCode === 0 && !timedOut) return { command, passed: true, output: '' };
    const exit = exitCode === undefined ? 'Killed by a signal.' : `Exit code ${exitCode}.`;
    const ending = timedOut ? `Stopped after ${TIMEOUT_MINUTES} minutes.` : exit;
    const whole = this.#deps.secrets.redact(output.trimEnd());
    const shown = failingLinesFirst(whole);
    const log = whole ? await this.saveLog(session, `${whole}\n`).catch(rethrowBug) : undefined;
    return {
      command,
      passed: false,
      output: `${shown}\n${ending}`.trimStart(),
      log,
      ...environmentIn(shown, exitCode),
    };
  }

  /** Puts a log where the session may read it, and returns its path. */
  async saveLog({ id }: Session, text: string): Promise<string> {
    const folder = outputFolder(this.#deps.host.folders.data, id);
    const path = join(folder, `${newId('check')}.log`);
    await mkdir(folder, { recursive: true });
    await writeFile(path, text);
    return path;
  }

  /** The one of these on whose behalf to check what they made together. Confined work is never run unconfined. */
  strictestOf(sessions: [Session, ...Session[]]): Session {
    return sessions.find((session) => this.#deps.sandbox.confines(session)) ?? sessions[0];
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
        if (!failureOf(runs)) runs.push(await this.runNow(session, command, signal));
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
