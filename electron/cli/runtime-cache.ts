import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cacheFolder } from '../engine/base/folders.ts';

/**
 * The folder `name` in the person's cache. If it is missing, `make` builds it somewhere in a scratch folder and says
 * where. It appears whole or not at all, however many processes race for it.
 */
export async function cached(
  env: NodeJS.ProcessEnv,
  name: string,
  make: (scratch: string) => Promise<string>,
): Promise<string> {
  const cache = cacheFolder(env);
  const folder = join(cache, name);
  if (existsSync(folder)) return folder;
  await mkdir(cache, { recursive: true });
  const scratch = await mkdtemp(`${folder}.partial-`);
  try {
    await rename(await make(scratch), folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return folder;
}
