import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Fault, rethrowBug } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { commitTree, runPostCommit } from '../../workspace/git/commit-tree.ts';
import { askGit, git } from '../../workspace/git/git.ts';
import { mergeEntries } from '../../workspace/git/merge.ts';
import {
  type Change,
  changesBetween,
  type Entries,
  putEntries,
  readEntries,
  sideOf,
  treeOf,
} from '../../workspace/git/trees.ts';
import { headOf } from '../../workspace/git/worktree.ts';
import { unwind } from '../undo/unwind.ts';
import type { ReadyWorktree } from '../worktrees/worktree.ts';
import { type ChangesDeps, committedTable, uncommittedSteps } from './session-changes.ts';

const UNFINISHED = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply', 'index.lock'];

export async function currentBranch(checkout: Checkout): Promise<string> {
  const branch = await askGit(checkout, ['symbolic-ref', '--quiet', 'HEAD']);
  if (!branch) throw new Fault(`${checkout.root} is on no branch. Switch to one first.`, 'usage');
  return branch.replace('refs/heads/', '');
}

/** Carries changes over to other versions of their files, leaving behind whatever else they were made on top of. */
async function carryOver(checkout: Checkout, changes: Change[], onto: Entries, refusal: string): Promise<Entries> {
  const entries: Entries = new Map();
  for (const { path, before, after } of changes) {
    const merged = await mergeEntries(checkout, before, onto.get(path) ?? null, after);
    if (merged === undefined) throw new Fault(`Nothing was committed: the changes to ${path} ${refusal}`, 'usage');
    entries.set(path, merged);
  }
  return entries;
}

const ENTANGLED =
  'cannot be separated from uncommitted work that is not this session’s. Commit that first, or leave the file out.';
const pathsOf = (changes: Change[]): string[] => changes.map(({ path }) => path);

async function fromWorktree(
  checkout: Checkout,
  worktree: ReadyWorktree,
  chosen: Change[],
  all: Change[],
): Promise<Entries> {
  // A file that was committed earlier and has been reverted since is no longer among the changes.
  const reverted = (worktree.committed ?? []).filter((path) => !all.some((change) => change.path === path));
  const start = await readEntries(checkout, [...pathsOf(chosen), ...reverted], worktree.start);
  return new Map([...start, ...(await carryOver(checkout, chosen, start, ENTANGLED))]);
}

async function fromCheckout(
  deps: ChangesDeps,
  session: Session,
  checkout: Checkout,
  chosen: Change[],
  head: string,
): Promise<Entries> {
  const committed = await readEntries(checkout, pathsOf(chosen), head);
  const steps = uncommittedSteps(deps, session, checkout);
  // Whatever led up to a file's committed version has been committed by somebody else.
  const upTo = new Map<string, number>();
  for (const { at, changes } of steps) {
    for (const { path, after } of changes) if (after && after === committed.get(path)) upTo.set(path, at);
  }
  const rest = steps.map((step) => ({
    ...step,
    changes: step.changes.filter(({ path }) => committed.has(path) && step.at > (upTo.get(path) ?? 0)),
  }));
  return carryOver(checkout, await unwind(checkout, rest), committed, ENTANGLED);
}

/** The person's index with a commit's changes added, so that what they had staged stays staged, and nothing else is. */
async function indexAfter(checkout: Checkout, from: string, to: string): Promise<Entries> {
  const changes = await changesBetween(checkout, from, to);
  return carryOver(
    checkout,
    changes,
    await readEntries(checkout, pathsOf(changes)),
    'overlap changes that you have staged.',
  );
}

/** Commits the chosen changes on top of `HEAD`, unless it holds them already. The caller holds the write lock. */
export async function commitChanges(
  deps: ChangesDeps,
  session: Session,
  checkout: Checkout,
  { chosen, all, message }: { chosen: Change[]; all: Change[]; message: string },
): Promise<{ branch: string; commit?: string }> {
  if (UNFINISHED.some((name) => existsSync(join(checkout.gitDir, name)))) {
    throw new Fault(`A merge, rebase or other git command is under way in ${checkout.root}. Finish it first.`, 'usage');
  }
  const branch = await currentBranch(checkout);
  const parent = await headOf(checkout);
  const head = parent ?? (await treeOf(checkout, new Map()));
  const worktree = deps.worktrees.of(session.id);
  const entries = await (worktree
    ? fromWorktree(checkout, worktree, chosen, all)
    : fromCheckout(deps, session, checkout, chosen, head));
  const tree = await treeOf(checkout, entries, head);
  let commit: string | undefined;
  if ((await changesBetween(checkout, head, tree)).length > 0) {
    // Nothing staged in an agent's worktree is worth keeping apart from its files.
    const staged = worktree ? entries : await indexAfter(checkout, head, tree);
    commit = await commitTree(checkout, tree, parent, message);
    // A hook may have reformatted what was committed.
    const final = worktree
      ? new Map([...staged, ...sideOf(await changesBetween(checkout, tree, commit), 'after')])
      : await indexAfter(checkout, head, commit).catch(rethrowBug);
    await putEntries(checkout, final ?? staged);
    await runPostCommit(checkout);
  }
  if (worktree) {
    deps.worktrees.update(session.id, {
      committed: [...new Set([...(worktree.committed ?? []), ...pathsOf(chosen)])],
    });
  } else {
    const at = deps.history.now();
    const earlier = committedTable(deps).get(session.id) ?? [];
    committedTable(deps).put(
      session.id,
      [...earlier, ...chosen.map(({ path }): [string, number] => [path, at])],
      session.id,
    );
  }
  return { branch, commit: commit && (await git(checkout, ['rev-parse', '--short', commit])) };
}
