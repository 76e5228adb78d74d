import { setTimeout as sleep } from 'node:timers/promises';
import { Locks } from '../base/locks.ts';
import { lockPath, tryLock } from '../store/file-locks.ts';
import type { Sqlite } from '../store/sqlite.ts';

const POLL_MS = 20;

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
    const path = lockPath(this.#folder, key);
    for (;;) {
      signal?.throwIfAborted();
      const file = tryLock(path);
      if (file) return file;
      await sleep(POLL_MS);
    }
  }
}
