import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Fault } from '#shared/errors.ts';
import { type Checkout, openCheckout } from './checkout.ts';
import { askGit, git } from './git.ts';
import { oidOf, readEntries } from './trees.ts';

/** Checks out, from `source` and with no network, the commit that the worktree's tree names at `path`. */
export async function fillSubmodule(
  source: Checkout,
  worktree: Checkout,
  tree: string,
  path: string,
): Promise<Checkout> {
  const entry = (await readEntries(worktree, [path], tree)).get(path);
  if (!entry) throw new Fault('It has no commit.');
  const [folder, gitDir] = [join(worktree.root, path), join(worktree.gitDir, 'modules', path)];
  await mkdir(dirname(gitDir), { recursive: true });
  // Another worktree may be removed before this one, so its objects cannot be borrowed.
  const objects = /[\\/]worktrees[\\/][^\\/]+[\\/]modules[\\/]/.test(source.gitDir) ? '--no-hardlinks' : '--shared';
  const how = ['--quiet', '--no-checkout', '--origin=origin', objects, `--separate-git-dir=${gitDir}`];
  await git(worktree, ['clone', ...how, '--', source.root, folder]);
  const filled = await openCheckout(folder, worktree.env);
  await git(filled, ['checkout', '--quiet', '--force', '--detach', oidOf(entry)]);
  const origin = await askGit(source, ['config', 'remote.origin.url']);
  await git(filled, origin ? ['config', '--', 'remote.origin.url', origin] : ['remote', 'remove', 'origin']);
  return filled;
}
