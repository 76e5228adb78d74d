import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault, messageOf } from '#shared/errors.ts';
import { Locks } from '../base/locks.ts';
import { Sqlite } from '../store/sqlite.ts';

const POLL_MS = 20;

/** Node cannot lock a file, but SQLite can: a write transaction that is never committed locks an empty one. */
function tryLock(path: string): Sqlite | undefined {
  const file = new Sqlite(path);
  try {
    file.exec('PRAGMA busy_timeout = 0; PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return file;
  } catch (error) {
    file.close();
    if (error instanceof Fault && messageOf(error.cause).includes('database is locked')) return undefined;
    throw error;
  }
}

/** `Locks` for all processes that share a folder. The system frees them when their holder dies. They are not reentrant. */
export class ProcessLocks {
  readonly #folder: string;
  readonly #queue = new Locks();

  constructor(folder: string) {
    this.#folder = folder;
  }

  hold<Value>(keys: string | readonly string[], work: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    // Every process takes them in one order, so two can never wait for each other.
    const sorted = [...new Set([keys].flat())].sort();
    const locked = async (): Promise<Value> => {
      const held: Sqlite[] = [];
      try {
        for (const key of sorted) held.push(await this.#take(key, signal));
        return await work();
      } finally {
        for (const file of held) file.close();
      }
    };
    return this.#queue.hold(sorted, locked, signal);
  }

  async #take(key: string, signal?: AbortSignal): Promise<Sqlite> {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    const path = join(this.#folder, createHash('sha1').update(key).digest('hex'));
    for (;;) {
      signal?.throwIfAborted();
      const file = tryLock(path);
      if (file) return file;
      await sleep(POLL_MS);
    }
  }
}
