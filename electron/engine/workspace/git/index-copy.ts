import { readFile, stat, utimes, writeFile } from 'node:fs/promises';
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

const warmIndexes = new WeakMap<Checkout, { basis: string; index: SavedIndex | undefined; tree: string }>();

/**
 * Starts from the index that the last such call left, so that large untracked files are not hashed around every command.
 * That lasts until the person's index or the main ignore rules change. `work` gets and returns the tree of the index.
 */
export async function withWarmIndex(
  checkout: Checkout,
  work: (indexed: Workdir, tree?: string) => Promise<string>,
): Promise<string> {
  const own = join(checkout.gitDir, 'index');
  const sources = [own, join(checkout.root, '.gitignore'), join(checkout.commonDir, 'info', 'exclude')];
  const stats = await Promise.all(sources.map((path) => stat(path).catch(rethrowBug)));
  const basis = stats.map((one) => `${one?.mtimeMs} ${one?.size}`).join();
  const last = warmIndexes.get(checkout);
  const warm = last?.basis === basis ? last : undefined;
  return withIndex(checkout, async (indexed, file) => {
    await restore(file, warm ? warm.index : await save(own));
    const tree = await work(indexed, warm?.tree);
    warmIndexes.set(checkout, { basis, index: await save(file), tree });
    return tree;
  });
}
