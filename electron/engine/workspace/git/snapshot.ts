import { lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.ts';
import { git, joinNul, outputOf, type Place, tryGit } from './git.ts';
import { withIndexCopy, withWarmIndex } from './index-copy.ts';
import { storeFile } from './plain-folder.ts';
import { changesBetween, type Entries, putEntries, readEntries } from './trees.ts';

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

export function isFile(root: string, path: string): boolean {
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
  /** Quicker when repeated, but it may still hold a file that has since been ignored. */
  warm?: boolean;
}

/** The tree of a repository's files as they are, without the ignored ones. Only the object store is written. */
export function snapshot(checkout: Checkout, { since, whole, warm }: SnapshotOptions = {}): Promise<string> {
  return (warm ? withWarmIndex : withIndexCopy)(checkout, async (indexed: Place, known?: string) => {
    const added = await tryGit(indexed, ['add', '--all', '--ignore-errors', ...(known ? ['--verbose'] : [])]);
    if (whole || added.code !== 1) outputOf(added, 'git add');
    const tree = known && added.stdout.length === 0 ? known : await git(indexed, ['write-tree']);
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
