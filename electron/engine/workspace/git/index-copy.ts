import { existsSync, readFileSync, rmSync, type Stats, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { onDisk } from '../file-names.ts';
import type { Checkout } from './checkout.ts';
import type { Workdir } from './git.ts';
import { withIndex } from './trees.ts';

interface SavedIndex {
  bytes: Buffer;
  seconds: number;
}

function statOf(file: string): Stats | undefined {
  return statSync(file, { throwIfNoEntry: false });
}

function save(file: string): SavedIndex | undefined {
  const stats = statOf(file);
  return stats && { bytes: readFileSync(file), seconds: Math.floor(stats.mtimeMs / 1000) };
}

function restore(file: string, saved: SavedIndex | undefined): void {
  rmSync(file, { force: true });
  if (!saved) return;
  writeFileSync(file, saved.bytes);
  // Git rereads files as young as the index. A copy that looked younger would hide an edit of the same size.
  utimesSync(file, saved.seconds, saved.seconds);
}

/** An empty index would drop tracked files that are ignored, and would have every file hashed again. */
export function withIndexCopy<Value>(checkout: Checkout, work: (indexed: Workdir) => Promise<Value>): Promise<Value> {
  return withIndex(checkout, (indexed, file) => {
    restore(file, save(join(checkout.gitDir, 'index')));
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
  /** The files that decide what git ignores or takes for a repository, as far as that bears on the index. */
  rules: Set<string>;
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
  startOver(): void;
  /** Keeps the index as it is now for the next snapshot. `entered` are the paths that this one put into it. */
  keep(look: Look, entered: readonly string[]): void;
}

function rulesAbove(root: string, path: string): string[] {
  const folder = posix.dirname(path);
  if (folder === '.') return [];
  return [...['.gitignore', '.git'].map((name) => join(root, folder, name)), ...rulesAbove(root, folder)];
}

function basisOf(rules: Iterable<string>): string {
  // A folder may have become a file, which `statSync` would throw at.
  const stats = [...rules].map((file) => (existsSync(onDisk(file)) ? statSync(onDisk(file)) : undefined));
  return stats.map((one) => `${one?.ino} ${one?.mtimeMs} ${one?.size}`).join();
}

/**
 * Starts from the index that the latest snapshot left, so that files which have not changed since are not hashed again.
 * That lasts until the person's index changes, or an ignore file that bears on what was entered.
 */
export function withLatestIndex<Value>(
  checkout: Checkout,
  work: (indexed: SnapshotIndex) => Promise<Value>,
): Promise<Value> {
  const { root, gitDir, commonDir, env } = checkout;
  const own = join(gitDir, 'index');
  const personal = join(env.XDG_CONFIG_HOME ?? join(env.HOME ?? '', '.config'), 'git', 'ignore');
  const always = [own, join(root, '.gitignore'), join(commonDir, 'info', 'exclude'), personal];
  const before = basisOf(always);
  const last = latest.get(checkout);
  const known = last?.basis === before + basisOf(last?.rules ?? []) ? last : undefined;
  return withIndex(checkout, (indexed, file) => {
    const startOver = (): void => restore(file, save(own));
    const keep = (look: Look, entered: readonly string[]): void => {
      const nearby = look.exact ? entered.flatMap((path) => rulesAbove(root, path)) : [];
      const rules = new Set([...(known?.rules ?? []), ...nearby]);
      latest.set(checkout, { ...look, rules, basis: before + basisOf(rules), index: save(file) });
    };
    if (known) restore(file, known.index);
    else startOver();
    return work({ ...indexed, known, startOver, keep });
  });
}
