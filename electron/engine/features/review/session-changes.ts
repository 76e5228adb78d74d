import { join } from 'node:path';
import { z } from 'zod';
import type { ChangedFile } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { entriesOnDisk, type SnapshotOptions } from '../../workspace/git/snapshot.ts';
import { type Change, changesBetween, readEntries } from '../../workspace/git/trees.ts';
import { stampOf } from '../../workspace/swap.ts';
import type { History, Step } from '../undo/history.ts';
import { pickSeen } from '../undo/undo.ts';
import { type DoubtedChange, unwind } from '../undo/unwind.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import { joinRename, type MovedChange } from './renames.ts';
import { type Share, splitByAgent } from './shares.ts';

export interface ChangesDeps {
  store: Store;
  checkouts: Checkouts;
  history: History;
  worktrees: Worktrees;
}

export function checkoutOf({ worktrees, checkouts }: ChangesDeps, session: Session): Promise<Checkout> {
  const worktree = worktrees.of(session.id);
  return worktree ? worktrees.checkout(worktree) : checkouts.of(session);
}

const committedSchema = z.array(z.tuple([z.string(), z.number()]));

/** By session: when each of its files was last committed. */
export function committedTable({ store }: ChangesDeps): KeyValueTable<[path: string, at: number][]> {
  return store.table('committed', committedSchema);
}

export function uncommittedSteps(deps: ChangesDeps, session: Session, checkout: Checkout): Step[] {
  const committed = new Map(committedTable(deps).get(session.id));
  return deps.history.steps(session, checkout).map((step) => {
    const since = (changes: Change[]): Change[] => changes.filter(({ path }) => step.at > (committed.get(path) ?? 0));
    const parts = step.parts?.map((part) => ({ ...part, changes: since(part.changes) }));
    return { ...step, changes: since(step.changes), parts };
  });
}

/**
 * All that differs in a session's own worktree. In a checkout that it shares, only what it is known to have done.
 * `onLeftOut` is told of a worktree's large untracked files, which are not among the changes.
 */
export async function sessionChanges(
  deps: ChangesDeps,
  session: Session,
  checkout: Checkout,
  onLeftOut?: SnapshotOptions['onLeftOut'],
): Promise<DoubtedChange[]> {
  const worktree = deps.worktrees.of(session.id);
  if (!worktree) return unwind(checkout, uncommittedSteps(deps, session, checkout));
  const options: SnapshotOptions = { onLeftOut };
  const { base, tree } = await deps.worktrees.work(worktree, options);
  return changesBetween(checkout, base, tree);
}

/** What the Changes panel lists. A large new file is known by its stamp, so that showing it does not store it. */
export async function listChanges(
  deps: ChangesDeps,
  session: Session,
  checkout: Checkout,
): Promise<{ changes: DoubtedChange[]; large: ChangedFile[] }> {
  const leftOut = new Set<string>();
  const changes = await sessionChanges(deps, session, checkout, (paths) => {
    for (const path of paths) leftOut.add(path);
  });
  for (const [path] of deps.worktrees.of(session.id)?.output ?? []) leftOut.delete(path);
  const inherited =
    leftOut.size > 0 ? await readEntries(checkout, [...leftOut], deps.worktrees.of(session.id)?.base) : [];
  const large = [...inherited].flatMap(([path, entry]): ChangedFile[] => {
    const version = stampOf(join(checkout.root, path));
    return entry ? [] : [{ path, change: 'added', version, patch: '', added: 0, removed: 0, opaque: 'large' }];
  });
  return { changes, large };
}

/** The session's changes in its folder, by the agent that made them. */
export function sharesOf(
  deps: ChangesDeps,
  session: Session,
  checkout: Checkout,
  changes: DoubtedChange[],
): Promise<Share[]> {
  // The work of an agent that has been deleted is its holder's.
  const living = (sessionId: string): string => deps.store.find(sessionId)?.id ?? session.id;
  const steps = uncommittedSteps(deps, session, checkout).map((step) => ({
    ...step,
    parts: step.parts?.map((part) => ({ ...part, sessionId: living(part.sessionId) })),
  }));
  return splitByAgent(checkout, changes, steps, session.id);
}

/** A file as the person saw it. */
export interface Seen {
  path: string;
  version: string;
  from?: string;
}

/**
 * The listed files that the person chose, provided that they are still as shown, and all of the changes. With
 * `agentId`, they were shown as that agent's share.
 */
export async function chooseChanges(
  deps: ChangesDeps,
  session: Session,
  checkout: Checkout,
  seen: Seen[],
  agentId?: string,
): Promise<{ chosen: MovedChange[]; all: Change[] }> {
  const { changes, large } = await listChanges(deps, session, checkout);
  const big = seen.filter(({ path, version }) => large.some((file) => file.path === path && file.version === version));
  const shares = agentId ? await sharesOf(deps, session, checkout, changes) : [];
  const shown = agentId ? (shares.find(({ sessionId }) => sessionId === agentId)?.changes ?? []) : changes;
  const byPath = new Map(shown.map((change) => [change.path, change]));
  const renames = seen.flatMap(({ from = '', path }) => {
    const [gone, added] = [byPath.get(from), byPath.get(path)];
    return gone && added && !gone.after && !added.before ? joinRename(gone, added) : [];
  });
  const rest = pickSeen<MovedChange>(
    [...shown, ...renames],
    seen.filter((file) => !big.includes(file)),
  );
  const stored = await entriesOnDisk(
    checkout,
    big.map(({ path }) => path),
  );
  const added = [...stored].map(([path, after]) => ({ path, before: null, after }));
  return { chosen: [...rest, ...added], all: [...changes, ...added] };
}
