import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { KeyValueTable } from '../../store/key-value-table.ts';
import type { Store } from '../../store/store.ts';
import type { TextFile } from '../../workspace/text-file.ts';

function digest(bytes: Buffer): string {
  return createHash('sha1').update(bytes).digest('base64');
}

/** What each file held when a session last read or wrote it. */
export class SeenFiles {
  readonly #store: Store;
  readonly #digests: KeyValueTable<string>;

  constructor(store: Store) {
    this.#store = store;
    this.#digests = store.table('seen-files', z.string());
  }

  mark(sessionId: string, realPath: string, bytes: Buffer): void {
    const [key, seen] = [`${sessionId}:${realPath}`, digest(bytes)];
    if (this.#digests.get(key) !== seen) this.#digests.put(key, seen, sessionId);
  }

  /** Whether the file differs from what the session last read or wrote; for one it never read, from when it began. */
  hasUnseenChange(sessionId: string, realPath: string, file: TextFile): boolean {
    const seen = this.#digests.get(`${sessionId}:${realPath}`);
    if (seen) return seen !== digest(file.bytes);
    const began = this.#store.events(sessionId, 'message')[0]?.at ?? 0;
    return file.bytes.length > 0 && Math.floor(file.stats.mtimeMs) > began;
  }
}
