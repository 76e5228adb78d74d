import { messageOf } from '#shared/errors.ts';
import type { LandingEntry } from '#shared/landing.ts';
import { identify, isAlive, type ProcessIdentity } from '../../base/process-identity.ts';
import type { KeyValueTable } from '../../store/store.ts';
import { applyChanges, takeBack } from '../../workspace/git/apply.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { askGit } from '../../workspace/git/git.ts';
import type { Change } from '../../workspace/git/trees.ts';
import type { Parts } from '../parts.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import { landingText } from './prompts.ts';

/** What a landing has decided. It is stored before the first file is written. */
export interface Outcome {
  changes: Change[];
  entries: LandingEntry[];
  /** The sessions whose work is in `changes`, with the files that each had. */
  landed: { sessionId: string; tree: string; ignored?: string[] }[];
}

/** A landing in progress. Up to its `outcome` it has touched nothing, so a crash leaves nothing to take back. */
export interface Journal {
  id: string;
  owner?: ProcessIdentity;
  folder: string;
  /** Roots have no parent, and land in the project. */
  parentId?: string;
  sessionIds: string[];
  outcome?: Outcome;
  /** The files are written, and the transcript says so. Only worktrees are left to remove. */
  booked?: boolean;
}

export function journals({ core }: Parts): KeyValueTable<Journal> {
  return core.store.shelf('landings');
}

/** Enters a landing whose files are all written into history and the transcript, in one transaction. */
export function book(parts: Parts, journal: Journal, target: Checkout, { changes, entries, landed }: Outcome): void {
  const { core, history, worktrees } = parts;
  core.store.transact(() => {
    for (const { sessionId, tree, ignored } of landed)
      worktrees.update(sessionId, { base: tree, created: ignored, reset: undefined, unresolved: undefined });
    const receiver = core.store.find(journal.parentId ?? landed[0]?.sessionId ?? '');
    if (receiver && changes.length > 0) history.record({ ...receiver, cwd: journal.folder }, target, changes);
    for (const id of journal.parentId ? [journal.parentId] : journal.sessionIds) {
      core.store.append(id, { type: 'card', card: { kind: 'landing', entries } });
    }
    journals(parts).put(journal.id, { ...journal, outcome: { changes: [], entries, landed }, booked: true });
  });
}

/** A subagent's commits may hold the person's uncommitted work. Once all that they led to has landed, its branch can go. */
async function giveUpCommits(worktrees: Worktrees, worktree: Worktree): Promise<void> {
  const checkout = await worktrees.checkout(worktree);
  const [commit, name] =
    (await askGit(checkout, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']))?.split('\n') ?? [];
  if (commit && name === `refs/heads/${worktree.branch}`) worktrees.update(worktree.id, { start: commit });
}

/** Removes the worktrees that have landed, except those that hold ignored work or have changed meanwhile. */
export async function tidy(
  { core, worktrees, history }: Parts,
  { parentId }: Journal,
  { landed }: Outcome,
): Promise<void> {
  for (const { sessionId, tree } of landed) {
    const worktree = worktrees.of(sessionId);
    if (!worktree) continue;
    try {
      await history.keep(parentId ?? sessionId);
      const emptied = !worktree.created && (await worktrees.files(worktree)) === tree;
      if (emptied && parentId) await giveUpCommits(worktrees, worktree);
      if (emptied) await worktrees.close(core.store.get(sessionId), 'landed');
      else await worktrees.setBase(worktree, tree);
    } catch (error) {
      const text = `The work has landed, but its worktree could not be removed: ${messageOf(error)}`;
      core.store.append(sessionId, { type: 'notice', level: 'warning', text });
    }
  }
}

/** Ends a landing, however it went. */
export async function closeJournal(parts: Parts, { id, sessionIds }: Journal): Promise<void> {
  const { store } = parts.core;
  store.transact(() => {
    for (const sessionId of sessionIds) {
      const worktree = store.find(sessionId)?.worktree;
      if (worktree?.state === 'landing')
        store.set(sessionId, { key: 'worktree', value: { ...worktree, state: 'open' } });
    }
    journals(parts).delete(id);
  });
  await parts.worktrees.locks.hold(id, () => parts.worktrees.remove(id));
}

async function resume(parts: Parts, journal: Journal): Promise<string> {
  const { outcome } = journal;
  if (!outcome) return 'A landing was cut short before it changed any file. All the work is still in its worktrees.';
  if (!journal.booked) {
    const target = await parts.checkouts.repository(journal.folder);
    try {
      await applyChanges(target, outcome.changes);
    } catch (error) {
      await takeBack(target, outcome.changes);
      return `A landing was cut short and has been rolled back. All the work is still in its worktrees. ${messageOf(error)}`;
    }
    book(parts, journal, target, outcome);
  }
  await tidy(parts, journal, outcome);
  return `A landing was cut short and has now been finished.\n${landingText(outcome.entries)}`;
}

/** Finishes the landings of dead processes, or rolls them back where the files have changed since. */
export async function recoverLandings(parts: Parts): Promise<void> {
  const { core } = parts;
  const orphans = (): Journal[] =>
    journals(parts)
      .list()
      .filter(({ owner }) => !owner || !isAlive(owner));
  if (orphans().length === 0) return;
  const claimed = core.store.transact(() => {
    const taken = orphans().map((journal) => ({ ...journal, owner: identify(process.pid) }));
    for (const journal of taken) journals(parts).put(journal.id, journal);
    return taken;
  });
  for (const journal of claimed) {
    const text = await resume(parts, journal).catch(
      (error: unknown) => `A landing was cut short and could not be finished or rolled back: ${messageOf(error)}`,
    );
    await closeJournal(parts, journal);
    const title = text.split(/[.:]/)[0] ?? text;
    for (const id of journal.parentId ? [journal.parentId] : journal.sessionIds) {
      if (!core.store.find(id)) continue;
      core.sessions.post(id, { from: 'engine', topic: 'landing', title, text, quiet: true });
      core.store.append(id, { type: 'notice', level: 'warning', text });
    }
  }
}
