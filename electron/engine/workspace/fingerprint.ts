import { createHash } from 'node:crypto';
import { lstat, readdir, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import { decodeNames, encodeNames, onDisk } from './file-names.ts';

const SKIPPED = new Set(['.git', 'node_modules', '.venv', '__pycache__']);
const MAX_FILES = 20_000;
/** Past this much, files are known by their size and time alone. */
const MAX_READ_BYTES = 16 * 1024 * 1024;

/** Stands in for a tree's hash where git cannot make one. It is `partial` for a folder with too many files. */
export async function fingerprint(root: string): Promise<{ hash: string; partial?: boolean }> {
  const hash = createHash('sha1');
  const folders = [root];
  let [files, read] = [0, 0];
  for (const folder of folders) {
    const names = (await readdir(onDisk(folder), 'buffer').catch(rethrowBug)) ?? [];
    for (const name of names.map(decodeNames).sort()) {
      if (SKIPPED.has(name)) continue;
      if (++files > MAX_FILES) return { hash: hash.digest('hex'), partial: true };
      const path = join(folder, name);
      const stats = await lstat(onDisk(path)).catch(rethrowBug);
      if (stats?.isDirectory()) folders.push(path);
      if (stats?.isSymbolicLink()) hash.update(`${path}\0${await readlink(onDisk(path)).catch(rethrowBug)}\0`);
      if (!stats?.isFile()) continue;
      const small = read + stats.size <= MAX_READ_BYTES;
      if (small) read += stats.size;
      hash.update(encodeNames(`${path}\0${stats.size}${stats.mode & 0o100 ? 'x' : ''}\0`));
      hash.update(small ? ((await readFile(onDisk(path)).catch(rethrowBug)) ?? '') : String(stats.mtimeMs));
    }
  }
  return { hash: hash.digest('hex') };
}
