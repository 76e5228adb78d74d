// Outside a repository, versions of edited files go into an object store of our own. Writing to it starts no process,
// so git is needed only once the person reviews or rewinds.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { lstat, mkdir, readFile, readlink, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { onDisk } from '../file-names.ts';
import type { Checkout } from './checkout.ts';
import { type Entry, LINK_MODE, oidOf } from './trees.ts';

export function plainFolder(root: string, store: string, env: NodeJS.ProcessEnv): Checkout {
  const redirected = { ...env, GIT_DIR: store, GIT_WORK_TREE: root };
  return { root, folder: root, gitDir: store, commonDir: store, env: redirected, repository: false };
}

async function createStore({ gitDir }: Checkout): Promise<void> {
  if (existsSync(join(gitDir, 'HEAD'))) return;
  for (const name of ['objects', 'refs', 'info']) await mkdir(join(gitDir, name), { recursive: true, mode: 0o700 });
  await writeFile(join(gitDir, 'info', 'attributes'), '* -text -filter -ident -working-tree-encoding\n');
  await writeFile(join(gitDir, 'HEAD'), 'ref: refs/heads/main\n');
}

function blobObject(bytes: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]);
}

/** A file or link as it is on disk, with the entry that it has where git converts nothing. */
export async function readRaw(root: string, path: string): Promise<{ bytes: Buffer; entry: NonNullable<Entry> }> {
  const file = onDisk(join(root, path));
  const stats = await lstat(file);
  const link = stats.isSymbolicLink();
  const bytes = link ? await readlink(file, 'buffer') : await readFile(file);
  const mode = link ? LINK_MODE : stats.mode & 0o100 ? '100755' : '100644';
  return { bytes, entry: `${mode} ${createHash('sha1').update(blobObject(bytes)).digest('hex')}` };
}

export async function storeFile(checkout: Checkout, path: string): Promise<Entry> {
  const { bytes, entry } = await readRaw(checkout.root, path);
  const oid = oidOf(entry);
  const stored = join(checkout.gitDir, 'objects', oid.slice(0, 2), oid.slice(2));
  if (!existsSync(stored)) {
    await createStore(checkout);
    await mkdir(dirname(stored), { recursive: true });
    const draft = join(dirname(stored), `tmp_${randomUUID()}`);
    await writeFile(draft, deflateSync(blobObject(bytes), { level: 1 }));
    await rename(draft, stored);
  }
  return entry;
}
