import type { Session } from '#shared/session.ts';
import type { KeyValueTable } from '../../store/store.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { changesBetween } from '../../workspace/git/trees.ts';
import type { Parts } from '../parts.ts';
import type { Step } from '../undo/history.ts';
import { type DoubtedChange, unwind } from '../undo/unwind.ts';

/** By session: when each of its files was last committed. */
export function committedShelf({ core }: Parts): KeyValueTable<[path: string, at: number][]> {
  return core.store.shelf('committed');
}

export function uncommittedSteps(parts: Parts, session: Session, checkout: Checkout): Step[] {
  const committed = new Map(committedShelf(parts).get(session.id));
  return parts.history
    .steps(session, checkout)
    .map((step) => ({ ...step, changes: step.changes.filter(({ path }) => step.at > (committed.get(path) ?? 0)) }));
}

/** All that differs in a session's own worktree. In a checkout that it shares, only what it is known to have done. */
export async function sessionChanges(parts: Parts, session: Session, checkout: Checkout): Promise<DoubtedChange[]> {
  const worktree = parts.worktrees.of(session.id);
  if (!worktree) return unwind(checkout, uncommittedSteps(parts, session, checkout));
  const { base, tree } = await parts.worktrees.work(worktree);
  return changesBetween(checkout, base, tree);
}
