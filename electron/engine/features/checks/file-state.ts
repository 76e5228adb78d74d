import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { onDisk } from '../../workspace/file-names.ts';
import { fingerprint } from '../../workspace/fingerprint.ts';
import { type Checkout, openCheckout } from '../../workspace/git/checkout.ts';
import { askGit, git } from '../../workspace/git/git.ts';
import { wasExact } from '../../workspace/git/index-copy.ts';
import { snapshot, unstagedPaths } from '../../workspace/git/snapshot.ts';
import { withIndex } from '../../workspace/git/trees.ts';
import { unwatchedPaths } from '../../workspace/git/unwatched.ts';
import { submodulesOf } from '../../workspace/git/worktree.ts';
import { isReady } from '../worktrees/worktree.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';

/** The state of all files of a checkout that git does not ignore. */
export interface FileState {
  /** Differs whenever the files do. It is that of `tree` where the tree holds them all. */
  hash: string;
  /** There is none outside a repository, or where git fails. */
  tree?: string;
  /** What `tree` has no contents for, each with a stamp that changes when it does. */
  outside?: Map<string, string>;
  /** There are too many files for the hash to cover. */
  partial?: boolean;
}

/** Names what is at a path that a tree has no contents for. An empty or unchanged submodule needs no name. */
async function stampOf(checkout: Checkout, path: string): Promise<string | undefined> {
  const full = join(checkout.root, path);
  const stats = await lstat(onDisk(full)).catch(rethrowBug);
  if (!stats?.isDirectory()) return stats && `${stats.size} ${stats.mtimeMs}`;
  if (!existsSync(join(full, '.git')))
    return (await readdir(full)).length > 0 ? (await fingerprint(full)).hash : undefined;
  const nested = await openCheckout(full, checkout.env);
  // Git takes a folder with a damaged `.git` for a part of the repository around it.
  if (nested.root === checkout.root) return (await fingerprint(full)).hash;
  const { hash } = await stateAround(nested, await snapshot(nested));
  return hash === (await askGit(nested, ['rev-parse', '--verify', '--quiet', 'HEAD^{tree}'])) ? undefined : hash;
}

/** Adds to a tree's hash what snapshots leave out: the insides of nested repositories, large or unreadable files, and `also`. */
async function stateAround(
  checkout: Checkout,
  tree: string,
  also: string[] = [],
  except: string[] = [],
): Promise<FileState> {
  const others = wasExact(checkout, tree)
    ? []
    : await withIndex(checkout, async (indexed) => {
        await git(indexed, ['read-tree', tree]);
        return unstagedPaths(indexed, false);
      });
  const outside = new Map<string, string>();
  for (const path of [...others, ...also, ...(await submodulesOf(checkout, tree))]) {
    const stamp = await stampOf(checkout, path);
    if (stamp) outside.set(path, stamp);
  }
  const skipped = new Set(except);
  const stamps = [...outside].filter(([path]) => !skipped.has(path)).flat();
  const hash =
    stamps.length > 0
      ? createHash('sha1')
          .update([tree, ...stamps].join('\0'))
          .digest('hex')
      : tree;
  return { tree, hash, outside };
}

export async function fileState(worktrees: Worktrees, session: Session, checkout: Checkout): Promise<FileState> {
  const byGit = async (): Promise<FileState> => {
    const worktree = worktrees.around(session);
    if (!isReady(worktree)) return stateAround(checkout, await snapshot(checkout), await unwatchedPaths(checkout));
    const large: string[] = [];
    const tree = await worktrees.files(worktree, { onLeftOut: (paths) => large.push(...paths) });
    return stateAround(
      checkout,
      tree,
      large,
      worktree.output?.map(([path]) => path),
    );
  };
  return (checkout.repository && (await byGit().catch(rethrowBug))) || fingerprint(checkout.root);
}
