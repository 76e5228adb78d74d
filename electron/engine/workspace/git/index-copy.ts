import { readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import type { Checkout } from './checkout.ts';
import type { Workdir } from './git.ts';
import { withIndex } from './trees.ts';

interface SavedIndex {
  bytes: Buffer;
  seconds: number;
}

async function save(file: string): Promise<SavedIndex | undefined> {
  const stats = await stat(file).catch(rethrowBug);
  return stats && { bytes: await readFile(file), seconds: Math.floor(stats.mtimeMs / 1000) };
}

async function restore(file: string, saved: SavedIndex | undefined): Promise<void> {
  if (!saved) return;
  await writeFile(file, saved.bytes);
  // Git rereads files as young as the index. A copy that looked younger would hide an edit of the same size.
  await utimes(file, saved.seconds, saved.seconds);
}

/** An empty index would drop tracked files that are ignored, and would have every file hashed again. */
export function withIndexCopy<Value>(checkout: Checkout, work: (indexed: Workdir) => Promise<Value>): Promise<Value> {
  return withIndex(checkout, async (indexed, file) => {
    await restore(file, await save(join(checkout.gitDir, 'index')));
    return work(indexed);
  });
}

/** What a snapshot found. */
export interface Look {
  tree: string;
  /** The tree is what a snapshot from the person's own index would give, and no file was left out of it. */
  exact: boolean;
}

interface Remembered extends Look {
  basis: string;
  index: SavedIndex | undefined;
}

const latest = new WeakMap<Checkout, Remembered>();

/** Whether the latest snapshot gave this tree, and left nothing out. */
export function wasExact(checkout: Checkout, tree: string): boolean {
  const last = latest.get(checkout);
  return last?.exact === true && last.tree === tree;
}

export interface SnapshotIndex extends Workdir {
  /** What the index holds, if it is the one that the latest snapshot left. */
  known?: Look;
  /** Makes it a copy of the person's index. */
  startOver(): Promise<void>;
  /** Keeps the index as it is now for the next snapshot. */
  keep(look: Look): Promise<void>;
}

/**
 * Starts from the index that the latest snapshot left, so that files which have not changed since are not hashed again.
 * That lasts until the person's index or the main ignore rules change.
 */
export async function withLatestIndex<Value>(
  checkout: Checkout,
  work: (indexed: SnapshotIndex) => Promise<Value>,
): Promise<Value> {
  const own = join(checkout.gitDir, 'index');
  const sources = [own, join(checkout.root, '.gitignore'), join(checkout.commonDir, 'info', 'exclude')];
  const stats = await Promise.all(sources.map((path) => stat(path).catch(rethrowBug)));
  const basis = stats.map((one) => `${one?.ino} ${one?.mtimeMs} ${one?.size}`).join();
  const last = latest.get(checkout);
  const known = last?.basis === basis ? last : undefined;
  return withIndex(checkout, async (indexed, file) => {
    const startOver = async (): Promise<void> => {
      await rm(file, { force: true });
      await restore(file, await save(own));
    };
    await (known ? restore(file, known.index) : startOver());
    const keep = async (look: Look): Promise<void> =>
      void latest.set(checkout, { ...look, basis, index: await save(file) });
    return work({ ...indexed, known, startOver, keep });
  });
}
