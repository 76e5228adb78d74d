import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { Fault, messageOf } from '#shared/errors.ts';
import { isAlive } from '../../base/process-identity.ts';
import type { Core } from '../../core.ts';
import { commandFolder, outputTail } from '../../workspace/command-files.ts';
import { CommandProcess } from '../../workspace/command-process.ts';
import { type CommandRecord, commandRecords, showBackground } from '../../workspace/command-records.ts';
import { awaitCommand, type Started } from '../../workspace/run-command.ts';
import { endNotice, type StopCause } from './command-notices.ts';

const NOTICE_CHARS = 4000;
const SAVE_AGAIN_MS = 2000;

type Wish = 'detach' | 'stop';

interface Watched extends Started {
  cause?: StopCause;
  /** Settles when the end is on record. */
  settled?: Promise<void>;
}

/** The commands of agents that this process follows. */
export class Commands {
  readonly #core: Core;
  readonly #foreground = new Map<string, (wish: Wish) => void>();
  readonly #background = new Map<string, Watched>();
  /** Ended commands that left processes behind, as `server &` does. */
  readonly #leftovers = new Set<Started>();
  readonly #closed = new AbortController();

  constructor(core: Core) {
    this.#core = core;
    setMaxListeners(0, this.#closed.signal);
  }

  /** Waits for a foreground command, or for what the person wants done with it. */
  async attend(
    { record, process }: Started,
    signal: AbortSignal,
    timeoutMs: number,
  ): Promise<Wish | 'ended' | 'aborted' | 'timed-out'> {
    const wished = new Promise<Wish>((resolve) => this.#foreground.set(record.id, resolve));
    const over = new AbortController();
    const how = await Promise.race([wished, awaitCommand(process, AbortSignal.any([signal, over.signal]), timeoutMs)]);
    over.abort();
    this.#foreground.delete(record.id);
    return how;
  }

  /** Takes a foreground command that is over off the record. */
  retire(started: Started): void {
    commandRecords(this.#core).delete(started.record.id);
    this.#keepLeftovers(started);
  }

  moveToBackground({ record, process }: Started, deadline?: number): void {
    const moved = { ...record, background: true, deadline };
    this.#core.store.transact(() => {
      commandRecords(this.#core).put(record.id, moved, record.sessionId);
      showBackground(this.#core, record.sessionId);
    });
    this.#watch({ record: moved, process });
  }

  detach(id: string): void {
    const grant = this.#foreground.get(id);
    if (grant) grant('detach');
    else if (!this.#background.has(id)) throw new Fault('That command is no longer running.');
  }

  /** False if the command was not running. */
  async stop(sessionId: string, id: string, cause: StopCause): Promise<boolean> {
    if (commandRecords(this.#core).get(id)?.sessionId !== sessionId) return false;
    this.#foreground.get(id)?.('stop');
    const watched = this.#background.get(id);
    if (!watched) return this.#foreground.has(id);
    watched.cause ??= cause;
    await watched.process.stop();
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
    const records = commandRecords(this.#core);
    const ending: Promise<unknown>[] = [];
    for (const record of records.list(sessionId)) {
      if (this.#background.has(record.id) || this.#elsewhere(record)) continue;
      if (!record.background && record.engine && isAlive(record.engine)) continue;
      const process = CommandProcess.attach(record.process, commandFolder(this.#core, record.sessionId, record.id));
      if (record.background) this.#watch({ record, process });
      else ending.push(process.stop().then(() => records.delete(record.id)));
    }
    await Promise.all(ending);
  }

  /** Background commands run on, for the next engine to follow. */
  async close(): Promise<void> {
    this.#closed.abort();
    for (const { process } of this.#background.values()) process.release();
    await this.#endLeftovers();
  }

  #elsewhere({ sessionId }: CommandRecord): boolean {
    return this.#core.store.find(sessionId)?.elsewhere ?? false;
  }

  #watch(watched: Watched): void {
    const { id } = watched.record;
    watched.process.onOutput = undefined;
    this.#background.set(id, watched);
    watched.settled = this.#follow(watched)
      .catch((error: unknown) => this.#core.host.log('error', `Could not record the end of ${id}: ${messageOf(error)}`))
      .finally(() => this.#background.delete(id));
  }

  async #follow(watched: Watched): Promise<void> {
    const { record, process } = watched;
    const core = this.#core;
    const closed = this.#closed.signal;
    const timeoutMs = record.deadline && Math.max(0, record.deadline - Date.now());
    const how = await awaitCommand(process, closed, timeoutMs);
    if (how === 'aborted') return;
    if (how === 'timed-out') {
      watched.cause ??= 'timeout';
      await process.stop();
    }
    const exitCode = await process.ended;
    const tail = await outputTail(core, process.folder, NOTICE_CHARS);
    this.#keepLeftovers(watched);
    while (!closed.aborted && !this.#elsewhere(record)) {
      try {
        return this.#recordEnd(watched, exitCode, tail);
      } catch (error) {
        // The session would otherwise wait for ever, even once the disk has room again.
        if (!(error instanceof Fault && error.kind === 'storage')) throw error;
        await delay(SAVE_AGAIN_MS, undefined, { ref: false });
      }
    }
  }

  /** Whichever process takes the record tells the agent, so it is told once. */
  #recordEnd({ record, cause }: Watched, exitCode: number | undefined, tail: string): void {
    const core = this.#core;
    core.store.transact(() => {
      if (!commandRecords(core).delete(record.id)) return;
      showBackground(core, record.sessionId);
      // An agent that stops its own command learns of it from that call's result.
      if (cause !== 'agent') core.sessions.post(record.sessionId, endNotice(record, { exitCode, cause, tail }));
    });
  }

  #keepLeftovers(started: Started): void {
    for (const kept of this.#leftovers) if (!kept.process.lingers) this.#leftovers.delete(kept);
    if (started.process.lingers) this.#leftovers.add(started);
  }

  async #endLeftovers(sessionId?: string): Promise<void> {
    const chosen = [...this.#leftovers].filter(({ record }) => !sessionId || record.sessionId === sessionId);
    for (const leftover of chosen) this.#leftovers.delete(leftover);
    await Promise.all(chosen.map(({ process }) => process.stop()));
  }
}
