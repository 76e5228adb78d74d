import { z } from 'zod';
import type { Session } from '#shared/session.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { changesBetween } from '../../workspace/git/trees.ts';
import type { History, Step } from '../undo/history.ts';
import { type DoubtedChange, unwind } from '../undo/unwind.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';

export interface ChangesDeps {
  store: Store;
  history: History;
  worktrees: Worktrees;
}

const committedSchema = z.array(z.tuple([z.string(), z.number()]));

/** By session: when each of its files was last committed. */
export function committedTable({ store }: ChangesDeps): KeyValueTable<[path: string, at: number][]> {
  return store.table('committed', committedSchema);
}

export function uncommittedSteps(deps: ChangesDeps, session: Session, checkout: Checkout): Step[] {
  const committed = new Map(committedTable(deps).get(session.id));
  return deps.history
    .steps(session, checkout)
    .map((step) => ({ ...step, changes: step.changes.filter(({ path }) => step.at > (committed.get(path) ?? 0)) }));
}

/** All that differs in a session's own worktree. In a checkout that it shares, only what it is known to have done. */
export async function sessionChanges(
  deps: ChangesDeps,
  session: Session,
  checkout: Checkout,
): Promise<DoubtedChange[]> {
  const worktree = deps.worktrees.of(session.id);
  if (!worktree) return unwind(checkout, uncommittedSteps(deps, session, checkout));
  const { base, tree } = await deps.worktrees.work(worktree);
  return changesBetween(checkout, base, tree);
}
