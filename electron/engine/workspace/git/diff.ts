import { createHash } from 'node:crypto';
import { Fault } from '#shared/errors.ts';
import type { ChangedFile } from '#shared/landing.ts';
import { gitBytes, type Workdir } from './git.ts';
import { readBlob, writeBlob } from './merge.ts';
import { type Change, type Entry, isRegular, modeOf, oidOf, touchesRepository, treeOf } from './trees.ts';

const MAX_PATCH_BYTES = 2 * 1024 * 1024;

export function versionOf({ before, after }: Change): string {
  return createHash('sha1').update(`${before}>${after}`).digest('hex').slice(0, 16);
}

/**
 * The hunks of each change, one byte a character. The files are compared under their numbers and as plain files, so
 * that no quoted name has to be parsed, and a file that became a link has one patch rather than two.
 */
async function patchesOf(workdir: Workdir, changes: readonly Change[]): Promise<Map<number, string>> {
  const side = (name: 'before' | 'after'): Promise<string> => {
    const entries = changes.flatMap((change, number): [string, Entry][] => {
      const entry = change[name];
      return entry && !touchesRepository(change) ? [[String(number), `100644 ${oidOf(entry)}`]] : [];
    });
    return treeOf(workdir, new Map(entries));
  };
  const trees = await Promise.all([side('before'), side('after')]);
  const args = ['diff-tree', '--patch', '--unified=3', '--histogram', '--no-renames', '--no-prefix', ...trees];
  const sections = (await gitBytes(workdir, args)).toString('latin1').split(/(?:^|(?<=\n))diff --git /);
  return new Map(sections.slice(1).map((section) => [Number.parseInt(section, 10), section]));
}

function describe(change: Change, section = ''): ChangedFile {
  const start = section.indexOf('\n@@ ');
  const hunks = start < 0 ? '' : section.slice(start + 1);
  const file: ChangedFile = {
    path: change.path,
    change: change.before ? (change.after ? 'modified' : 'deleted') : 'added',
    version: versionOf(change),
    patch: '',
    added: hunks.match(/\n\+/g)?.length ?? 0,
    removed: hunks.match(/\n-/g)?.length ?? 0,
  };
  if (touchesRepository(change)) return { ...file, opaque: 'repository' };
  if (hunks.length > MAX_PATCH_BYTES) return { ...file, opaque: 'large' };
  if (hunks) return { ...file, patch: Buffer.from(hunks, 'latin1').toString() };
  if (section.includes('\nBinary files ')) return { ...file, opaque: 'binary' };
  return file.change === 'modified' ? { ...file, opaque: 'mode' } : file;
}

/** In the order of `changes`. */
export async function describeChanges(workdir: Workdir, changes: readonly Change[]): Promise<ChangedFile[]> {
  if (changes.length === 0) return [];
  const patches = await patchesOf(workdir, changes);
  return changes.map((change, number) => describe(change, patches.get(number)));
}

/** The file's later version with one hunk taken back. Bytes are spliced, so encodings and line ends survive. */
export async function withoutHunk(workdir: Workdir, change: Change, hunk: number): Promise<Entry> {
  const { before, after } = change;
  const patch = (await patchesOf(workdir, [change])).get(0) ?? '';
  const header = [...patch.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)][hunk];
  if (!header) throw new Fault(`${change.path} has no hunk ${hunk + 1}.`, 'usage');
  if (!isRegular(before) || !isRegular(after)) return before;
  const linesOf = async (entry: NonNullable<Entry>): Promise<string[]> =>
    (await readBlob(workdir, entry)).toString('latin1').split(/(?<=\n)/);
  // An empty range is numbered by the line before it.
  const range = (start = '', length = '1'): [number, number] => {
    const from = Number(start) - (length === '0' ? 0 : 1);
    return [from, from + Number(length)];
  };
  const [old, now] = await Promise.all([linesOf(before), linesOf(after)]);
  const [from, to] = range(header[3], header[4]);
  const lines = [...now.slice(0, from), ...old.slice(...range(header[1], header[2])), ...now.slice(to)];
  return writeBlob(workdir, modeOf(after), Buffer.from(lines.join(''), 'latin1'));
}
