import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';

/** The size of the files under a folder. Links are not followed, and what vanishes meanwhile counts for nothing. */
export async function bytesUnder(folder: string): Promise<number> {
  const entries = (await readdir(folder, { withFileTypes: true }).catch(rethrowBug)) ?? [];
  const files = entries.filter((entry) => entry.isFile());
  const stats = await Promise.all(files.map(({ name }) => lstat(join(folder, name)).catch(rethrowBug)));
  let bytes = stats.reduce((sum, one) => sum + (one?.size ?? 0), 0);
  for (const entry of entries) if (entry.isDirectory()) bytes += await bytesUnder(join(folder, entry.name));
  return bytes;
}
