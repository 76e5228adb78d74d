import { open } from 'node:fs/promises';
import { rethrowBug } from '#shared/errors.ts';

const FLUSH_AFTER_MS = 1000;

/**
 * Gets a database's write-ahead log onto the disk from another thread, soon after each write. A checkpoint runs on this
 * thread, and would otherwise wait for all of the log at once.
 */
export class LogFlusher {
  readonly #path: string;
  #timer: NodeJS.Timeout | undefined;

  // Never the database or its -shm file: closing a descriptor of either would drop SQLite's locks on it.
  constructor(databasePath: string) {
    this.#path = `${databasePath}-wal`;
  }

  soon(): void {
    this.#timer ??= setTimeout(async () => {
      this.#timer = undefined;
      // SQLite flushes the log itself before it relies on it, and reports what goes wrong.
      await this.#flush().catch(rethrowBug);
    }, FLUSH_AFTER_MS).unref();
  }

  cancel(): void {
    clearTimeout(this.#timer);
  }

  async #flush(): Promise<void> {
    const file = await open(this.#path, 'r+');
    await file.datasync().finally(() => file.close());
  }
}
