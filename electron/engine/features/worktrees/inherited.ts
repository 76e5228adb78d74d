// A worktree starts with its parent's uncommitted work, and to git that looks just like the agent's own.
import type { Checkout } from '../../workspace/git/checkout.ts';
import { mergeEntries } from '../../workspace/git/merge.ts';
import { type Change, changesBetween, readEntries, sideOf, treeOf } from '../../workspace/git/trees.ts';
import type { ReadyWorktree } from './worktree.ts';

/** The inherited changes at the paths that `among` accepts, by whether `tree` still holds them. */
async function sortInherited(
  checkout: Checkout,
  { start, base }: ReadyWorktree,
  tree: string,
  among: (path: string) => boolean,
): Promise<{ held: Change[]; lost: Change[] }> {
  const inherited = (await changesBetween(checkout, start, base)).filter(({ path }) => among(path));
  const entries = await readEntries(checkout, [...sideOf(inherited, 'after').keys()], tree);
  const sorted = { held: [] as Change[], lost: [] as Change[] };
  for (const change of inherited) {
    const now = entries.get(change.path) ?? null;
    sorted[(await mergeEntries(checkout, change.before, now, change.after)) === now ? 'held' : 'lost'].push(change);
  }
  return sorted;
}

/**
 * The files that the session's work in `tree` is measured against. Inherited work that a git command wiped is left out
 * of them, or landing would wipe it from the parent's files too.
 */
export async function baseOfWork(checkout: Checkout, worktree: ReadyWorktree, tree: string): Promise<string> {
  const { base, reset = [], resetting = [] } = worktree;
  if (reset.length + resetting.length === 0) return base;
  const { lost } = await sortInherited(
    checkout,
    worktree,
    tree,
    (path) => resetting.length > 0 || reset.includes(path),
  );
  return lost.length > 0 ? treeOf(checkout, sideOf(lost, 'before'), base) : base;
}

/** The inherited changes that the agent has committed, as `git commit -a` does. */
export async function committedInheritance(checkout: Checkout, worktree: ReadyWorktree): Promise<Change[]> {
  const inCommits = sideOf(await changesBetween(checkout, worktree.start, 'HEAD'), 'after');
  const byAgent = (path: string): boolean => inCommits.has(path) && !worktree.committed?.includes(path);
  return (await sortInherited(checkout, worktree, 'HEAD', byAgent)).held;
}
