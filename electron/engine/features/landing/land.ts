import { Fault, rethrowBug } from '#shared/errors.ts';
import { type ChecksFact, type LandingEntry, type LandingResult, listOf } from '#shared/landing.ts';
import { whyHeld } from '#shared/review.ts';
import type { Session } from '#shared/session.ts';
import { newId } from '../../base/ids.ts';
import { ownIdentity } from '../../base/process-identity.ts';
import { isWorking } from '../../sessions/guards.ts';
import type { Store } from '../../store/store.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { mergeTrees } from '../../workspace/git/merge.ts';
import { snapshot } from '../../workspace/git/snapshot.ts';
import { type Change, changesBetween } from '../../workspace/git/trees.ts';
import type { CheckoutFiles } from '../../workspace/writer.ts';
import { fileState } from '../checks/file-state.ts';
import { showPass } from '../checks/results.ts';
import { scratchChecks } from '../checks/scratch-checks.ts';
import { touchedTests } from '../checks/touched-tests.ts';
import { type Candidate, candidateOf, forEach, inTheWayOf, reasonOf } from './candidates.ts';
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
import { isSentBack, sendBack } from './send-back.ts';
import { type Judge, type Trial, tryOut } from './trial.ts';

export interface Order {
  /** Children of one parent, or roots of one project. */
  sessions: [Session, ...Session[]];
  /** The work that an approval was asked for. Any other stays out. A landing without this is the person's own. */
  allowed?: Candidate[];
  /** Nobody was asked, so `allowed` is as good as new. */
  justLooked?: boolean;
  unchecked?: boolean;
  /** Sessions that are given the evidence of a failure, but are not woken for it. */
  lastTry?: string[];
  signal: AbortSignal;
  /** Reads like "checking Add a discount". */
  progress(activity: string): void;
  /** The files are written and the authors are told. All that is left is to remove worktrees. */
  onDecided?(entries: LandingEntry[]): void;
}

interface Landing extends Order {
  journal: Journal;
  target: Checkout;
  checked: boolean;
  /** Why each session that is not even tried stays out. */
  refused: Map<string, string>;
}

const STILL_WORKING = 'it is still working.';

/** Why the session's work stays out whatever it is. */
export function refusalOf(store: Store, id: string, lander: 'agent' | 'person'): string | undefined {
  const session = store.get(id);
  return isWorking(store, id) ? STILL_WORKING : whyHeld(session, store.get(session.treeId), lander);
}

/** The work that can be tried, and the files that it is tried on. */
async function gather(
  { store, worktrees }: LandingDeps,
  landing: Landing,
): Promise<{ start: string; candidates: Candidate[] }> {
  const { journal, target, allowed, refused } = landing;
  const start = await snapshot(target, { since: worktrees.all().find(({ path }) => path === target.root)?.base });

  /** What a worktree gains from here on does not land, and keeps the worktree. */
  async function workOf(session: Session): Promise<Candidate | string> {
    const shown = allowed?.find((candidate) => candidate.session.id === session.id);
    const untouched =
      shown?.session.statusSince === session.statusSince && shown.base === worktrees.of(session.id)?.base;
    if (landing.justLooked && untouched) return shown;
    const candidate = await candidateOf(worktrees, session);
    if (typeof candidate === 'string' || !allowed) return candidate;
    const isSame = shown?.base === candidate.base && shown.tree === candidate.tree;
    return isSame ? candidate : 'its files changed after the landing was allowed. Land it again.';
  }

  async function admit(id: string): Promise<Candidate | string> {
    const candidate = refusalOf(store, id, allowed ? 'agent' : 'person') ?? (await workOf(store.get(id)));
    if (typeof candidate === 'string') return candidate;
    const blocked = await inTheWayOf(target, start, candidate).catch(reasonOf);
    if (blocked && journal.sessionIds.length === 1) throw new Fault(`No file was changed: ${blocked}`);
    return blocked ?? candidate;
  }

  const admitted = await forEach(journal.sessionIds, async (id) => {
    landing.signal.throwIfAborted();
    const candidate = refused.get(id) ?? (await admit(id));
    if (typeof candidate !== 'string') return [candidate];
    refused.set(id, candidate);
    return [];
  });
  return { start, candidates: admitted.flat() };
}

/** Checks merges away from the person's files. */
function judgeOf(deps: LandingDeps, { journal, sessions, signal, progress }: Landing): Judge {
  const { id, folder, parentId } = journal;
  const session = deps.checkQueue.strictestOf(parentId ? [deps.store.get(parentId), ...sessions] : sessions);
  const commands = deps.config.settings(session.project).checks;
  return {
    checks: scratchChecks(deps, { id, session, folder, commands, signal }),
    announce: (what) => progress(`checking ${what}`),
  };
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
  const parts = trial.steps.map(({ candidate, changes }) => ({ sessionId: candidate.session.id, changes }));
  return { outcome: { changes: await changesBetween(target, now, tree), entries, landed, parts }, tree };
}

/**
 * The parent's result, if its files are just what the checks have passed on. A parent that lands work itself goes on,
 * and gets its result when it answers.
 */
async function parentsPass(
  { store, config, worktrees }: LandingDeps,
  { journal, target, checked, allowed }: Landing,
  passed: string,
  changes: Change[],
): Promise<Pick<ChecksFact, 'tree' | 'tests'> | undefined> {
  if (!checked || allowed || !journal.parentId || changes.length === 0) return undefined;
  const parent = store.get(journal.parentId);
  const { hash } = await fileState(worktrees, parent, target);
  if ((await snapshot(target, { since: passed })) !== passed) return undefined;
  return { tree: hash, tests: await touchedTests(target, changes, config.settings(parent.project).checks) };
}

async function landHeld(deps: LandingDeps, landing: Landing): Promise<Decision> {
  const { store, history, worktrees, writer } = deps;
  const { journal, target, signal } = landing;
  await recoverLandings(deps);
  if (worktrees.parentFolder(landing.sessions[0]) !== journal.folder)
    throw new Fault('The parent’s worktree is gone. Land again.');
  landing.progress('merging');
  const { start, candidates } = await gather(deps, landing);
  const trial = await tryOut(target, start, candidates, landing.checked ? judgeOf(deps, landing) : undefined);

  const write = async (files: CheckoutFiles): ReturnType<typeof decide> => {
    const decided = await decide(deps, landing, start, candidates, trial);
    const { outcome } = decided;
    signal.throwIfAborted();
    for (const { sessionId } of outcome.landed) {
      const session = store.get(sessionId);
      const why = whyHeld(session, store.get(session.treeId), landing.allowed ? 'agent' : 'person');
      if (why) throw new Fault(`Nothing landed, because of "${session.title}": ${why}`);
    }
    landing.progress('writing the files');
    journals(store).put(journal.id, { ...journal, outcome });
    await files.apply(outcome.changes);
    const pass = await parentsPass(deps, landing, trial.tree, outcome.changes).catch(rethrowBug);
    store.transact(() => {
      book(deps, journal, target, outcome);
      if (pass && journal.parentId) showPass(store, journal.parentId, { ...pass, at: history.now() });
    });
    return decided;
  };
  const { outcome, tree } = await writer.hold(target, write, signal);
  for (const entry of outcome.entries.filter(isSentBack)) {
    const undecided = candidates.find(({ session }) => session.id === entry.sessionId)?.undecided ?? [];
    await sendBack(deps, entry, tree, { undecided, quiet: landing.lastTry?.includes(entry.sessionId) });
  }
  landing.onDecided?.(outcome.entries);
  return outcome;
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
  // A worktree's lock is always taken before that of the files above it, so two landings cannot wait for each other.
  const holding = <Value>(roots: string[], ids: string[], work: () => Promise<Value>): Promise<Value> =>
    writer.locks.hold(
      roots.map((root) => `landing:${root}`),
      () => worktrees.locks.hold([...roots, ...ids], work, order.signal),
      order.signal,
    );
  const paths = sessionIds.flatMap((id) => worktrees.of(id)?.path ?? []);
  try {
    return await holding(paths, sessionIds, async () => {
      const outcome = await holding([target.root], [], () => landHeld(deps, landing));
      await tidy(deps, journal, outcome);
      return outcome.entries;
    });
  } finally {
    await closeJournal(deps, journal);
  }
}
