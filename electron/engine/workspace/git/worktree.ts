import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, stat, utimes } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { rethrowBug } from '#shared/errors.ts';
import { Locks } from '../../base/locks.ts';
import { type Checkout, openCheckout } from './checkout.ts';
import { askGit, git, gitBytes, gitOnce, outputOf, splitNul, tryGit, type Workdir } from './git.ts';
import { dirtySubmodules } from './nested.ts';
import { looseCommit, treeOf } from './trees.ts';

/** Git reads every worktree's records while it adds one, and fails on one that is half written. */
const registers = new Locks();

/** More would only compete for the disk. This way the first agents work while the last wait for their files. */
const checkingOut = new PQueue({ concurrency: 2 * availableParallelism() });

/** About 3,000 files. */
const LARGE_INDEX_BYTES = 300_000;
/** The clock that dates files lags behind ours. */
const CLOCK_TICK_MS = 20;

export function headOf(workdir: Workdir, name = 'HEAD'): Promise<string | undefined> {
  return askGit(workdir, ['rev-parse', '--quiet', '--verify', `${name}^{commit}`]);
}

/** What a new worktree starts from: `HEAD`, or an empty commit in a repository that has none. */
export async function startingCommit(source: Checkout): Promise<string> {
  return (await headOf(source)) ?? looseCommit(source, await treeOf(source, new Map()));
}

interface Start {
  path: string;
  commit: string;
  /** Its files. What differs from the commit is uncommitted there too, so that it never enters the branch. */
  tree: string;
  /** Without one, the worktree is on no branch. */
  branch?: string;
}

export async function addWorktree(source: Checkout, { path, commit, tree, branch }: Start): Promise<Checkout> {
  await mkdir(dirname(path), { recursive: true });
  const adding = (create: '-b' | '-B'): string[] => [
    'worktree',
    'add',
    '--no-checkout',
    ...(branch ? ['--no-track', create, branch] : ['--detach']),
    path,
    commit,
  ];
  await registers.hold(source.commonDir, async () => {
    const added = await tryGit(source, adding('-b'));
    // Another process was adding one. The branch may have been made already.
    if (added.stderr.includes('commondir')) await git(source, adding('-B'));
    else outputOf(added, 'git worktree');
  });
  const worktree = await openCheckout(path, source.env);
  await resetFiles(worktree, tree);
  if (!branch) return worktree;
  await ageIndex(worktree);
  await git(worktree, ['read-tree', '--reset', commit]);
  return worktree;
}

/**
 * Git reads every file again that was written in the same second as the index, at each look. Nobody can have changed
 * these yet, so where they are many it is quicker to let the second pass and date the index after it.
 */
async function ageIndex({ gitDir }: Checkout): Promise<void> {
  const index = join(gitDir, 'index');
  const { size, mtimeMs } = await stat(index);
  if (size < LARGE_INDEX_BYTES) return;
  const later = new Date(Math.floor(mtimeMs / 1000) * 1000 + 1000);
  await sleep(later.getTime() + CLOCK_TICK_MS - Date.now());
  await utimes(index, later, later);
}

/** Overwrites whatever is in the way, so it is only for worktrees that hold nobody's work. */
export async function resetFiles(worktree: Checkout, tree: string): Promise<void> {
  await checkingOut.add(() => git(worktree, ['read-tree', '--reset', '-u', tree]));
  if (!existsSync(join(worktree.gitDir, 'info', 'sparse-checkout'))) return;
  if ((await askGit(worktree, ['config', '--bool', 'core.sparseCheckout'])) !== 'true') return;
  // Git writes nothing outside the folders of a sparse checkout, but uncommitted work there must be seen by the checks.
  const input = await gitBytes(worktree, ['diff-tree', '-r', '-z', '--name-only', '--diff-filter=d', 'HEAD', tree]);
  await git(worktree, ['checkout-index', '--force', '--ignore-skip-worktree-bits', '-z', '--stdin'], { input });
}

/** Copes with a worktree that is half made or half removed, and with a repository that is gone. A branch with commits stays. */
export async function removeWorktree(
  repository: Checkout | undefined,
  { path, branch, start }: { path: string; branch?: string; start: string },
): Promise<void> {
  await rm(path, { recursive: true, force: true, maxRetries: 5 });
  if (!repository) return;
  await registers.hold(repository.commonDir, () =>
    tryGit(repository, ['worktree', 'remove', '--force', '--force', path]),
  );
  if (branch) await tryGit(repository, ['update-ref', '-d', `refs/heads/${branch}`, start]);
}

/** The paths at which a tree names a submodule or nested repository. */
export async function submodulesOf(checkout: Checkout, tree: string): Promise<string[]> {
  const folders = splitNul(await gitOnce(checkout, ['ls-tree', '-r', '-d', '-z'], [tree]));
  return folders.flatMap((line) => /^160000 [^\t]*\t(.*)$/s.exec(line)?.[1] ?? []);
}

/** The submodules in which a commit or a stash was made. Their repositories go with the worktree. */
async function submodulesCommittedIn({ gitDir }: Checkout): Promise<string[]> {
  const modules = join(gitDir, 'modules');
  const found: string[] = [];
  for (const file of existsSync(modules) ? await readdir(modules, { recursive: true }) : []) {
    const [, name, ref] = /^(.+)\/logs\/(HEAD|refs\/stash)$/.exec(file.replaceAll(sep, '/')) ?? [];
    if (
      name &&
      (ref !== 'HEAD' || /\t(commit|cherry-pick|revert|am)\b/.test(await readFile(join(modules, file), 'utf8')))
    )
      found.push(name.replaceAll('/modules/', '/'));
  }
  return found;
}

/** Submodules with changes or commits of their own, and what is in the folders of those that were never filled, where git does not look. */
export async function workInSubmodules(worktree: Checkout, tree: string): Promise<string[]> {
  const submodules = await submodulesOf(worktree, tree);
  const found =
    submodules.length > 0 ? [...(await dirtySubmodules(worktree)), ...(await submodulesCommittedIn(worktree))] : [];
  for (const path of submodules) {
    const names = (await readdir(join(worktree.root, path)).catch(rethrowBug)) ?? [];
    if (!names.includes('.git')) found.push(...names.map((name) => `${path}/${name}`));
  }
  return found;
}
