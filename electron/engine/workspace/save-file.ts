import { constants, renameSync, rmSync, type Stats, writeFileSync } from 'node:fs';
import { access, chmod, chown, mkdir, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join, toNamespacedPath } from 'node:path';
import { newId } from '../base/ids.ts';
import { isWithin } from '../base/paths.ts';
import { errorCode } from './text-file.ts';

/** A change that is ready to be made. */
export interface Staged {
  /** Synchronous, so that several files change with nothing in between. */
  commit(): void;
  /** Removes what was made for it. Never rejects. */
  discard(): Promise<void>;
}

function forbidsRename(error: unknown): boolean {
  return ['EACCES', 'EPERM', 'EBUSY', 'EINVAL', 'ENOTSUP'].includes(String(errorCode(error)));
}

/** False if the file can only be written in place. */
async function writeDraft(draft: string, bytes: Buffer, like: Stats | undefined): Promise<boolean> {
  if (like && like.nlink > 1) return false;
  try {
    await writeFile(draft, bytes, { flag: 'wx', mode: like?.mode });
    if (like) {
      await chown(draft, like.uid, like.gid);
      await chmod(draft, like.mode);
    }
    return true;
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    if (forbidsRename(error)) return false;
    throw error;
  }
}

/**
 * Prepares to save to a real path, with the mode and owner of `like`. A rename leaves no half file after a crash or on
 * a full disk; a file is written in place only where a rename would cut its hard links or is not permitted.
 */
export async function stageFile(path: string, bytes: Buffer, like?: Stats): Promise<Staged> {
  const folder = dirname(path);
  const firstMade = await mkdir(folder, { recursive: true });
  await access(path, constants.W_OK).catch((error: unknown) => {
    if (errorCode(error) !== 'ENOENT') throw error;
  });
  const draft = join(folder, `.${newId('coppice')}.tmp`);
  const drafted = await writeDraft(draft, bytes, like);
  const writeInPlace = (): void => writeFileSync(path, bytes, { mode: like?.mode });
  return {
    commit: () => {
      if (!drafted) return writeInPlace();
      try {
        renameSync(draft, path);
      } catch (error) {
        if (!forbidsRename(error)) throw error;
        rmSync(draft, { force: true });
        writeInPlace();
      }
    },
    discard: async () => {
      await rm(draft, { force: true }).catch(() => {});
      for (
        let made = folder;
        firstMade && isWithin(toNamespacedPath(firstMade), toNamespacedPath(made));
        made = dirname(made)
      ) {
        await rmdir(made).catch(() => {});
      }
    },
  };
}
