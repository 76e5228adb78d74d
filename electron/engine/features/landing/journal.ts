import { z } from 'zod';
import { messageOf, rethrowBug } from '#shared/errors.ts';
import { isLanded, type LandingResult } from '#shared/landing.ts';
import { ownIdentity, processIdentitySchema } from '../../base/process-identity.ts';
import type { Config } from '../../config/config.ts';
import { isBusy } from '../../sessions/guards.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { askGit } from '../../workspace/git/git.ts';
import { changeSchema } from '../../workspace/git/trees.ts';
import type { Writer } from '../../workspace/writer.ts';
import type { CheckQueue } from '../checks/check-queue.ts';
import { type History, partSchema } from '../undo/history.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import { forEach } from './candidates.ts';
import { LANDED, landingText } from './prompts.ts';

export interface LandingDeps {
  store: Store;
  config: Config;
  sessions: Sessions;
  checkouts: Checkouts;
  writer: Writer;
  history: History;
  worktrees: Worktrees;
  checkQueue: CheckQueue;
}

const names = z.array(z.string());
const ignored = names.optional();

const resultSchema: z.ZodType<LandingResult> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('landed'), files: names, checked: z.boolean(), ignored, editedSince: names.optional() }),
  z.object({ kind: z.literal('empty'), ignored }),
  z.object({ kind: z.literal('conflict'), files: names, rivals: names }),
  z.object({
    kind: z.literal('broke'),
    failure: z.object({
      command: z.string(),
      passed: z.boolean(),
      output: z.string(),
      log: z.string().optional(),
      environment: z.string().optional(),
    }),
    after: names,
    failedBefore: z.boolean(),
  }),
  z.object({ kind: z.literal('skipped'), why: z.string() }),
]);

const decisionSchema = z.object({
  changes: z.array(changeSchema),
  entries: z.array(z.object({ sessionId: z.string(), title: z.string(), verdict: resultSchema })),
  /** The sessions whose work is in `changes`, with the files that each had. */
  landed: z.array(z.object({ sessionId: z.string(), tree: z.string(), ignored })),
  /** Each session's own step of the merge, in order. */
  parts: z.array(partSchema).optional(),
});

const journalSchema = z.object({
  id: z.string(),
  owner: processIdentitySchema.optional(),
  folder: z.string(),
  /** Roots have no parent, and land in the project. */
  parentId: z.string().optional(),
  sessionIds: names,
  outcome: decisionSchema.optional(),
  /** The files are written, and the transcript says so. Only worktrees are left to remove. */
  booked: z.boolean().optional(),
});

/** What a landing has decided. It is stored before the first file is written. */
export type Decision = z.infer<typeof decisionSchema>;

/** A landing in progress. Up to its `outcome` it has touched nothing, so a crash leaves nothing to take back. */
export type Journal = z.infer<typeof journalSchema>;

export function journals(store: Store): KeyValueTable<Journal> {
  return store.table('landings', journalSchema);
}

/** Enters a landing whose files are all written into history and the transcript, in one transaction. */
export function book(
  deps: LandingDeps,
  journal: Journal,
  target: Checkout,
  { changes, entries, landed, parts }: Decision,
): void {
  const { store, sessions, history, worktrees } = deps;
  store.transact(() => {
    for (const { sessionId } of entries.filter(isLanded)) sessions.post(sessionId, LANDED);
    const receiver = store.find(journal.parentId ?? landed[0]?.sessionId ?? '');
    if (receiver && changes.length > 0)
      history.record({ ...receiver, cwd: journal.folder }, target, changes, { parts });
    for (const id of journal.parentId ? [journal.parentId] : journal.sessionIds) {
      store.append(id, { type: 'card', card: { kind: 'landing', entries } });
    }
    worktrees.markLanded(landed);
    journals(store).put(journal.id, { ...journal, outcome: { changes: [], entries, landed }, booked: true });
  });
}

/** A subagent's commits may hold the person's uncommitted work. Once all that they led to has landed, its branch can go. */
async function giveUpCommits(worktrees: Worktrees, worktree: Worktree): Promise<void> {
  const checkout = await worktrees.checkout(worktree);
  const [commit, name] =
    (await askGit(checkout, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']))?.split('\n') ?? [];
  if (commit && name === `refs/heads/${worktree.branch}`) worktrees.update(worktree.id, { start: commit });
}

/** Removes the worktrees that have landed, except those that are in use, hold work that cannot land, or have changed since. */
export async function tidy(
  { store, worktrees, history }: LandingDeps,
  { parentId }: Journal,
  { landed }: Decision,
): Promise<void> {
  await forEach(landed, async ({ sessionId, tree }) => {
    const worktree = worktrees.of(sessionId);
    if (!worktree) return;
    try {
      await history.keep(parentId ?? sessionId);
      const unchanged = (await worktrees.files(worktree, { whole: true })) === tree;
      const emptied = unchanged && (await worktrees.leftOut(worktree, tree)).length === 0 && !isBusy(store, sessionId);
      if (!emptied) worktrees.show(sessionId, { kept: unchanged || undefined });
      if (emptied && parentId) await giveUpCommits(worktrees, worktree);
      if (emptied) await worktrees.close(store.get(sessionId), 'landed');
      else await worktrees.setBase(worktree, tree);
    } catch (error) {
      rethrowBug(error);
      const text = `The work has landed, but its worktree could not be removed: ${messageOf(error)}`;
      store.append(sessionId, { type: 'notice', level: 'warning', text });
    }
  });
}

/** Ends a landing, however it went. */
export async function closeJournal(deps: LandingDeps, { id, sessionIds }: Journal): Promise<void> {
  const { store, worktrees } = deps;
  store.transact(() => {
    journals(store).delete(id);
    const waiting = new Set(
      journals(store)
        .list()
        .flatMap((other) => other.sessionIds),
    );
    for (const sessionId of sessionIds) {
      if (store.find(sessionId)?.worktree?.state === 'landing' && !waiting.has(sessionId))
        worktrees.show(sessionId, { state: 'open', progress: undefined });
    }
  });
  await worktrees.locks.hold(id, () => worktrees.remove(id));
}

async function resume(deps: LandingDeps, journal: Journal): Promise<string> {
  const { outcome } = journal;
  if (!outcome) return 'A landing was cut short before it changed any file. All the work is still in its worktrees.';
  if (!journal.booked) {
    const target = await deps.checkouts.repository(journal.folder);
    try {
      await deps.writer.apply(target, outcome.changes);
    } catch (error) {
      await deps.writer.takeBack(target, outcome.changes);
      return `A landing was cut short and has been rolled back. All the work is still in its worktrees. ${messageOf(error)}`;
    }
    book(deps, journal, target, outcome);
  }
  await tidy(deps, journal, outcome);
  return `A landing was cut short and has now been finished.\n${landingText(outcome.entries)}`;
}

/** Finishes the landings of dead processes, or rolls them back where the files have changed since. */
export async function recoverLandings(deps: LandingDeps): Promise<void> {
  const { store, sessions } = deps;
  const orphans = (): Journal[] =>
    journals(store)
      .list()
      .filter(({ owner }) => !owner || !store.trees.isAlive(owner));
  if (orphans().length === 0) return;
  const claimed = store.transact(() => {
    const taken = orphans().map((journal) => ({ ...journal, owner: ownIdentity() }));
    for (const journal of taken) journals(store).put(journal.id, journal);
    return taken;
  });
  for (const journal of claimed) {
    const text = await resume(deps, journal).catch(
      (error: unknown) => `A landing was cut short and could not be finished or rolled back: ${messageOf(error)}`,
    );
    await closeJournal(deps, journal);
    const title = text.split(/[.:]/)[0] ?? text;
    for (const id of journal.parentId ? [journal.parentId] : journal.sessionIds) {
      if (!store.find(id)) continue;
      sessions.post(id, { from: 'engine', topic: 'landing', title, text, quiet: true });
      store.append(id, { type: 'notice', level: 'warning', text });
    }
  }
}
