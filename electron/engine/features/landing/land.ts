import { Fault, rethrowBug } from '#shared/errors.ts';
import { describeLanding, type LandingEntry, type LandingResult, listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { isHalted } from '#shared/status.ts';
import { newId } from '../../base/ids.ts';
import { identify } from '../../base/process-identity.ts';
import { isBusy } from '../../sessions/guards.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { mergeTrees } from '../../workspace/git/merge.ts';
import { snapshot } from '../../workspace/git/snapshot.ts';
import { changesBetween } from '../../workspace/git/trees.ts';
import { outdateChecks } from '../checks/results.ts';
import { candidateOf } from './candidates.ts';
import { book, closeJournal, type Decision, type Journal, journals, type LandingDeps, tidy } from './journal.ts';
import { sendBackText } from './prompts.ts';
import { scratchJudge } from './scratch.ts';
import { type Candidate, retryTogether, tryInOrder } from './trial.ts';

export interface Order {
  /** Children of one parent, or roots of one project. */
  sessions: [Session, ...Session[]];
  unchecked?: boolean;
  signal: AbortSignal;
  progress?(activity: string): void;
}

/** Tries the merges away from the person's files, and returns what is to be written and the files as they will be. */
async function decide(
  deps: LandingDeps,
  order: Order,
  journal: Journal,
  target: Checkout,
  refused: Map<string, LandingResult>,
): Promise<Decision & { tree: string }> {
  const { store, config, worktrees } = deps;
  const [first] = order.sessions;
  const candidates: Candidate[] = [];
  for (const id of journal.sessionIds.filter((one) => !refused.has(one))) {
    const candidate = await candidateOf(worktrees, store.get(id));
    if (typeof candidate === 'string') refused.set(id, { kind: 'skipped', why: candidate });
    else candidates.push(candidate);
  }
  const start = await snapshot(target, { since: worktrees.all().find(({ path }) => path === target.root)?.base });
  const checked = !order.unchecked && config.settings(first.project).checks.length > 0;
  const session = store.get(first.parentId ?? first.id);
  const bench = {
    id: journal.id,
    session,
    folder: journal.folder,
    signal: order.signal,
    progress: order.progress ?? (() => {}),
  };
  const judge = checked ? scratchJudge(deps, bench) : undefined;
  const inOrder = await tryInOrder(target, start, candidates, judge);
  const trial = judge ? await retryTogether(target, inOrder, candidates, judge) : inOrder;

  // Checks take time, and the person may have gone on working.
  const now = await snapshot(target, { since: start });
  const { tree, conflicts } = await mergeTrees(target, start, now, trial.tree);
  if (conflicts.length > 0) {
    throw new Fault(`Nothing landed: ${listOf(conflicts)} changed while the checks ran. Land again.`);
  }
  const verdicts = new Map([...refused, ...trial.verdicts]);
  const editedSince = checked ? (await changesBetween(target, start, now)).map(({ path }) => path) : [];
  for (const [id, verdict] of verdicts) {
    if (verdict.kind === 'landed' && editedSince.length > 0) verdicts.set(id, { ...verdict, editedSince });
  }
  const entries = journal.sessionIds.flatMap((sessionId) => {
    const verdict = verdicts.get(sessionId);
    return verdict ? [{ sessionId, title: store.get(sessionId).title, verdict }] : [];
  });
  const landed = candidates
    .filter(({ session: { id } }) => ['landed', 'empty'].includes(verdicts.get(id)?.kind ?? ''))
    .map(({ session: { id }, tree: own, ignored }) => ({ sessionId: id, tree: own, ignored }));
  return { changes: await changesBetween(target, now, tree), entries, landed, tree };
}

/** Merges `tree` into the author's worktree, since it cannot fix a clash with work that it cannot see. */
async function bringUpToDate(
  { worktrees, writer }: LandingDeps,
  sessionId: string,
  tree: string,
): Promise<string[] | undefined> {
  const worktree = worktrees.of(sessionId);
  if (!worktree) return undefined;
  const checkout = await worktrees.checkout(worktree);
  const { base, tree: own } = await worktrees.work(worktree);
  const merged = await mergeTrees(checkout, base, own, tree);
  worktrees.update(sessionId, { unresolved: merged.conflicts });
  const changes = await changesBetween(checkout, own, merged.tree);
  // What the checks left behind is in neither tree, and gives way.
  const incoming = new Set(changes.flatMap(({ path, before }) => (before ? [] : [path])));
  const output = (worktree.output ?? []).filter(([path]) => incoming.has(path));
  await writer.takeBack(
    checkout,
    output.map(([path, after]) => ({ path, before: null, after })),
  );
  await writer.apply(checkout, changes);
  await worktrees.setBase(worktree, tree);
  return merged.conflicts;
}

async function sendBack(deps: LandingDeps, { sessionId, verdict }: LandingEntry, tree: string): Promise<void> {
  const { store, sessions } = deps;
  const marked = await bringUpToDate(deps, sessionId, tree).catch(rethrowBug);
  const { cwd, status } = store.get(sessionId);
  if (marked) outdateChecks(store, cwd);
  const [title, text] = [describeLanding(verdict), sendBackText(verdict, marked)];
  sessions.post(sessionId, { from: 'engine', topic: 'landing', title, text, quiet: isHalted(status) });
}

async function landHeld(deps: LandingDeps, order: Order, folder: string, target: Checkout): Promise<LandingEntry[]> {
  const { store, worktrees } = deps;
  const sessions = order.sessions.toSorted((a, b) => a.createdAt - b.createdAt || a.order - b.order);
  const sessionIds = sessions.map(({ id }) => id);
  const { parentId } = order.sessions[0];
  const journal: Journal = { id: newId('landing'), owner: identify(process.pid), folder, parentId, sessionIds };
  const refused = new Map<string, LandingResult>();
  store.transact(() => {
    journals(store).put(journal.id, journal);
    for (const id of sessionIds) {
      const { worktree } = store.get(id);
      if (isBusy(store, id)) refused.set(id, { kind: 'skipped', why: 'it is still working.' });
      else if (worktree && worktrees.of(id))
        store.set(id, { key: 'worktree', value: { ...worktree, state: 'landing' } });
    }
  });
  try {
    const { tree, ...outcome } = await decide(deps, order, journal, target, refused);
    order.signal.throwIfAborted();
    journals(store).put(journal.id, { ...journal, outcome });
    await deps.writer.apply(target, outcome.changes);
    book(deps, journal, target, outcome);
    await tidy(deps, journal, outcome);
    for (const entry of outcome.entries) if (isSentBack(entry)) await sendBack(deps, entry, tree);
    return outcome.entries;
  } finally {
    await closeJournal(deps, journal);
  }
}

export function isSentBack({ verdict }: LandingEntry): boolean {
  return verdict.kind === 'conflict' || verdict.kind === 'broke';
}

/** While it lasts, the sessions cannot start a run, and nothing else lands in the same files. */
export async function land(deps: LandingDeps, order: Order): Promise<LandingEntry[]> {
  const { checkouts, worktrees } = deps;
  const folder = worktrees.parentFolder(order.sessions[0]);
  const target = await checkouts.repository(folder);
  const keys = [target.root, ...order.sessions.flatMap(({ id }) => [id, worktrees.of(id)?.path ?? id])];
  const held = async (): Promise<LandingEntry[]> => {
    if (worktrees.parentFolder(order.sessions[0]) !== folder)
      throw new Fault('The parent’s worktree is gone. Land again.');
    return landHeld(deps, order, folder, target);
  };
  return worktrees.locks.hold(keys, held, order.signal);
}
