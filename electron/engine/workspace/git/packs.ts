// Git objects on their way between two clones, over a connection that is not git's.
import { Fault } from '#shared/errors.ts';
import { git, gitBytes, type Workdir } from './git.ts';

const PIECE_BYTES = 4 * 2 ** 20;
/** Each side holds a pack in memory. */
const MAX_PIECES = 64;
/** As with a fetch, fewer objects than this are stored one by one. */
const KEEP_PACKED_FROM = 100;

const lines = (text: string): string[] => text.split('\n').filter(Boolean);
const input = (ids: readonly string[]): { input: string } => ({ input: ids.map((id) => `${id}\n`).join('') });

export async function lacking(workdir: Workdir, objects: readonly string[]): Promise<string[]> {
  const found = await git(workdir, ['cat-file', '--batch-check=%(objectname)'], input(objects));
  return lines(found).flatMap((line) => /^(\w+) missing$/.exec(line)?.[1] ?? []);
}

export async function recentCommits(workdir: Workdir, commit: string): Promise<string[]> {
  return lines(await git(workdir, ['rev-list', '--max-count=2000', commit]));
}

/** All that the commits and trees in `tips` lead to, and those in `known` do not. */
export async function objectsOf(workdir: Workdir, tips: string[], known: string[]): Promise<string[]> {
  const revisions = input([...tips, ...known.map((id) => `^${id}`)]);
  return lines(await git(workdir, ['rev-list', '--objects', '--no-object-names', '--stdin'], revisions));
}

export function refuseMany(pieces: number): void {
  if (pieces > MAX_PIECES)
    throw new Fault(
      `More than ${(MAX_PIECES * PIECE_BYTES) / 2 ** 20} MB of files differ between the two machines. Bring the far clone up to date with git, or have git ignore large files.`,
    );
}

/** The objects as a pack, in pieces of base64. */
export async function pack(workdir: Workdir, objects: readonly string[]): Promise<string[]> {
  if (objects.length === 0) return [];
  const bytes = await gitBytes(workdir, ['pack-objects', '--quiet', '--stdout'], input(objects));
  const length = Math.ceil(bytes.length / PIECE_BYTES);
  refuseMany(length);
  return Array.from({ length }, (_, at) => bytes.toString('base64', at * PIECE_BYTES, (at + 1) * PIECE_BYTES));
}

/** `strict` refuses what git itself would never write, such as a tree with `.git` or `..` in it. */
export async function unpack(workdir: Workdir, pieces: readonly string[], { strict = false } = {}): Promise<void> {
  if (pieces.length === 0) return;
  const bytes = Buffer.concat(pieces.map((piece) => Buffer.from(piece, 'base64')));
  const many = bytes.length > 12 && bytes.readUInt32BE(8) >= KEEP_PACKED_FROM;
  await git(
    workdir,
    [...(many ? ['index-pack', '--stdin'] : ['unpack-objects', '-q']), ...(strict ? ['--strict'] : [])],
    { input: bytes },
  );
}
