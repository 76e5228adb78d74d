import { chmodSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Fault, messageOf } from '#shared/errors.ts';
import { realPath } from '../base/paths.ts';

const ABSENT = new Set(['ENOENT', 'ENOTDIR']);

function isAbsent(error: unknown): boolean {
  return error instanceof Error && 'code' in error && ABSENT.has(String(error.code));
}

/** Nothing if there is no such file. Throws a `Fault` that names the file if it is past `limit` or cannot be read. */
export function readSmallFile(path: string, limit: number): Buffer | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    // Reading a pipe or a device could block for ever.
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > limit) throw new Error(`it is larger than the limit of ${limit / 1024} KB`);
    return readFileSync(path);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw new Fault(`${path} cannot be read: ${messageOf(error)}.`, 'settings');
  }
}

/** Readers see the old content or the new, never a part. A link and the mode stay; a new file is its owner's alone. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  const target = realPath(path);
  const draft = `${target}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(target), { recursive: true });
    // Whatever has the draft's name already could be a link, and must not be written through.
    rmSync(draft, { force: true });
    writeFileSync(draft, content, { flag: 'wx', mode: 0o600, flush: true });
    if (stats) chmodSync(draft, stats.mode);
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new Fault(`${path} cannot be saved: ${messageOf(error)}.`, 'settings');
  }
}
