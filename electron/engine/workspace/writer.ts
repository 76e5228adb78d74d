import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import { listOf } from '#shared/landing.ts';
import type { Host } from '../base/host.ts';
import { newId } from '../base/ids.ts';
import type { KeyValueTable, Store } from '../store/store.ts';
import { type Checkout, nearestRepository } from './git/checkout.ts';
import { withReplacements } from './git/replacements.ts';
import { type Change, reversed } from './git/trees.ts';
import { ProcessLocks } from './process-locks.ts';
import { checkBackup, cleanUp, prepare, type Replacement, replace, restore, stampOf, swapSchema } from './swap.ts';
import { fileFault } from './text-file.ts';

interface Deps {
  host: Pick<Host, 'folders' | 'log'>;
  store: Store;
}

const writeSchema = z.object({ id: z.string(), lock: z.string(), swaps: z.array(swapSchema), done: z.boolean() });

/** Stored for as long as drafts or backups exist. Whoever finds one under its lock has outlived its writer. */
type Write = z.infer<typeof writeSchema>;

/** The stamps of a file just before and just after a write. */
export interface Written {
  path: string;
  from: string;
  to: string;
}

/** A write failed, and some files could not be put back. */
export class PartlyWritten extends Fault {}

/** What the holder of a checkout's write lock can do. The index is never touched. */
export interface CheckoutFiles {
  /**
   * Takes the files from `before` to `after`, all of them or none. A file that is at `after` already is left, and one
   * at neither version is somebody's work, which is never overwritten.
   */
  apply(changes: readonly Change[]): Promise<void>;
  /** Puts back the files that are at `after`, and leaves all others. */
  takeBack(changes: readonly Change[]): Promise<void>;
}

/** Files that are in no repository share one lock, since nothing marks where such a project begins. */
function lockOf(path: string): string {
  return `write:${nearestRepository(path) ?? ''}`;
}

/** The one way to change files. A write holds its checkout's lock, and is whole or absent after any failure or crash. */
export class Writer {
  readonly locks: ProcessLocks;
  readonly #host: Deps['host'];
  readonly #writes: KeyValueTable<Write>;
  readonly #copies: string;
  readonly #listeners: ((written: Written) => void)[] = [];

  constructor({ host, store }: Deps) {
    this.locks = new ProcessLocks(join(host.folders.data, 'locks'));
    this.#host = host;
    this.#writes = store.table('writes', writeSchema);
    this.#copies = join(host.folders.data, 'writes');
  }

  /** Hears of each file of a write that has succeeded. */
  onWrite(listener: (written: Written) => void): void {
    this.#listeners.push(listener);
  }

  /** Counts what `work` does to a file as a write of Coppice's own, as when a formatter follows an edit. */
  async adopt<Value>(path: string, work: () => Promise<Value>): Promise<Value> {
    const from = stampOf(path);
    const value = await work();
    for (const listener of this.#listeners) listener({ path, from, to: stampOf(path) });
    return value;
  }

  /** For work that decides on a change from the files as they are. `signal` ends only the wait for the lock. */
  hold<Value>(
    checkout: Checkout,
    work: (files: CheckoutFiles) => Promise<Value>,
    signal?: AbortSignal,
  ): Promise<Value> {
    const lock = lockOf(checkout.root);
    const move = async (changes: readonly Change[], strays: 'refuse' | 'skip'): Promise<void> => {
      try {
        await withReplacements(checkout, changes, strays, (replacements) => this.#write(lock, replacements));
      } catch (error) {
        rethrowBug(error);
        if (error instanceof PartlyWritten) throw error;
        throw new Fault(`No file was changed: ${messageOf(error)}`, 'failed', { cause: error });
      }
    };
    const files: CheckoutFiles = {
      apply: (changes) => move(changes, 'refuse'),
      takeBack: (changes) => move(reversed(changes), 'skip'),
    };
    return this.#locked([lock], () => work(files), signal);
  }

  apply(checkout: Checkout, changes: readonly Change[]): Promise<void> {
    return this.hold(checkout, (files) => files.apply(changes));
  }

  takeBack(checkout: Checkout, changes: readonly Change[]): Promise<void> {
    return this.hold(checkout, (files) => files.takeBack(changes));
  }

  /** `hold` for real paths, which may be in any checkout or in none. It starts no process. */
  holdPaths<Value>(
    paths: readonly string[],
    work: (write: (replacements: Replacement[]) => Promise<void>) => Promise<Value>,
    signal: AbortSignal,
  ): Promise<Value> {
    const locks = paths.map(lockOf);
    return this.#locked(locks, () => work((replacements) => this.#write(locks[0] ?? '', replacements)), signal);
  }

  /** Takes back what dead processes left half written. */
  async recover(): Promise<void> {
    for (const { lock } of this.#writes.list()) await this.#locked([lock], async () => {});
  }

  #locked<Value>(locks: string[], work: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    const afterRecovery = (): Promise<Value> => {
      for (const write of this.#writes.list()) if (locks.includes(write.lock)) this.#end(write);
      return work();
    };
    return this.locks.hold(locks, afterRecovery, signal);
  }

  async #write(lock: string, replacements: Replacement[]): Promise<void> {
    const id = newId('coppice');
    const parts = replacements.map((replacement, at): [Write['swaps'][number], Replacement] => {
      const { path, folder, workFolder } = replacement;
      return [{ id: `${id}-${at}`, path, folder, workFolder }, replacement];
    });
    const write: Write = { id, lock, swaps: parts.map(([swap]) => swap), done: false };
    const eachFile = async (step: (...part: (typeof parts)[number]) => unknown): Promise<void> => {
      for (const [swap, replacement] of parts) {
        try {
          await step(swap, replacement);
        } catch (error) {
          throw fileFault('write', replacement, error);
        }
      }
    };
    // One rename is whole by itself, and needs no way back.
    const several = parts.length > 1;
    const written: Written[] = [];
    this.#writes.put(id, write);
    try {
      await eachFile(async (swap, replacement) => {
        swap.written = await prepare(swap, replacement);
      });
      if (several) this.#writes.put(id, write);
      await eachFile(async (swap, replacement) => {
        // Thousands of files must not freeze the window.
        if (several) await setImmediate();
        replace(swap, replacement, this.#copies, several);
        written.push({ path: swap.path, from: replacement.stamp, to: stampOf(swap.path) });
      });
      await eachFile(checkBackup);
      if (several) this.#writes.put(id, { ...write, done: true });
    } catch (error) {
      const changed = this.#end(write);
      if (changed.length === 0) throw error;
      throw new PartlyWritten(`${messageOf(error)} These files could not be put back: ${listOf(changed)}.`);
    }
    this.#end({ ...write, done: true });
    for (const file of written) for (const listener of this.#listeners) listener(file);
  }

  /** Takes back a write that is not done, and returns the files that stay changed. What fails is tried again later. */
  #end({ id, swaps, done }: Write): string[] {
    const changed: string[] = [];
    let failures = 0;
    const attempt = (step: () => unknown): boolean => {
      try {
        step();
        return true;
      } catch (error) {
        rethrowBug(error);
        if (failures++ === 0) this.#host.log('warn', `Could not finish a write: ${messageOf(error)}`);
        return false;
      }
    };
    // Last first: that frees the room of unused drafts, and empties a new folder before a file takes its name again.
    for (const swap of swaps.toReversed()) {
      const settled = done || attempt(() => restore(swap, this.#copies) || changed.push(swap.path));
      if (settled) attempt(() => cleanUp(swap, this.#copies));
      else changed.push(swap.path);
    }
    if (failures === 0) attempt(() => this.#writes.delete(id));
    return changed;
  }
}
