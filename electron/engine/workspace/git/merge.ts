import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeNames } from '../file-names.ts';
import { git, gitBytes, outputOf, splitNul, tryGit, type Workdir, withTempFolder } from './git.ts';
import { type Entry, isRegular, looseCommit, modeOf, oidOf } from './trees.ts';

export interface Merged {
  /** Where there are conflicts, text files have markers and others keep our side. */
  tree: string;
  conflicts: string[];
}

export async function mergeTrees(workdir: Workdir, base: string, ours: string, theirs: string): Promise<Merged> {
  if (ours === base) return { tree: theirs, conflicts: [] };
  if (theirs === base || theirs === ours) return { tree: ours, conflicts: [] };
  const start = await looseCommit(workdir, base);
  const sides = await Promise.all([ours, theirs].map((tree) => looseCommit(workdir, tree, start)));
  const exit = await tryGit(workdir, ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ...sides]);
  const [tree, ...conflicts] = splitNul(decodeNames(exit.stdout));
  // Exit code 1 means a conflict only if a tree was printed.
  if (!tree || exit.code !== 1)
    return { tree: splitNul(outputOf(exit, 'git merge-tree').toString()).join(), conflicts };
  // A file that is in a folder's way is reported as PATH~COMMIT. Some conflicts of renamed folders name no file.
  const named = conflicts.map((path) => sides.reduce((name, side) => name.replace(`~${side}`, ''), path));
  return { tree, conflicts: named.length > 0 ? [...new Set(named)] : ['a renamed folder'] };
}

export function readBlob(workdir: Workdir, entry: NonNullable<Entry>): Promise<Buffer> {
  return gitBytes(workdir, ['cat-file', 'blob', oidOf(entry)]);
}

export async function writeBlob(workdir: Workdir, mode: string, bytes: Buffer): Promise<Entry> {
  return `${mode} ${await git(workdir, ['hash-object', '-w', '--no-filters', '--stdin'], { input: bytes })}`;
}

/** Applies to `ours` what happened between `base` and `theirs`. Undefined where the two overlap. */
export async function mergeEntries(
  workdir: Workdir,
  base: Entry,
  ours: Entry,
  theirs: Entry,
): Promise<Entry | undefined> {
  if (ours === base) return theirs;
  if (theirs === base || theirs === ours) return ours;
  if (!isRegular(base) || !isRegular(ours) || !isRegular(theirs)) return undefined;
  const { code, stdout } = await withTempFolder(async (folder) => {
    const files = [ours, base, theirs].map(async (entry, side) => {
      const file = join(folder, String(side));
      await writeFile(file, await readBlob(workdir, entry));
      return file;
    });
    return tryGit(workdir, ['merge-file', '--stdout', ...(await Promise.all(files))]);
  });
  if (code !== 0) return undefined;
  return writeBlob(workdir, modeOf(modeOf(ours) === modeOf(base) ? theirs : ours), stdout);
}
