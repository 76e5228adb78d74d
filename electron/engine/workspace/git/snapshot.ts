import { lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import { onDisk } from '../file-names.ts';
import { DRAFTS } from '../swap.ts';
import { MAX_FILE_BYTES } from '../text-file.ts';
import type { Checkout } from './checkout.ts';
import { git, joinNul, outputOf, splitNul, tryGit, type Workdir } from './git.ts';
import { type SnapshotIndex, withIndexCopy, withLatestIndex } from './index-copy.ts';
import { nestedPaths } from './nested.ts';
import { storeFile } from './plain-folder.ts';
import { changesBetween, type Entries, putEntries, readEntries, sideOf } from './trees.ts';

/** Untracked files above this size are left out of snapshots: each version of one would be stored whole. */
export const MAX_SNAPSHOT_BYTES = MAX_FILE_BYTES;

/** Goes down `path` for as long as it leads through real folders, and says what is where that ends. */
export function walkTo(root: string, path: string): { reached: string; stats: Stats | undefined } {
  for (let end = path.indexOf('/'); ; end = path.indexOf('/', end + 1)) {
    const reached = end < 0 ? path : path.slice(0, end);
    const stats = lstatSync(onDisk(join(root, reached)), { throwIfNoEntry: false });
    if (end < 0 || !stats?.isDirectory()) return { reached, stats };
  }
}

/** The first thing on the way to `path` that is not a folder, with whether that is the path itself. */
export function firstNonFolder(root: string, path: string): { stats: Stats; isPath: boolean } | undefined {
  const { reached, stats } = walkTo(root, path);
  return stats && !stats.isDirectory() ? { stats, isPath: reached === path } : undefined;
}

export function isFile(root: string, path: string): boolean {
  const found = firstNonFolder(root, path);
  return found?.isPath === true && (found.stats.isFile() || found.stats.isSymbolicLink());
}

/** Without `--sparse`, git refuses files outside the folders of a sparse checkout. */
const ADD = ['add', '--sparse', '--pathspec-from-file=-', '--pathspec-file-nul'];

/** Unlike `add`, it only reads which commit a nested repository is at. */
const UPDATE_NESTED = ['update-index', '--remove', '--ignore-skip-worktree-entries', '-z', '--stdin'];

const ENTER = ['update-index', '--add', '--replace', '-z', '--stdin'];
const MAX_PLAIN_EDITS = 1000;

async function addFiles(indexed: Workdir, paths: string[]): Promise<void> {
  await git(indexed, ENTER, { input: joinNul(paths) });
}

function isLarge(root: string, path: string): boolean {
  const file = onDisk(join(root, path));
  try {
    return (lstatSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_SNAPSHOT_BYTES;
  } catch (error) {
    // What cannot be looked at is for git to complain of.
    return rethrowBug(error) ?? false;
  }
}

/** The paths that the index lacks and git does not ignore; with `modified`, also those that differ from it. */
export async function unstagedPaths(indexed: Workdir, modified: boolean): Promise<string[]> {
  const list = ['ls-files', '-z', '--others', '--exclude-standard', `--exclude=${DRAFTS}`];
  return splitNul(await git(indexed, [...list, ...(modified ? ['--modified'] : [])]));
}

export interface SnapshotOptions {
  /**
   * An earlier snapshot. Its files count for as long as they exist, so that ignoring one is not taken for deleting it.
   * One that has grown too large stays as it was there.
   */
  since?: string;
  /** Holds large files too, and fails where something would be left out, such as an unreadable file. */
  whole?: boolean;
  /** Holds large files too. */
  large?: boolean;
  /**
   * For undo, which takes one around every command. It is quicker when repeated, but may still hold a file that has since
   * been ignored, and a large file stays at the last version that git has, even if it is tracked.
   */
  warm?: boolean;
  /** Is told of the large files that it did not store. */
  onLeftOut?(paths: string[]): void;
}

/** Whether entering just these paths gives what `git add --all` would. Deleted files and new rules take the long way. */
function arePlainEdits(root: string, paths: string[]): boolean {
  const isPlain = (path: string): boolean =>
    !/(^|\/)\.git(ignore|attributes)$|\/$/.test(path) && isFile(root, path) && !isLarge(root, path);
  return paths.length <= MAX_PLAIN_EDITS && paths.every(isPlain);
}

/** Brings the index up to date with the files, and returns its tree. */
async function look(root: string, indexed: SnapshotIndex, options: SnapshotOptions): Promise<string> {
  const { whole, large, warm = false, onLeftOut } = options;
  const known = warm || indexed.known?.exact ? indexed.known : undefined;
  if (indexed.known && !known) indexed.startOver();
  const unstaged = await unstagedPaths(indexed, true);
  if (known && unstaged.length === 0) return known.tree;
  const keep = (tree: string, exact: boolean): string => {
    indexed.keep({ tree, exact }, unstaged);
    return tree;
  };
  const entered = async (): Promise<boolean> =>
    unstaged.length === 0 || (await tryGit(indexed, ENTER, { input: joinNul(unstaged) })).code === 0;
  if (arePlainEdits(root, unstaged) && (await entered())) {
    // It fails in the middle of a merge, where a file can be unmerged without differing from the index.
    const written = await tryGit(indexed, ['write-tree']);
    if (written.code === 0) return keep(written.stdout.toString().trim(), known?.exact ?? true);
  }

  if (known && !warm) indexed.startOver();
  const others = whole || large ? [] : warm ? unstaged : await unstagedPaths(indexed, false);
  const leftOut = others.filter((path) => isLarge(root, path));
  onLeftOut?.(leftOut);
  if (known && warm && unstaged.length === leftOut.length) return keep(known.tree, false);
  const nested = await nestedPaths(indexed);
  const excluded = [
    `:(exclude,glob)**/${DRAFTS}`,
    ...[...leftOut, ...nested].map((path) => `:(exclude,literal)${path}`),
  ];
  const how = { input: joinNul(excluded), env: { GIT_LITERAL_PATHSPECS: '0' } };
  const added = await tryGit(indexed, [...ADD, '--all', '--ignore-errors'], how);
  if (whole || added.code !== 1) outputOf(added, 'git add');
  if (nested.length > 0) await git(indexed, UPDATE_NESTED, { input: joinNul(nested) });
  return keep(await git(indexed, ['write-tree']), false);
}

/** The tree of a repository's files as they are, without ignored and large untracked ones. Only objects are written. */
export function snapshot(checkout: Checkout, options: SnapshotOptions = {}): Promise<string> {
  const { since, whole, large } = options;
  const { root } = checkout;
  return withLatestIndex(checkout, async (indexed) => {
    const tree = await look(root, indexed, options);
    if (!since) return tree;
    const dropped = (await changesBetween(checkout, since, tree)).filter(
      ({ path, after }) => !after && isFile(root, path),
    );
    if (dropped.length === 0) return tree;
    const kept = sideOf(
      dropped.filter(({ path }) => !whole && !large && isLarge(root, path)),
      'before',
    );
    await putEntries(indexed, kept);
    await addFiles(
      indexed,
      dropped.map(({ path }) => path).filter((path) => !kept.has(path)),
    );
    return git(indexed, ['write-tree']);
  });
}

async function withFiles(
  checkout: Checkout,
  paths: readonly string[],
  add: (indexed: Workdir, files: string[]) => Promise<unknown>,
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
  return withFiles(checkout, paths, (indexed, files) => tryGit(indexed, ADD, { input: joinNul(files) }));
}

/** What really is at these paths: ignored files too, and those that the index says to assume unchanged. */
export function entriesOnDisk(checkout: Checkout, paths: readonly string[]): Promise<Entries> {
  return withFiles(checkout, paths, async (indexed, files) => {
    // Entering them afresh drops their flags and cached times, and keeps what git needs to treat line ends as usual.
    await putEntries(indexed, await readEntries(indexed, files));
    await addFiles(indexed, files);
  });
}
