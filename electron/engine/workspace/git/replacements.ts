// Turns changes between git's versions of files into what the writer must do on the disk.

import { constants, lstatSync, readdirSync, rmSync } from 'node:fs';
import { chmod, copyFile, lstat, readFile, readlink, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Fault } from '#shared/errors.ts';
import { listOf } from '#shared/landing.ts';
import { isWithin } from '../../base/paths.ts';
import { decodeNames, onDisk } from '../file-names.ts';
import { ABSENT, type Replacement, stampOf } from '../swap.ts';
import type { Checkout } from './checkout.ts';
import { git, withTempFolder } from './git.ts';
import { readBlob } from './merge.ts';
import { firstNonFolder, walkTo } from './snapshot.ts';
import { type Change, isRegular, putEntries, sideOf, touchesRepository, withIndex } from './trees.ts';
import { entriesUnder } from './unwatched.ts';

/** The draft that a crash of version 1 may have left beside a file. */
const OLD_DRAFT = '.coppice-incoming';

function holdsOtherFiles(root: string, path: string, leaving: Set<string>): boolean {
  const full = onDisk(join(root, path));
  if (!lstatSync(full).isDirectory()) return !leaving.has(path);
  return readdirSync(full, 'buffer').some((name) => holdsOtherFiles(root, `${path}/${decodeNames(name)}`, leaving));
}

/** Says where a folder stands in a new file's way, or a file in a new folder's. Git sees neither if it is ignored. */
export function obstacles({ root }: Checkout, changes: readonly Change[]): string[] {
  const leaving = new Set(changes.flatMap(({ path, after }) => (after ? [] : [path])));
  const found = changes.flatMap((change) => {
    const { path, after } = change;
    if (!after || touchesRepository(change)) return [];
    const { reached, stats } = walkTo(root, path);
    if (!stats) return [];
    if (reached !== path)
      return leaving.has(reached) ? [] : [`${reached} is a file or link, where a folder is needed.`];
    const blocked = stats.isDirectory() && holdsOtherFiles(root, path, leaving);
    return blocked ? [`${path} is a folder with files in it, and a file or link cannot replace it.`] : [];
  });
  return [...new Set(found)];
}

const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

/**
 * Where git converts line ends, a file on disk may have other ones than a checkout gives it. This rewrites the staged
 * version with those on disk, provided that git is seen to store both as the same text.
 */
async function keepLineEnds(
  checkout: Checkout,
  { path, before, after }: Change,
  staged: string | Buffer,
): Promise<void> {
  if (!isRegular(before) || !isRegular(after)) return;
  const [old, next] = await Promise.all([readFile(onDisk(join(checkout.root, path))), readFile(staged)]);
  const crlf = old.includes('\r\n');
  if (crlf === next.includes('\r\n') || !old.includes('\n') || old.includes(0) || next.includes(0)) return;
  const [was, is] = await Promise.all([readBlob(checkout, before), readBlob(checkout, after)]);
  const text = withLf(next.toString('latin1'));
  if (was.toString('latin1') !== withLf(old.toString('latin1')) || is.toString('latin1') !== text) return;
  await writeFile(staged, crlf ? text.replaceAll('\n', '\r\n') : text, 'latin1');
}

/** Git knows only whether a file is executable. Who may read and write it stays as it was. */
function keptMode(existing: number, staged: number): number {
  if ((existing & 0o100) === (staged & 0o100)) return existing & 0o777;
  return staged & 0o100 ? (existing & 0o777) | ((existing & 0o444) >> 2) : existing & 0o666;
}

async function writeDraft(checkout: Checkout, change: Change, staging: string, path: string): Promise<void> {
  const [source, draft] = [onDisk(join(staging, change.path)), onDisk(path)];
  const staged = await lstat(source);
  if (staged.isSymbolicLink()) return symlink(await readlink(source, 'buffer'), draft);
  const existing = change.before ? firstNonFolder(checkout.root, change.path)?.stats : undefined;
  if (existing?.isFile()) {
    await keepLineEnds(checkout, change, source);
    await chmod(source, keptMode(existing.mode, staged.mode));
  }
  await copyFile(source, draft, constants.COPYFILE_FICLONE);
}

/** The changes that are still to be made, with the stamp that each file had before it was compared. */
async function dueChanges(
  checkout: Checkout,
  changes: readonly Change[],
  strays: 'refuse' | 'skip',
): Promise<(Change & { stamp: string })[]> {
  const stamped = changes.map((change) => ({ ...change, stamp: stampOf(join(checkout.root, change.path)) }));
  // Where case is ignored, a file that is renamed from `a` to `A` seems to be at its new name already.
  const leaving = new Map(stamped.flatMap(({ path, after, stamp }) => (after ? [] : [[path.toLowerCase(), stamp]])));
  const present = stamped.filter(({ path, before, stamp }) => before || leaving.get(path.toLowerCase()) !== stamp);
  const disk = await entriesUnder(checkout, present);
  const now = ({ path }: Change): Change['after'] => disk.get(path) ?? null;
  const due = stamped.filter((change) => now(change) !== change.after);
  const strayed = due.filter((change) => now(change) !== change.before).map(({ path }) => path);
  if (strayed.length > 0 && strays === 'refuse')
    throw new Fault(`other changes are in the way, in ${listOf(strayed)}.`);
  return due
    .filter((change) => now(change) === change.before)
    .map((change) => (change.before ? change : { ...change, stamp: ABSENT }));
}

/** Calls `write` unless nothing is left to do. A file at neither of its versions is a stray. */
export async function withReplacements(
  checkout: Checkout,
  changes: readonly Change[],
  strays: 'refuse' | 'skip',
  write: (replacements: Replacement[]) => Promise<void>,
): Promise<void> {
  const { root } = checkout;
  const due = await dueChanges(checkout, changes, strays);
  if (due.length === 0) return;
  const blocked = obstacles(checkout, due);
  if (blocked.length > 0) throw new Fault(blocked.slice(0, 8).join(' '));
  const [removals, writes] = [due.filter(({ after }) => !after), due.filter(({ after }) => after)];
  await withTempFolder(async (staging) => {
    await withIndex(checkout, async (indexed) => {
      await putEntries(indexed, sideOf(writes, 'after'));
      await git(indexed, ['checkout-index', '--all', `--prefix=${staging}/`]);
    });
    const disk = lstatSync(root).dev;
    // Removals go first: they make way for a folder of the same name, or for a name that differs only in case.
    const replacements = [...removals, ...writes].map((change): Replacement => {
      const path = join(root, change.path);
      const folder = dirname(join(root, walkTo(root, change.path).reached));
      rmSync(onDisk(join(folder, OLD_DRAFT)), { force: true });
      return {
        path,
        shown: change.path,
        stamp: change.stamp,
        folder,
        // Beside the file, a backup would keep a folder from giving way to a file.
        workFolder: lstatSync(onDisk(folder)).dev === disk ? root : folder,
        draft: change.after ? (draft) => writeDraft(checkout, change, staging, draft) : undefined,
        pruneBelow: isWithin(checkout.folder, path) ? checkout.folder : root,
      };
    });
    await write(replacements);
  });
}
