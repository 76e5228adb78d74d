import { createHash } from 'node:crypto';
import { lstat, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';

const SKIPPED = new Set(['.git', 'node_modules', '.venv', '__pycache__']);
const MAX_FILES = 20_000;
/** Past this much, files are known by their size and time alone. */
const MAX_READ_BYTES = 16 * 1024 * 1024;

/** Stands in for a tree's hash outside a repository. */
export async function fingerprint(root: string): Promise<string> {
  const hash = createHash('sha1');
  const folders = [root];
  let [files, read] = [0, 0];
  for (const folder of folders) {
    const entries = (await readdir(folder, { withFileTypes: true }).catch(rethrowBug)) ?? [];
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (SKIPPED.has(entry.name)) continue;
      if (++files > MAX_FILES) return hash.digest('hex');
      if (entry.isDirectory()) folders.push(path);
      const stats = entry.isFile() ? await lstat(path).catch(rethrowBug) : undefined;
      if (!stats) continue;
      const small = read + stats.size <= MAX_READ_BYTES;
      if (small) read += stats.size;
      hash.update(`${path}\0${stats.size}\0`);
      hash.update(small ? ((await readFile(path).catch(rethrowBug)) ?? '') : String(stats.mtimeMs));
    }
  }
  return hash.digest('hex');
}
