import { lstatSync, type Stats } from 'node:fs';
import { copyFile, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import type { Checkout } from './checkout.ts';
import { git, joinNul, outputOf, type Place, tryGit } from './git.ts';
import { storeFile } from './plain-folder.ts';
import { changesBetween, type Entries, putEntries, readEntries, withIndex } from './trees.ts';

/** An empty index would drop tracked files that are ignored, and would have every file hashed again. */
function withIndexCopy<Value>(checkout: Checkout, work: (indexed: Place) => Promise<Value>): Promise<Value> {
  return withIndex(checkout, async (indexed, file) => {
    const index = join(checkout.gitDir, 'index');
    const stats = await stat(index).catch(() => undefined);
    if (stats) {
      await copyFile(index, file);
      // Git rereads files as young as the index. A copy that looked younger would hide an edit of the same size.
      const written = Math.floor(stats.mtimeMs / 1000);
      await utimes(file, written, written);
    }
    return work(indexed);
  });
}

/** The first thing on the way to `path` that is not a folder, with whether that is the path itself. */
export function firstNonFolder(root: string, path: string): { stats: Stats; isPath: boolean } | undefined {
  const parts = path.split('/');
  for (let depth = 1; depth <= parts.length; depth++) {
    const stats = lstatSync(join(root, ...parts.slice(0, depth)), { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isDirectory()) return { stats, isPath: depth === parts.length };
  }
  return undefined;
}

function isFile(root: string, path: string): boolean {
  const found = firstNonFolder(root, path);
  return found?.isPath === true && (found.stats.isFile() || found.stats.isSymbolicLink());
}

async function addFiles(indexed: Place, paths: string[]): Promise<void> {
  await git(indexed, ['update-index', '--add', '--replace', '-z', '--stdin'], { input: joinNul(paths) });
}

interface SnapshotOptions {
  /** An earlier snapshot. Its files count for as long as they exist, so that ignoring one is not taken for deleting it. */
  since?: string;
  /** Fails where something would be left out, such as an unreadable file or a nested repository with no commit. */
  whole?: boolean;
}

/** The tree of a repository's files as they are, without the ignored ones. Only the object store is written. */
export function snapshot(checkout: Checkout, { since, whole }: SnapshotOptions = {}): Promise<string> {
  return withIndexCopy(checkout, async (indexed) => {
    const added = await tryGit(indexed, ['add', '--all', '--ignore-errors']);
    if (whole || added.code !== 1) outputOf(added, 'git add');
    const tree = await git(indexed, ['write-tree']);
    if (!since) return tree;
    const changes = await changesBetween(checkout, since, tree);
    const dropped = changes.filter(({ path, after }) => !after && isFile(checkout.root, path)).map(({ path }) => path);
    if (dropped.length === 0) return tree;
    await addFiles(indexed, dropped);
    return git(indexed, ['write-tree']);
  });
}

async function withFiles(
  checkout: Checkout,
  paths: readonly string[],
  add: (indexed: Place, files: string[]) => Promise<unknown>,
): Promise<Entries> {
  const entries: Entries = new Map(paths.map((path) => [path, null]));
  const files = paths.filter((path) => isFile(checkout.root, path));
  if (files.length === 0) return entries;
  if (!checkout.repository) {
    for (const path of files) entries.set(path, await storeFile(checkout, path));
    return entries;
  }
  return withIndexCopy(checkout, async (indexed) => {
    await add(indexed, files);
    return new Map([...entries, ...(await readEntries(indexed, files))]);
  });
}

/** What a snapshot would hold at these paths. Ignored files are absent, so secrets never enter the object store. */
export function snapshotPaths(checkout: Checkout, paths: readonly string[]): Promise<Entries> {
  return withFiles(checkout, paths, (indexed, files) =>
    tryGit(indexed, ['add', '--pathspec-from-file=-', '--pathspec-file-nul'], { input: joinNul(files) }),
  );
}

/** What really is at these paths: ignored files too, and those that the index says to assume unchanged. */
export function entriesOnDisk(checkout: Checkout, paths: readonly string[]): Promise<Entries> {
  return withFiles(checkout, paths, async (indexed, files) => {
    // Entering them afresh drops their flags and cached times, and keeps what git needs to treat line ends as usual.
    await putEntries(indexed, await readEntries(indexed, files));
    await addFiles(indexed, files);
  });
}
