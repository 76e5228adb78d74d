import type { Session } from '#shared/session.ts';
import { fingerprint } from '../../workspace/fingerprint.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { snapshot } from '../../workspace/git/snapshot.ts';
import { isReady } from '../worktrees/worktree.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';

/** Names the state of all files in the session's checkout. */
export function treeHash(worktrees: Worktrees, session: Session, checkout: Checkout): Promise<string> {
  if (!checkout.repository) return fingerprint(checkout.root);
  const worktree = worktrees.around(session);
  return isReady(worktree) ? worktrees.files(worktree) : snapshot(checkout);
}
