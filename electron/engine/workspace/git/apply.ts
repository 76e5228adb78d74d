import { chmod, copyFile, lstat, mkdir, readlink, rename, rm, rmdir, symlink } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { Fault, messageOf } from '#shared/errors.ts';
import { listOf } from '#shared/landing.ts';
import type { Checkout } from './checkout.ts';
import { git, withTempFolder } from './git.ts';
import { keepLineEnds } from './line-ends.ts';
import { entriesOnDisk, firstNonFolder } from './snapshot.ts';
import { type Change, putEntries, reversed, sideOf, withIndex } from './trees.ts';

/** A fixed name, so that the next attempt replaces what a crash left. */
const DRAFT = '.coppice-incoming';

/**
 * Takes the files from `before` to `after`, all of them or none. The index is not touched. A file that is at neither
 * version is somebody's work and is never overwritten. Running it again finishes what a crash cut short.
 */
export async function applyChanges(checkout: Checkout, changes: readonly Change[]): Promise<void> {
  const done: Change[] = [];
  try {
    await move(checkout, changes, 'refuse', done);
  } catch (error) {
    await takeBack(checkout, done);
    throw new Fault(`No file was changed: ${messageOf(error)}`, 'failed', { cause: error });
  }
}

/** Puts back the files that are at `after`, and leaves all others. */
export async function takeBack(checkout: Checkout, changes: readonly Change[]): Promise<void> {
  if (changes.length > 0) await move(checkout, reversed(changes), 'skip', []);
}

function move(
  checkout: Checkout,
  changes: readonly Change[],
  strays: 'refuse' | 'skip',
  done: Change[],
): Promise<void> {
  return withTempFolder(async (staging) => {
    const [removals, writes] = [changes.filter(({ after }) => !after), changes.filter(({ after }) => after)];
    await withIndex(checkout, async (indexed) => {
      await putEntries(indexed, sideOf(writes, 'after'));
      await git(indexed, ['checkout-index', '--all', `--prefix=${staging}/`]);
    });
    // Removals go first: they make way for a folder of the same name, or for a name that differs only in case.
    for (const group of [removals, writes]) {
      const disk = await entriesOnDisk(checkout, [...sideOf(group, 'after').keys()]);
      const due = group.filter(({ path, after }) => disk.get(path) !== after);
      const strayed = due.filter(({ path, before }) => disk.get(path) !== before);
      if (strayed.length > 0 && strays === 'refuse') {
        throw new Fault(`other changes are in the way, in ${listOf(strayed.map(({ path }) => path))}.`);
      }
      for (const change of due) {
        if (strayed.includes(change)) continue;
        await keepLineEnds(checkout, change, join(staging, change.path));
        await (change.after ? writeFile(checkout.root, change.path, staging) : removeFile(checkout, change.path));
        done.push(change);
      }
    }
  });
}

async function removeFile({ root, folder: project }: Checkout, path: string): Promise<void> {
  await rm(join(root, path));
  try {
    for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
      if (join(root, folder) === project) return;
      await rmdir(join(root, folder));
    }
  } catch {
    // The first folder that still holds something ends the tidying.
  }
}

/** Each file is renamed into place, so that a crash leaves it at one version or the other. */
async function writeFile(root: string, path: string, staging: string): Promise<void> {
  const [source, target] = [join(staging, path), join(root, path)];
  const existing = firstNonFolder(root, path);
  if (existing && !existing.isPath) throw new Fault(`a file or link is in the way of ${path}.`);
  const draft = join(dirname(target), DRAFT);
  await mkdir(dirname(target), { recursive: true });
  await rm(draft, { force: true });
  try {
    const staged = await lstat(source);
    if (staged.isSymbolicLink()) await symlink(await readlink(source), draft);
    else await copyFile(source, draft);
    if (staged.isFile() && existing?.stats.isFile()) await chmod(draft, keptMode(existing.stats.mode, staged.mode));
    // An empty folder is invisible to git, and gives way.
    if (!existing) await rmdir(target).catch(() => {});
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Git knows only whether a file is executable. Who may read and write it stays as it was. */
function keptMode(existing: number, staged: number): number {
  if ((existing & 0o100) === (staged & 0o100)) return existing & 0o777;
  return staged & 0o100 ? (existing & 0o777) | ((existing & 0o444) >> 2) : existing & 0o666;
}
