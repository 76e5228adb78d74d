import { mkdir, readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import { newId } from '../../base/ids.ts';
import { removeFolder } from '../../workspace/whole-folders.ts';

/** Deletes folders in the background, one at a time, so that nobody waits for a worktree's many files to go. */
export class Trash {
  readonly #folder: string;
  #emptied: Promise<void> = Promise.resolve();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** A folder that cannot be moved stays where it is. */
  async add(path: string): Promise<void> {
    await mkdir(this.#folder, { recursive: true }).catch(rethrowBug);
    await rename(path, join(this.#folder, newId('old'))).catch(rethrowBug);
    void this.empty();
  }

  /** Also takes what an engine that was killed left. What cannot be deleted is tried again next time. */
  empty(): Promise<void> {
    this.#emptied = this.#emptied.then(async () => {
      for (const name of (await readdir(this.#folder).catch(rethrowBug)) ?? []) {
        await removeFolder(join(this.#folder, name)).catch(rethrowBug);
      }
    });
    return this.#emptied;
  }
}
