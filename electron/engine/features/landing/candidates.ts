import { constants } from 'node:fs';
import { access } from 'node:fs/promises';
import { join, posix } from 'node:path';
import PQueue from 'p-queue';
import { messageOf, rethrowBug, systemCode } from '#shared/errors.ts';
import { listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { onDisk } from '../../workspace/file-names.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { mergeTrees } from '../../workspace/git/merge.ts';
import { dirtySubmodules } from '../../workspace/git/nested.ts';
import { obstacles } from '../../workspace/git/replacements.ts';
import { walkTo } from '../../workspace/git/snapshot.ts';
import { type Change, changesBetween, touchesRepository } from '../../workspace/git/trees.ts';
import { entriesUnder } from '../../workspace/git/unwatched.ts';
import { submodulesOf } from '../../workspace/git/worktree.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import { neverSetAside, stillInConflict } from './send-back.ts';

/** One session's work: all that differs between `base` and `tree`. */
export interface Candidate {
  session: Session;
  base: string;
  tree: string;
  changes: Change[];
  /** Work that no tree holds. */
  ignored?: string[];
  /** Conflicts that were sent back with nothing to show whether their author has seen to them. */
  undecided: string[];
}

const SESSIONS_AT_ONCE = 4;
const MAX_PAIRS = 10_000;

/** Does the git work of several sessions side by side, and gives the results in their order once all have ended. */
export async function forEach<Item, Value>(
  items: readonly Item[],
  work: (item: Item) => Promise<Value>,
): Promise<Value[]> {
  const queue = new PQueue({ concurrency: SESSIONS_AT_ONCE });
  return queue.addAll(items.map((item) => () => work(item))).finally(() => queue.onIdle());
}

/** One session's trouble is a reason to leave it out, and must not fail the landing of the others. */
export function reasonOf(error: unknown): string {
  rethrowBug(error);
  return messageOf(error);
}

/** A session's work, or why it cannot land. The worktree goes once it has landed, so the tree must hold all of it. */
export async function candidateOf(worktrees: Worktrees, session: Session): Promise<Candidate | string> {
  const worktree = worktrees.of(session.id);
  if (!worktree) return session.worktree ? `its worktree has been ${session.worktree.state}.` : 'it has no worktree.';
  try {
    const checkout = await worktrees.checkout(worktree);
    const { base, tree } = await worktrees.work(worktree, { whole: true });
    const changes = await changesBetween(checkout, base, tree);
    const dirty = (await submodulesOf(checkout, tree)).length > 0 ? await dirtySubmodules(checkout) : [];
    const nested = [...changes.filter(touchesRepository).map(({ path }) => path), ...dirty];
    if (nested.length > 0)
      return `it changed a submodule or nested repository, which must be moved by hand: ${listOf(nested)}.`;
    const conflict = await stillInConflict(checkout, worktree.unresolved ?? [], changes);
    if (conflict) return conflict;
    const ignored = await worktrees.leftOut(worktree, tree);
    const undecided = await neverSetAside(checkout, worktree, changes);
    return { session, base, tree, changes, undecided, ignored: ignored.length > 0 ? ignored : undefined };
  } catch (error) {
    return reasonOf(error);
  }
}

/** What the work would change in `start`, which is nothing if the two conflict. */
async function changesOnto(target: Checkout, start: string, { base, tree, changes }: Candidate): Promise<Change[]> {
  const theirs = await changesBetween(target, base, start);
  const overlaps = (one: string, other: string): boolean =>
    `${one}/`.startsWith(`${other}/`) || other.startsWith(`${one}/`);
  // Without a shared path, or a deletion that could be a move, git would merge them to no other effect.
  const apart =
    theirs.length * changes.length <= MAX_PAIRS &&
    [...theirs, ...changes].every(({ after }) => after) &&
    !theirs.some((one) => changes.some(({ path }) => overlaps(one.path, path)));
  if (apart) return changes;
  const merged = await mergeTrees(target, base, start, tree);
  return merged.conflicts.length > 0 ? [] : changesBetween(target, start, merged.tree);
}

/** What would keep the work from being written, though it merges with `start`: things on the disk that git does not show. */
export async function inTheWayOf(target: Checkout, start: string, candidate: Candidate): Promise<string | undefined> {
  const changes = await changesOnto(target, start, candidate);
  const blocked = obstacles(target, changes);
  if (blocked.length > 0) return `something is in the way: ${blocked.slice(0, 8).join(' ')}`;
  const disk = await entriesUnder(target, changes);
  const hidden = changes.filter(({ path, before, after }) => ![before, after].includes(disk.get(path) ?? null));
  if (hidden.length > 0) return `other changes are in the way, in ${listOf(hidden.map(({ path }) => path))}.`;
  for (const folder of new Set(changes.map(({ path }) => posix.dirname(walkTo(target.root, path).reached)))) {
    try {
      await access(onDisk(join(target.root, folder)), constants.W_OK);
    } catch (error) {
      rethrowBug(error);
      return `the folder ${folder} cannot be written to (${systemCode(error)}).`;
    }
  }
  return undefined;
}
