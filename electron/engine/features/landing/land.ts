import { Fault, rethrowBug } from '#shared/errors.ts';
import { type LandingEntry, type LandingResult, listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { newId } from '../../base/ids.ts';
import { ownIdentity } from '../../base/process-identity.ts';
import { isWorking } from '../../sessions/guards.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { mergeTrees } from '../../workspace/git/merge.ts';
import { snapshot } from '../../workspace/git/snapshot.ts';
import { changesBetween } from '../../workspace/git/trees.ts';
import type { CheckoutFiles } from '../../workspace/writer.ts';
import { fileState } from '../checks/file-state.ts';
import { showPass } from '../checks/results.ts';
import { type Candidate, candidateOf, inTheWayOf, reasonOf } from './candidates.ts';
import {
  book,
  closeJournal,
  type Decision,
  type Journal,
  journals,
  type LandingDeps,
  recoverLandings,
  tidy,
} from './journal.ts';
import { scratchJudge } from './scratch.ts';
import { isSentBack, sendBack } from './send-back.ts';
import { retryTogether, type Trial, tryInOrder } from './trial.ts';

export interface Order {
  /** Children of one parent, or roots of one project. */
  sessions: [Session, ...Session[]];
  /** The work that an approval was asked for. Any other stays out. A landing without this is the person's own. */
  allowed?: Candidate[];
  unchecked?: boolean;
  signal: AbortSignal;
  /** Reads like "checking Add a discount". */
  progress(activity: string): void;
}

interface Landing extends Order {
  journal: Journal;
  target: Checkout;
  checked: boolean;
  /** Why each session that is not even tried stays out. */
  refused: Map<string, string>;
}

const STILL_WORKING = 'it is still working.';

/** The work that can be tried, and the files that it is tried on. */
async function gather(
  { store, worktrees }: LandingDeps,
  landing: Landing,
): Promise<{ start: string; candidates: Candidate[] }> {
  const { journal, target, allowed, refused } = landing;
  const start = await snapshot(target, { since: worktrees.all().find(({ path }) => path === target.root)?.base });

  async function admit(id: string): Promise<Candidate | string> {
    const candidate = isWorking(store, id) ? STILL_WORKING : await candidateOf(worktrees, store.get(id));
    if (typeof candidate === 'string') return candidate;
    const isSame = ({ session, base, tree }: Candidate): boolean =>
      session.id === id && base === candidate.base && tree === candidate.tree;
    if (allowed && !allowed.some(isSame)) return 'its files changed after the landing was allowed. Land it again.';
    const blocked = await inTheWayOf(target, start, candidate).catch(reasonOf);
    if (blocked && journal.sessionIds.length === 1) throw new Fault(`No file was changed: ${blocked}`);
    return blocked ?? candidate;
  }

  const candidates: Candidate[] = [];
  for (const id of journal.sessionIds) {
    landing.signal.throwIfAborted();
    const candidate = refused.get(id) ?? (await admit(id));
    if (typeof candidate === 'string') refused.set(id, candidate);
    else candidates.push(candidate);
  }
  return { start, candidates };
}

/** Tries the merges away from the person's files. */
async function tryOut(deps: LandingDeps, landing: Landing, start: string, candidates: Candidate[]): Promise<Trial> {
  const {
    journal,
    target,
    signal,
    progress,
    sessions: [first],
  } = landing;
  if (!landing.checked) return tryInOrder(target, start, candidates);
  const session = deps.store.get(first.parentId ?? first.id);
  const judge = scratchJudge(deps, { id: journal.id, session, folder: journal.folder, signal, progress });
  return retryTogether(target, await tryInOrder(target, start, candidates, judge), candidates, judge);
}

/** What is to be written, and the files as they will be. Checks take time, and the person may have gone on working. */
async function decide(
  { store }: LandingDeps,
  { journal, target, checked, refused }: Landing,
  start: string,
  candidates: Candidate[],
  trial: Trial,
): Promise<{ outcome: Decision; tree: string }> {
  const now = await snapshot(target, { since: start });
  const { tree, conflicts } = await mergeTrees(target, start, now, trial.tree);
  if (conflicts.length > 0) {
    throw new Fault(`Nothing landed: ${listOf(conflicts)} changed while the checks ran. Land again.`);
  }
  const editedSince = checked ? (await changesBetween(target, start, now)).map(({ path }) => path) : [];
  const entries = journal.sessionIds.map((sessionId): LandingEntry => {
    const result: LandingResult = trial.verdicts.get(sessionId) ?? {
      kind: 'skipped',
      why: refused.get(sessionId) ?? '',
    };
    const verdict = result.kind === 'landed' && editedSince.length > 0 ? { ...result, editedSince } : result;
    return { sessionId, title: store.get(sessionId).title, verdict };
  });
  const landed = candidates
    .filter(({ session: { id } }) => ['landed', 'empty'].includes(trial.verdicts.get(id)?.kind ?? ''))
    .map(({ session: { id }, tree: own, ignored }) => ({ sessionId: id, tree: own, ignored }));
  return { outcome: { changes: await changesBetween(target, now, tree), entries, landed }, tree };
}

/**
 * The hash of the parent's files, if they are just what the checks have passed on. A parent that lands work itself
 * goes on, and is checked when it answers.
 */
async function passedHash(
  { store, worktrees }: LandingDeps,
  { journal, target, checked, allowed }: Landing,
  passed: string,
): Promise<string | undefined> {
  if (!checked || allowed || !journal.parentId) return undefined;
  const { hash } = await fileState(worktrees, store.get(journal.parentId), target);
  return (await snapshot(target, { since: passed })) === passed ? hash : undefined;
}

async function landHeld(deps: LandingDeps, landing: Landing): Promise<LandingEntry[]> {
  const { store, history, worktrees, writer } = deps;
  const { journal, target, signal } = landing;
  await recoverLandings(deps);
  if (worktrees.parentFolder(landing.sessions[0]) !== journal.folder)
    throw new Fault('The parent’s worktree is gone. Land again.');
  landing.progress('merging');
  const { start, candidates } = await gather(deps, landing);
  const trial = await tryOut(deps, landing, start, candidates);

  const write = async (files: CheckoutFiles): ReturnType<typeof decide> => {
    const decided = await decide(deps, landing, start, candidates, trial);
    const { outcome } = decided;
    signal.throwIfAborted();
    landing.progress('writing the files');
    journals(store).put(journal.id, { ...journal, outcome });
    await files.apply(outcome.changes);
    const hash = outcome.changes.length > 0 ? await passedHash(deps, landing, trial.tree).catch(rethrowBug) : undefined;
    store.transact(() => {
      book(deps, journal, target, outcome);
      if (hash && journal.parentId)
        showPass(store, journal.parentId, { tree: hash, at: history.now() }, outcome.changes);
    });
    return decided;
  };
  const { outcome, tree } = await writer.hold(target, write, signal);
  await tidy(deps, journal, outcome);
  for (const entry of outcome.entries) if (isSentBack(entry)) await sendBack(deps, entry, tree);
  return outcome.entries;
}

/** While it lasts, the sessions cannot start a run, and no process lands anything else in the same files. */
export async function land(deps: LandingDeps, order: Order): Promise<LandingEntry[]> {
  const { store, config, checkouts, worktrees, writer } = deps;
  const [first] = order.sessions;
  const folder = worktrees.parentFolder(first);
  const target = await checkouts.repository(folder);
  const sessionIds = order.sessions
    .toSorted((a, b) => a.createdAt - b.createdAt || a.order - b.order)
    .map(({ id }) => id);
  const journal: Journal = { id: newId('landing'), owner: ownIdentity(), folder, parentId: first.parentId, sessionIds };
  const checked = !order.unchecked && config.settings(first.project).checks.length > 0;
  const landing: Landing = { ...order, journal, target, checked, refused: new Map() };
  store.transact(() => {
    const waits = journals(store)
      .list()
      .some((other) => other.folder === folder);
    journals(store).put(journal.id, journal);
    for (const id of sessionIds) {
      if (isWorking(store, id)) landing.refused.set(id, STILL_WORKING);
      else if (worktrees.of(id)) worktrees.show(id, { state: 'landing' });
    }
    order.progress(waits ? 'waiting for another landing' : 'merging');
  });
  const roots = [target.root, ...sessionIds.flatMap((id) => worktrees.of(id)?.path ?? [])];
  const held = (): Promise<LandingEntry[]> =>
    worktrees.locks.hold([...roots, ...sessionIds], () => landHeld(deps, landing), order.signal);
  try {
    return await writer.locks.hold(
      roots.map((root) => `landing:${root}`),
      held,
      order.signal,
    );
  } finally {
    await closeJournal(deps, journal);
  }
}
