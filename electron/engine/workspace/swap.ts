// One file's part in a write. Its next version waits in a draft and its last in a backup, so that both making the
// change and taking it back are renames, which need no room on the disk and leave no half file.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { Fault, systemCode } from '#shared/errors.ts';
import { isWithin } from '../base/paths.ts';
import { onDisk } from './file-names.ts';

/** Matches drafts and backups, which are nobody's work. */
export const DRAFTS = '.coppice_*.tmp';

export interface Replacement {
  /** Absolute, with no link in it. */
  path: string;
  shown: string;
  /** From `stampOf`, taken before the file was read to decide on the change. */
  stamp: string;
  /** The deepest folder above the file that exists already. */
  folder: string;
  /** Where the draft and the backup go, on the same disk. */
  workFolder: string;
  /** Makes the next version at a new path. Without it, the file is deleted. */
  draft?(path: string): Promise<void>;
  /** With both versions at hand, the file is written in place where a rename would cut its hard links or is forbidden. */
  bytes?: { before: Buffer; after: Buffer };
  /** Folders below this one go when a deletion empties them. */
  pruneBelow?: string;
}

export const swapSchema = z.object({
  id: z.string(),
  path: z.string(),
  folder: z.string(),
  workFolder: z.string(),
  /** The draft's stamp, by which it is known once it is in place. */
  written: z.string().optional(),
});

/** All that is needed to take a replacement back, however far it got. */
export type Swap = z.infer<typeof swapSchema>;

export const ABSENT = '';
const UNREACHABLE = ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ELOOP', 'EACCES'];

/** Changes whenever the file is written or replaced, and survives a rename. A folder counts as absent. */
export function stampOf(path: string): string {
  const stats = ignoring(UNREACHABLE, () => fs.lstatSync(onDisk(path), { bigint: true, throwIfNoEntry: false }));
  return stats && !stats.isDirectory() ? `${stats.ino} ${stats.mode} ${stats.size} ${stats.mtimeNs}` : ABSENT;
}

function ignoring<Value>(codes: readonly string[], work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (codes.includes(systemCode(error) ?? '')) return undefined;
    throw error;
  }
}

const FORBIDDEN = ['EACCES', 'EPERM', 'EBUSY', 'EINVAL', 'ENOTSUP', 'ENOSYS', 'EMLINK'];

/** False where the system does not allow it. */
function permitted(work: () => void): boolean {
  return ignoring(FORBIDDEN, () => [work()]) !== undefined;
}

const draftOf = ({ workFolder, id }: Swap): string => join(workFolder, `.${id}.tmp`);
const backupOf = ({ workFolder, id }: Swap): string => join(workFolder, `.${id}.old.tmp`);
const rename = (from: string, to: string): void => fs.renameSync(onDisk(from), onDisk(to));
const remove = (path: string): void => void (stampOf(path) !== ABSENT && fs.unlinkSync(onDisk(path)));

function prune(path: string, below: string): void {
  ignoring(['ENOTEMPTY', 'EEXIST', ...FORBIDDEN], () => {
    for (let folder = dirname(path); folder !== below && isWithin(below, folder); folder = dirname(folder)) {
      ignoring(UNREACHABLE, () => fs.rmdirSync(onDisk(folder)));
    }
  });
}

/** Folders that hold no file are invisible to git, and give way. */
function removeEmptyFolder(path: string): void {
  if (!fs.lstatSync(onDisk(path), { throwIfNoEntry: false })?.isDirectory()) return;
  for (const name of fs.readdirSync(onDisk(path))) removeEmptyFolder(join(path, name));
  fs.rmdirSync(onDisk(path));
}

/** The end goes first, so that a full disk refuses before any of the old bytes is overwritten. */
function overwrite(path: string, bytes: Buffer): void {
  const file = fs.openSync(path, 'r+');
  const writeRange = (from: number, to: number): void => {
    for (let at = from; at < to; ) at += fs.writeSync(file, bytes, at, to - at, at);
  };
  try {
    const shared = Math.min(fs.fstatSync(file).size, bytes.length);
    writeRange(shared, bytes.length);
    writeRange(0, shared);
    fs.ftruncateSync(file, bytes.length);
  } finally {
    fs.closeSync(file);
  }
}

/** Does all that takes time or room on the disk. Returns the draft's stamp, if there is a draft. */
export async function prepare(swap: Swap, { path, draft, bytes }: Replacement): Promise<string | undefined> {
  if (!draft || (bytes && fs.statSync(path).nlink > 1)) return undefined;
  try {
    await draft(draftOf(swap));
    return stampOf(draftOf(swap));
  } catch (error) {
    if (bytes && FORBIDDEN.includes(systemCode(error) ?? '')) return undefined;
    throw error;
  }
}

function changedMeanwhile({ shown }: Replacement): Fault {
  return new Fault(`${shown} was changed by something else just before it was to be written.`);
}

/** Synchronous, so that nothing comes between comparing the file and replacing it. `copies` is a folder of our own. */
export function replace(swap: Swap, replacement: Replacement, copies: string, backUp: boolean): void {
  const { path, stamp, draft, bytes, pruneBelow } = replacement;
  if (stampOf(path) !== stamp || (bytes && !fs.readFileSync(path).equals(bytes.before))) {
    throw changedMeanwhile(replacement);
  }
  if (!draft) {
    rename(path, backupOf(swap));
    if (pruneBelow) prune(path, pruneBelow);
    return;
  }
  const renameDraft = (): void => {
    if (stamp === ABSENT) {
      fs.mkdirSync(onDisk(dirname(path)), { recursive: true });
      removeEmptyFolder(path);
    } else if (backUp && !permitted(() => fs.linkSync(onDisk(path), onDisk(backupOf(swap))))) {
      rename(path, backupOf(swap));
    }
    rename(draftOf(swap), path);
  };
  if (!bytes) {
    renameDraft();
  } else if (!swap.written || !permitted(renameDraft)) {
    remove(backupOf(swap));
    // The folder may forbid new files, so the copies go elsewhere. The second name appears only once both are whole.
    fs.mkdirSync(copies, { recursive: true, mode: 0o700 });
    const copy = join(copies, swap.id);
    fs.writeFileSync(`${copy}.new`, bytes.after);
    fs.writeFileSync(copy, bytes.before);
    rename(copy, `${copy}.old`);
    overwrite(path, bytes.after);
  }
}

/** A program that had the file open all along writes to what is now the backup. */
export function checkBackup(swap: Swap, replacement: Replacement): void {
  if (![ABSENT, replacement.stamp].includes(stampOf(backupOf(swap)))) throw changedMeanwhile(replacement);
}

function restoreInPlace(path: string, copy: string): boolean {
  const [before, after] = [fs.readFileSync(`${copy}.old`), fs.readFileSync(`${copy}.new`)];
  const now = ignoring(['ENOENT'], () => fs.readFileSync(path));
  // A write that was cut short leaves some of each version. Anything else is somebody's later work.
  if (!now || now.length < Math.min(before.length, after.length)) return false;
  if (!now.every((byte, at) => byte === before[at] || byte === after[at])) return false;
  if (!now.equals(before)) overwrite(path, before);
  return true;
}

/** Puts the file back as it was. False if somebody has changed the new version since, which then stays. */
export function restore(swap: Swap, copies: string): boolean {
  const { path, folder, written, id } = swap;
  if (fs.existsSync(join(copies, `${id}.old`))) return restoreInPlace(path, join(copies, id));
  const [now, backup] = [stampOf(path), stampOf(backupOf(swap))];
  const placed = written !== undefined && stampOf(draftOf(swap)) === ABSENT;
  if (backup === ABSENT) {
    if (now === written) remove(path);
    else if (now !== ABSENT) return !placed;
    prune(path, folder);
  } else if (now === written || now === ABSENT) {
    fs.mkdirSync(onDisk(dirname(path)), { recursive: true });
    rename(backupOf(swap), path);
  } else return now === backup;
  return true;
}

export function cleanUp(swap: Swap, copies: string): void {
  const copy = join(copies, swap.id);
  for (const path of [`${copy}.old`, `${copy}.new`, copy, backupOf(swap), draftOf(swap)]) remove(path);
}
