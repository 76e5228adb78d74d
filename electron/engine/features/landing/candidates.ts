import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import { listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { readBlob } from '../../workspace/git/merge.ts';
import { changesBetween, isRegular, readEntries, touchesRepository } from '../../workspace/git/trees.ts';
import { dirtySubmodules } from '../../workspace/git/worktree.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import type { Candidate } from './trial.ts';

/** The markers that a landing writes name a commit, which tells them from any that a file merely talks about. */
const MARKER = /^(<{7}|>{7}) [0-9a-f]{40}/m;

async function stillMarked(checkout: Checkout, tree: string, paths: string[]): Promise<string[]> {
  const marked: string[] = [];
  for (const [path, entry] of await readEntries(checkout, paths, tree)) {
    if (isRegular(entry) && MARKER.test((await readBlob(checkout, entry)).toString('latin1'))) marked.push(path);
  }
  return marked;
}

/** A session's work, or why it cannot land. The worktree goes once it has landed, so the tree must hold all of it. */
export async function candidateOf(worktrees: Worktrees, session: Session): Promise<Candidate | string> {
  const worktree = worktrees.of(session.id);
  if (!worktree) return session.worktree ? `its worktree has been ${session.worktree.state}.` : 'it has no worktree.';
  try {
    const checkout = await worktrees.checkout(worktree);
    const { base, tree } = await worktrees.work(worktree, { whole: true });
    const changes = await changesBetween(checkout, base, tree);
    const nested = [...changes.filter(touchesRepository).map(({ path }) => path), ...(await dirtySubmodules(checkout))];
    if (nested.length > 0) {
      throw new Fault(`it changed a submodule or nested repository, which must be moved by hand: ${listOf(nested)}.`);
    }
    const marked = await stillMarked(checkout, tree, worktree.unresolved ?? []);
    if (marked.length > 0) throw new Fault(`conflict markers are still in ${listOf(marked)}.`);
    const ignored = await worktrees.ignoredWork(worktree, tree);
    return { session, base, tree, ignored: ignored.length > 0 ? ignored : undefined };
  } catch (error) {
    rethrowBug(error);
    return messageOf(error);
  }
}
