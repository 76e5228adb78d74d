import { readFileSync, type Stats, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { Fault, systemCode } from '#shared/errors.ts';
import { decodeAnyText } from '../base/legacy-text.ts';
import type { ResolvedPath } from '../base/paths.ts';
import { type Decoded, isBinary } from '../base/text.ts';

/** The largest file that is held in memory, and so the largest that can be changed. */
export const MAX_FILE_BYTES = 10 * 2 ** 20;

/** Reading this much takes less time than handing the work to another thread. */
const SMALL_BYTES = 256 * 1024;

export interface TextFile extends Decoded {
  bytes: Buffer;
  stats: Stats;
}

export function megabytes(bytes: number): string {
  return `${Number((bytes / 2 ** 20).toFixed(1))} MB`;
}

const CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the disk is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk is full',
  EFBIG: 'the file would be larger than the system allows',
  ENOTDIR: 'part of the path is a file, not a folder',
  EEXIST: 'part of the path is a file, not a folder',
  EISDIR: 'there is a folder of that name',
  ENAMETOOLONG: 'the name is too long',
  EBUSY: 'another program has it open',
};

/** Puts a failure of the file system into words. */
export function fileFault(verb: string, { shown }: Pick<ResolvedPath, 'shown'>, error: unknown): unknown {
  const cause = CAUSES[systemCode(error) ?? ''];
  return cause ? new Fault(`Cannot ${verb} ${shown}: ${cause}.`) : error;
}

/** Undefined if there is nothing at the path. Refuses pipes and devices, since reading one may never end. */
export function statFile(place: ResolvedPath): Stats | undefined {
  let stats: Stats | undefined;
  try {
    stats = statSync(place.real);
  } catch (error) {
    if (systemCode(error) !== 'ENOENT') throw fileFault('open', place, error);
  }
  if (stats?.isDirectory()) throw new Fault(`${place.shown} is a folder. Use list_files or directory_tree.`);
  if (stats && !stats.isFile()) throw new Fault(`${place.shown} is a device, pipe or socket, not a file.`);
  return stats;
}

export function missingFile({ shown }: ResolvedPath): Fault {
  return new Fault(`${shown} does not exist. Find the right path with list_files.`);
}

export async function readBytes(place: ResolvedPath, { size }: Stats): Promise<Buffer> {
  try {
    return size <= SMALL_BYTES ? readFileSync(place.real) : await readFile(place.real);
  } catch (error) {
    throw fileFault('read', place, error);
  }
}

export async function readTextFile(place: ResolvedPath): Promise<TextFile | undefined> {
  const stats = statFile(place);
  if (!stats) return undefined;
  if (stats.size > MAX_FILE_BYTES) {
    throw new Fault(`${place.shown} is ${megabytes(stats.size)}, and the limit is ${megabytes(MAX_FILE_BYTES)}.`);
  }
  const bytes = await readBytes(place, stats);
  if (isBinary(bytes)) throw new Fault(`${place.shown} is a binary file, not text.`);
  return { ...(await decodeAnyText(bytes)), bytes, stats };
}

/** The bytes of the file's next text. Refuses to change more than was asked for. */
export function encodeLike(file: TextFile | undefined, text: string, { shown }: ResolvedPath): Buffer {
  const bytes = file ? file.encode(text) : Buffer.from(text);
  if (bytes.length > MAX_FILE_BYTES) {
    throw new Fault(`${shown} would be ${megabytes(bytes.length)}, and the limit is ${megabytes(MAX_FILE_BYTES)}.`);
  }
  if (!file || file.encoding === 'UTF-8') return bytes;
  if (!file.encode(file.text).equals(file.bytes)) {
    throw new Fault(`${shown} is not valid ${file.encoding}, so changing it would damage other parts of it.`);
  }
  const unknown = file.encode('?');
  const lost = [...new Set(text)].find((c) => c > '\x7f' && file.encode(c).subarray(0, unknown.length).equals(unknown));
  if (lost) {
    throw new Fault(
      `${shown} is saved as ${file.encoding}, which has no "${lost}". Use an escape, or convert the file first.`,
    );
  }
  return bytes;
}
