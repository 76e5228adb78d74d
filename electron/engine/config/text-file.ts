import { chmodSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Fault, messageOf } from '#shared/errors.ts';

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

/** Readers see the old content or the new, never a part. A link stays a link, and the file keeps its mode. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  const target = stats ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(draft, content, { mode: stats?.mode, flush: true });
    if (stats) chmodSync(draft, stats.mode);
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new Fault(`${path} cannot be saved: ${messageOf(error)}.`, 'settings');
  }
}
