import { createHash } from 'node:crypto';
import { lstat, readdir, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';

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
    const entries = (await readdir(folder, { withFileTypes: true }).catch(rethrowBug)) ?? [];
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (SKIPPED.has(entry.name)) continue;
      if (++files > MAX_FILES) return { hash: hash.digest('hex'), partial: true };
      if (entry.isDirectory()) folders.push(path);
      if (entry.isSymbolicLink()) hash.update(`${path}\0${await readlink(path).catch(rethrowBug)}\0`);
      const stats = entry.isFile() ? await lstat(path).catch(rethrowBug) : undefined;
      if (!stats) continue;
      const small = read + stats.size <= MAX_READ_BYTES;
      if (small) read += stats.size;
      hash.update(`${path}\0${stats.size}\0`);
      hash.update(small ? ((await readFile(path).catch(rethrowBug)) ?? '') : String(stats.mtimeMs));
    }
  }
  return { hash: hash.digest('hex') };
}
