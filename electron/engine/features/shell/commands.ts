import { setMaxListeners } from 'node:events';
import { Fault, messageOf } from '#shared/errors.ts';
import type { Host } from '../../base/host.ts';
import { SYSTEM } from '../../base/system.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import { retryWrite } from '../../store/retry-write.ts';
import type { KeyValueTable } from '../../store/store.ts';
import { commandFolder, outputTail } from '../../workspace/command-files.ts';
import { CommandProcess } from '../../workspace/command-process.ts';
import {
  awaitCommand,
  type CommandDeps,
  type CommandRecord,
  commandRecords,
  type StartedCommand,
} from '../../workspace/run-command.ts';
import type { Sandboxes } from '../sandbox/sandboxes.ts';
import { endNotice, leftRunning, type StopCause } from './command-notices.ts';

const NOTICE_CHARS = 4000;

export interface ShellDeps extends CommandDeps {
  host: Pick<Host, 'folders' | 'log'>;
  sessions: Sessions;
  sandbox: Sandboxes;
}

/** What the person can do with a command in the foreground. */
type Intervention = 'detach' | 'stop';

interface Watched extends StartedCommand {
  cause?: StopCause;
  /** Settles when the end is on record. */
  settled?: Promise<void>;
}

/** The commands of agents that this process follows. */
export class Commands {
  readonly #deps: ShellDeps;
  readonly #records: KeyValueTable<CommandRecord>;
  readonly #foreground = new Map<string, (how: Intervention) => void>();
  readonly #background = new Map<string, Watched>();
  /** Ended commands that left processes behind, as `server &` does. */
  readonly #leftovers = new Set<StartedCommand>();
  readonly #closed = new AbortController();

  constructor(deps: ShellDeps) {
    this.#deps = deps;
    this.#records = commandRecords(deps.store);
    setMaxListeners(0, this.#closed.signal);
  }

  folderOf(sessionId: string, id: string): string {
    return commandFolder(this.#deps.host.folders.data, sessionId, id);
  }

  inBackground(sessionId: string): CommandRecord[] {
    return this.#records.list(sessionId).filter(({ background }) => background);
  }

  /** Waits for a foreground command, or for what the person wants done with it. */
  async waitFor(
    { record, process }: StartedCommand,
    signal: AbortSignal,
    timeoutMs: number,
  ): Promise<Intervention | 'ended' | 'aborted' | 'timed-out'> {
    const intervened = new Promise<Intervention>((resolve) => this.#foreground.set(record.id, resolve));
    const over = new AbortController();
    const how = await Promise.race([
      intervened,
      awaitCommand(process, AbortSignal.any([signal, over.signal]), timeoutMs),
    ]);
    over.abort();
    this.#foreground.delete(record.id);
    return how;
  }

  /** Takes a foreground command that is over off the record. */
  retire(started: StartedCommand): void {
    this.#records.delete(started.record.id);
    this.#keepLeftovers(started);
  }

  moveToBackground({ record, process }: StartedCommand, deadline?: number): void {
    const moved = { ...record, background: true, deadline };
    this.#deps.store.transact(() => {
      this.#records.put(record.id, moved, record.sessionId);
      this.#show(record.sessionId);
    });
    this.#watch({ record: moved, process });
  }

  detach(id: string): void {
    const intervene = this.#foreground.get(id);
    if (intervene) intervene('detach');
    else if (!this.#background.has(id)) throw new Fault('That command is no longer running.');
  }

  /** False if the command was not running. */
  async stop(sessionId: string, id: string, cause: StopCause): Promise<boolean> {
    if (this.#records.get(id)?.sessionId !== sessionId) return false;
    this.#foreground.get(id)?.('stop');
    const watched = this.#background.get(id);
    if (!watched) return this.#foreground.has(id);
    watched.cause ??= cause;
    if (!(await watched.process.stop())) {
      watched.cause = undefined;
      const text = leftRunning(watched.record);
      if (cause !== 'session') throw new Fault(text);
      this.#deps.store.append(sessionId, { type: 'notice', level: 'warning', text });
      return true;
    }
    await watched.settled;
    return true;
  }

  async stopAll(sessionId: string): Promise<void> {
    const own = [...this.#background.values()].filter(({ record }) => record.sessionId === sessionId);
    await Promise.all([
      ...own.map(({ record }) => this.stop(sessionId, record.id, 'session')),
      this.#endLeftovers(sessionId),
    ]);
  }

  /** Follows the background commands that earlier engines left, and ends their foreground ones. */
  async adopt(sessionId?: string): Promise<void> {
    const ending: Promise<unknown>[] = [];
    for (const record of this.#records.list(sessionId)) {
      if (this.#background.has(record.id) || this.#elsewhere(record)) continue;
      if (!record.background && record.engine && this.#deps.store.trees.isAlive(record.engine)) continue;
      const process = CommandProcess.attach(record.process, this.folderOf(record.sessionId, record.id));
      if (record.background) this.#watch({ record, process });
      else ending.push(this.#endAbandoned({ record, process }));
    }
    await Promise.all(ending);
  }

  /** Background commands run on, for the next engine to follow, where the system lets them. */
  async close(): Promise<void> {
    this.#closed.abort();
    const left = [...this.#background.values()].map(({ process }) => process);
    for (const process of left) process.release();
    if (!SYSTEM.posix) await Promise.all(left.map((process) => process.stop()));
    await this.#endLeftovers();
  }

  /** Brings the session's `commands` fact into line with its records. */
  #show(sessionId: string): void {
    const commands = this.inBackground(sessionId).map(({ id, command, startedAt }) => ({ id, command, startedAt }));
    this.#deps.store.set(sessionId, { key: 'commands', value: commands.length > 0 ? commands : undefined });
  }

  #elsewhere({ sessionId }: CommandRecord): boolean {
    return this.#deps.store.find(sessionId)?.elsewhere ?? false;
  }

  /** One that cannot be identified stays on record, for a later try. */
  async #endAbandoned({ record, process }: StartedCommand): Promise<void> {
    if (await process.stop()) return void this.#records.delete(record.id);
    process.release();
    this.#deps.host.log('warn', leftRunning(record));
  }

  #watch(watched: Watched): void {
    const { id } = watched.record;
    watched.process.onOutput = undefined;
    this.#background.set(id, watched);
    watched.settled = this.#follow(watched)
      .catch((error: unknown) => this.#deps.host.log('error', `Could not record the end of ${id}: ${messageOf(error)}`))
      .finally(() => this.#background.delete(id));
  }

  async #follow(watched: Watched): Promise<void> {
    const { record, process } = watched;
    const closed = this.#closed.signal;
    const timeoutMs = record.deadline && Math.max(0, record.deadline - Date.now());
    const how = await awaitCommand(process, closed, timeoutMs);
    if (how === 'aborted') return;
    if (how === 'timed-out') {
      watched.cause ??= 'timeout';
      if (!(await process.stop())) watched.cause = undefined;
    }
    const exitCode = await process.ended;
    const printed = await outputTail(this.#deps.secrets, process.folder, NOTICE_CHARS);
    const note = watched.cause ? undefined : this.#deps.sandbox.explain(record, printed, exitCode !== 0);
    const tail = note ? `${printed.trimEnd()}\n${note}` : printed;
    this.#keepLeftovers(watched);
    // The session would otherwise wait for ever, even once the disk has room again.
    await retryWrite(
      () => closed.aborted || this.#elsewhere(record) || this.#recordEnd(watched, exitCode, tail),
      closed,
      (fault, first) =>
        first && this.#deps.host.log('warn', `The end of ${record.id} is not saved yet: ${fault.message}`),
    );
  }

  /** Whichever process takes the record tells the agent, so it is told once. */
  #recordEnd({ record, cause }: Watched, exitCode: number | undefined, tail: string): void {
    this.#deps.store.transact(() => {
      if (!this.#records.delete(record.id)) return;
      this.#show(record.sessionId);
      // An agent that stops its own command learns of it from that call's result.
      if (cause !== 'agent') this.#deps.sessions.post(record.sessionId, endNotice(record, { exitCode, cause, tail }));
    });
  }

  #keepLeftovers(started: StartedCommand): void {
    for (const kept of this.#leftovers) if (!kept.process.lingers) this.#leftovers.delete(kept);
    if (started.process.lingers) this.#leftovers.add(started);
  }

  async #endLeftovers(sessionId?: string): Promise<void> {
    const chosen = [...this.#leftovers].filter(({ record }) => !sessionId || record.sessionId === sessionId);
    for (const leftover of chosen) this.#leftovers.delete(leftover);
    await Promise.all(chosen.map(({ process }) => process.stop()));
  }
}
