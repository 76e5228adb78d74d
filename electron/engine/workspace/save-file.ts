import { constants, type Stats } from 'node:fs';
import { access, chmod, chown, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { newId } from '../ids.ts';
import { errorCode } from './text-file.ts';

async function replaceWhole(path: string, bytes: Buffer, like: Stats | undefined): Promise<void> {
  const draft = join(dirname(path), `.${newId('coppice')}.tmp`);
  try {
    await writeFile(draft, bytes, { flag: 'wx', mode: like?.mode });
    if (like) {
      await chown(draft, like.uid, like.gid);
      await chmod(draft, like.mode);
    }
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw error;
  }
}

/**
 * Saves to a real path, with the mode and owner of `like`. A rename leaves no half file after a crash or on a full
 * disk; a file is written in place only where a rename would cut its hard links or is not permitted.
 */
export async function saveFile(path: string, bytes: Buffer, like?: Stats): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await access(path, constants.W_OK).catch((error: unknown) => {
    if (errorCode(error) !== 'ENOENT') throw error;
  });
  if (like && like.nlink > 1) return writeFile(path, bytes, { mode: like.mode });
  await replaceWhole(path, bytes, like).catch((error: unknown) => {
    if (!['EACCES', 'EPERM', 'EBUSY', 'EINVAL', 'ENOTSUP'].includes(String(errorCode(error)))) throw error;
    return writeFile(path, bytes, { mode: like?.mode });
  });
}
