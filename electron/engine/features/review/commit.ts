import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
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
import { type ChangesDeps, committedTable, sharesOf, uncommittedSteps } from './session-changes.ts';

const UNFINISHED = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply', 'index.lock'];

export async function currentBranch(checkout: Checkout): Promise<string> {
  const branch = await askGit(checkout, ['symbolic-ref', '--quiet', 'HEAD']);
  if (!branch) throw new Fault(`${checkout.root} is on no branch. Switch to one, or commit to a new one.`, 'usage');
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

/** One commit to be made: its files, on top of the commit before it. */
interface PlannedCommit {
  entries: Entries;
  message: string;
}

export interface CommitOrder {
  chosen: Change[];
  all: Change[];
  /** With one message there is one commit. With more, an agent that has none shares the next one's commit. */
  messages: { sessionId: string; message: string }[];
  newBranch?: string;
}

async function plan(
  deps: ChangesDeps,
  session: Session,
  checkout: Checkout,
  changes: Change[],
  messages: CommitOrder['messages'],
): Promise<PlannedCommit[]> {
  const shares = messages.length > 1 ? await sharesOf(deps, session, checkout, changes) : [{ sessionId: '', changes }];
  const commits: PlannedCommit[] = [];
  let rest: Change[] = [];
  for (const share of shares) {
    rest = [...rest, ...share.changes];
    const message = messages.find(({ sessionId }) => sessionId === share.sessionId)?.message;
    if (!message) continue;
    commits.push({ entries: sideOf(rest, 'after'), message });
    rest = [];
  }
  if (rest.length === 0) return commits;
  const last = commits.pop() ?? { entries: [], message: messages[0]?.message ?? '' };
  return [...commits, { entries: new Map([...last.entries, ...sideOf(rest, 'after')]), message: last.message }];
}

/** `HEAD`, which is an empty tree before the first commit. */
async function headTree(checkout: Checkout): Promise<string> {
  return (await headOf(checkout)) ?? treeOf(checkout, new Map());
}

/** Makes one commit, and brings the index into line with it. Returns its short name. */
async function commitOne(
  checkout: Checkout,
  { entries, message }: PlannedCommit,
  inWorktree: boolean,
): Promise<string> {
  const parent = await headOf(checkout);
  const head = parent ?? (await headTree(checkout));
  const tree = await treeOf(checkout, entries, head);
  // Nothing staged in an agent's worktree is worth keeping apart from its files.
  const staged = inWorktree ? entries : await indexAfter(checkout, head, tree);
  const commit = await commitTree(checkout, tree, parent, message);
  // A hook may have reformatted what was committed.
  const final = inWorktree
    ? new Map([...staged, ...sideOf(await changesBetween(checkout, tree, commit), 'after')])
    : await indexAfter(checkout, head, commit).catch(rethrowBug);
  await putEntries(checkout, final ?? staged);
  await runPostCommit(checkout);
  return git(checkout, ['rev-parse', '--short', commit]);
}

/** Moves to a new branch at `HEAD`, touching no file. Returns the function that takes this back. */
async function switchToNew(checkout: Checkout, name: string): Promise<() => Promise<void>> {
  const ref = `refs/heads/${name}`;
  // The name that git answers with differs for a shorthand such as @{-1}.
  if ((await askGit(checkout, ['check-ref-format', '--branch', name])) !== name)
    throw new Fault(`Nothing was committed: git does not allow "${name}" as the name of a branch.`, 'usage');
  if (await headOf(checkout, ref))
    throw new Fault(`Nothing was committed: there is a branch ${name} already. Choose another name.`, 'usage');
  const [was, commit] = [await askGit(checkout, ['symbolic-ref', '--quiet', 'HEAD']), await headOf(checkout)];
  await git(checkout, ['checkout', '--quiet', '--no-track', '-b', name]);
  return async () => {
    await git(checkout, was ? ['symbolic-ref', 'HEAD', was] : ['update-ref', '--no-deref', 'HEAD', `${commit}`]);
    if (commit) await git(checkout, ['update-ref', '-d', ref, commit]);
  };
}

function markCommitted(deps: ChangesDeps, { id }: Session, paths: string[]): void {
  const worktree = deps.worktrees.of(id);
  if (worktree) {
    deps.worktrees.update(id, { committed: [...new Set([...(worktree.committed ?? []), ...paths])] });
  } else {
    const at = deps.history.now();
    const earlier = committedTable(deps).get(id) ?? [];
    committedTable(deps).put(id, [...earlier, ...paths.map((path): [string, number] => [path, at])], id);
  }
}

/** Commits the chosen changes on top of `HEAD`, unless it holds them already. The caller holds the write lock. */
export async function commitChanges(
  deps: ChangesDeps,
  session: Session,
  checkout: Checkout,
  { chosen, all, messages, newBranch }: CommitOrder,
): Promise<{ branch: string; commits: string[] }> {
  if (UNFINISHED.some((name) => existsSync(join(checkout.gitDir, name)))) {
    throw new Fault(`A merge, rebase or other git command is under way in ${checkout.root}. Finish it first.`, 'usage');
  }
  const head = await headTree(checkout);
  const worktree = deps.worktrees.of(session.id);
  const entries = await (worktree
    ? fromWorktree(checkout, worktree, chosen, all)
    : fromCheckout(deps, session, checkout, chosen, head));
  const tree = await treeOf(checkout, entries, head);
  const planned = await plan(deps, session, checkout, await changesBetween(checkout, head, tree), messages);
  // What would stop the last commit stops the first.
  if (!worktree && planned.length > 1) await indexAfter(checkout, head, tree);
  const isNew = newBranch && planned.length > 0 && newBranch !== (await currentBranch(checkout).catch(rethrowBug));
  const switchBack = isNew ? await switchToNew(checkout, newBranch) : undefined;
  const branch = await currentBranch(checkout);
  const commits: string[] = [];
  try {
    for (const one of planned) commits.push(await commitOne(checkout, one, worktree !== undefined));
  } catch (error) {
    rethrowBug(error);
    if (commits.length === 0) {
      await switchBack?.();
      throw error;
    }
    const left = new Set(planned.slice(commits.length).flatMap((one) => [...one.entries.keys()]));
    const done = pathsOf(chosen).filter((path) => !left.has(path));
    markCommitted(deps, session, done);
    const made = `${commits.length} of ${planned.length} commits were made on ${branch}`;
    throw new Fault(`Only ${made}. Commit again for the rest. ${messageOf(error)}`);
  }
  markCommitted(deps, session, pathsOf(chosen));
  return { branch, commits };
}
