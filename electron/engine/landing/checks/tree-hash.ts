import type { Session } from '#shared/session.ts';
import type { Checkout } from '../git/checkout.ts';
import { snapshot } from '../git/snapshot.ts';
import type { Parts } from '../parts.ts';
import { fingerprint } from './fingerprint.ts';

/** Names the state of all files in the session's checkout. */
export function treeHash({ worktrees }: Parts, session: Session, checkout: Checkout): Promise<string> {
  if (!checkout.repository) return fingerprint(checkout.root);
  return snapshot(checkout, { since: worktrees.around(session)?.base });
}
