import PQueue from 'p-queue';
import { z } from 'zod';
import { messageOf, rethrowBug } from '#shared/errors.ts';
import type { ChangedFile, Changes } from '#shared/landing.ts';
import type { Review, ReviewedFile, ReviewGroup } from '#shared/review.ts';
import type { Session } from '#shared/session.ts';
import type { KeyValueTable } from '../../store/store.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { describeChanges } from '../../workspace/git/diff.ts';
import { stepTable } from '../undo/history.ts';
import { currentBranch } from './commit.ts';
import { type MovedChange, withRenames } from './renames.ts';
import { type ChangesDeps, checkoutOf, listChanges, sharesOf } from './session-changes.ts';
import { landedBy } from './shares.ts';

const WORKTREES_AT_ONCE = 4;
const viewedSchema = z.array(z.tuple([z.string(), z.string()]));

/** By author: the version of each file that the person marked as viewed. */
export function viewedTable({ store }: ChangesDeps): KeyValueTable<[path: string, version: string][]> {
  return store.table('viewed', viewedSchema);
}

export async function describeFiles(
  deps: ChangesDeps,
  checkout: Checkout,
  authorId: string,
  changes: MovedChange[],
  large: ChangedFile[] = [],
): Promise<ReviewedFile[]> {
  const viewed = new Map(viewedTable(deps).get(authorId));
  return [...(await describeChanges(checkout, changes)), ...large].map((file, at) => {
    const { doubt, from, before, after } = changes[at] ?? {};
    const described = { ...file, viewed: viewed.get(file.path) === file.version, doubt };
    return from === undefined ? described : { ...described, from, opaque: before === after ? undefined : file.opaque };
  });
}

export async function placeOf(deps: ChangesDeps, { id }: Session, checkout: Checkout): Promise<Omit<Changes, 'files'>> {
  const branch = checkout.repository ? await currentBranch(checkout).catch(rethrowBug) : undefined;
  return { place: deps.worktrees.of(id) ? 'worktree' : checkout.repository ? 'checkout' : 'folder', branch };
}

/** The work that is in the holder's folder: every agent's, or only one's. */
async function groupsIn(deps: ChangesDeps, holder: Session, only?: string): Promise<ReviewGroup[]> {
  const checkout = await checkoutOf(deps, holder);
  const { changes, large } = await listChanges(deps, holder, checkout);
  const shares = await sharesOf(deps, holder, checkout, changes);
  if (large.length > 0 && !shares.some(({ sessionId }) => sessionId === holder.id))
    shares.push({ sessionId: holder.id, changes: [] });
  const isolated = deps.worktrees.of(holder.id) !== undefined;
  const groups: ReviewGroup[] = [];
  for (const { sessionId, changes: own } of shares.filter((share) => !only || share.sessionId === only)) {
    const holds = sessionId === holder.id;
    const files = await describeFiles(deps, checkout, sessionId, await withRenames(checkout, own), holds ? large : []);
    const hasLanded = !(holds && isolated) && deps.store.find(sessionId)?.isolation;
    const state = hasLanded ? 'landed' : isolated ? 'unlanded' : 'uncommitted';
    groups.push({ sessionId, holderId: holder.id, state, files });
  }
  return groups;
}

/** What an isolated child has landed: as it is in its parent's files, or else as it was when it landed. */
async function landedGroups(deps: ChangesDeps, { id, parentId, isolation }: Session): Promise<ReviewGroup[]> {
  const steps = parentId && isolation ? stepTable(deps.store).list(parentId) : [];
  if (!parentId || !steps.some(({ parts }) => parts?.some(({ sessionId }) => sessionId === id))) return [];
  const parent = deps.store.get(parentId);
  const present = await groupsIn(deps, parent, id);
  if (present.length > 0) return present;
  const checkout = await deps.checkouts.repository(parent.project);
  const changes = await withRenames(checkout, await landedBy(checkout, steps, id));
  const files = await describeFiles(deps, checkout, id, changes);
  return files.length > 0 ? [{ sessionId: id, holderId: parentId, state: 'past', files }] : [];
}

/** One damaged worktree must not hide the others' work, and one that has just landed is no problem. */
async function groupsInWorktree(deps: ChangesDeps, session: Session): Promise<ReviewGroup[]> {
  const { id } = session;
  try {
    return deps.worktrees.of(id) ? await groupsIn(deps, session) : [];
  } catch (error) {
    rethrowBug(error);
    const problem = messageOf(error);
    return deps.worktrees.of(id) ? [{ sessionId: id, holderId: id, state: 'unlanded', files: [], problem }] : [];
  }
}

export async function reviewOf(deps: ChangesDeps, session: Session): Promise<Review> {
  const tree = deps.store.subtree(session.id);
  const below = tree.filter(({ id, isolation }) => id !== session.id && isolation);
  const queue = new PQueue({ concurrency: WORKTREES_AT_ONCE });
  const [place, ...found] = await Promise.all([
    checkoutOf(deps, session).then((checkout) => placeOf(deps, session, checkout)),
    landedGroups(deps, session),
    groupsIn(deps, session),
    ...below.map((one) => queue.add(() => groupsInWorktree(deps, one))),
  ]);
  // In the order of the tree, so that a group stays where it is when its work lands.
  const rank = new Map(tree.map(({ id }, at) => [id, at]));
  return { ...place, groups: found.flat().sort((a, b) => (rank.get(a.sessionId) ?? 0) - (rank.get(b.sessionId) ?? 0)) };
}
