import { join } from 'node:path';
import { z } from 'zod';
import { Fault, messageOf } from '#shared/errors.ts';
import { hasUnlandedWork, isLanded, type LandingEntry, listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { Locks } from '../../base/locks.ts';
import { type Access, defineTool, type Tool } from '../../calls/tool.ts';
import { describeChanges } from '../../workspace/git/diff.ts';
import { type Candidate, candidateOf, forEach } from './candidates.ts';
import type { LandingDeps } from './journal.ts';
import { land, type Order, refusalOf } from './land.ts';
import {
  HELD,
  LAND_CHANGES,
  LAND_CHANGES_DESCRIPTION,
  landingText,
  NOT_SENT_BACK,
  SENT_BACK,
  unlandedBelowText,
} from './prompts.ts';
import { isSentBack } from './send-back.ts';

const input = z.object({
  sessionIDs: z.array(z.string()).nullish().describe('The subagents to land. Default: all that have finished.'),
});
type Input = z.infer<typeof input>;

function chosenChildren(
  { store, worktrees }: LandingDeps,
  parent: Session,
  ids: Input['sessionIDs'],
): [Session, ...Session[]] {
  const children = store.children(parent.id);
  const isolated = children.filter(({ id }) => worktrees.of(id));
  const known = listOf(
    isolated.map(({ id, status }) => `${id} (${status.kind})`),
    20,
  );
  const hint = isolated.length > 0 ? `Those with a worktree: ${known}.` : 'None of your subagents has a worktree.';
  const strangers = (ids ?? []).filter((id) => !children.some((child) => child.id === id));
  if (strangers.length > 0) throw new Fault(`Not a subagent of yours: ${strangers.join(', ')}. ${hint}`);
  const [first, ...rest] = ids?.length
    ? children.filter(({ id }) => ids.includes(id))
    : isolated.filter(
        (child) => child.status.kind === 'done' && hasUnlandedWork(child) && child.task?.state !== 'skipped',
      );
  if (!first) throw new Fault(`No finished subagent has work to land. ${hint}`);
  return [first, ...rest];
}

/** What the person is asked about. Neither a child that finishes meanwhile nor a file written meanwhile is part of it. */
interface Question {
  children: [Session, ...Session[]];
  work: Candidate[];
  at: number;
}

/** Resolves once the work is in the files, so that the lead can think while the worktrees are removed. */
function landEagerly(deps: LandingDeps, underWay: Locks, parentId: string, order: Order): Promise<LandingEntry[]> {
  return new Promise((resolve, reject) => {
    let decided = false;
    const onDecided = (entries: LandingEntry[]): void => {
      decided = true;
      resolve(entries);
    };
    const fail = (error: unknown): void => {
      const text = `The landing could not tidy up: ${messageOf(error)}`;
      if (decided) deps.store.append(parentId, { type: 'notice', level: 'warning', text });
      else reject(error);
    };
    void underWay.hold(parentId, () => land(deps, { ...order, onDecided }).catch(fail));
  });
}

/** `underWay` is held by a lead's id until its landing has tidied up. */
export function landChanges(deps: LandingDeps, underWay: Locks): Tool<Input> {
  const { store, checkouts, worktrees } = deps;
  const questions = new WeakMap<Access[], Question>();
  return defineTool({
    name: LAND_CHANGES,
    description: LAND_CHANGES_DESCRIPTION,
    kind: 'other',
    input,
    label: () => 'Landing changes',
    // Landing writes the parent's files, so it needs the same permission as editing them.
    async access({ sessionIDs }, { run }) {
      await underWay.hold(run.session.id, async () => {});
      const at = Date.now();
      const children = chosenChildren(deps, run.session, sessionIDs);
      const target = await checkouts.repository(run.session.cwd);
      const found = await forEach(
        children,
        async (child) => refusalOf(store, child.id, 'agent') ?? candidateOf(worktrees, child),
      );
      // The landing says why the others stay out.
      const work = found.filter((candidate) => typeof candidate !== 'string');
      const diffs = await describeChanges(
        target,
        work.flatMap(({ changes }) => changes),
      );
      const access = diffs.map((diff): Access => ({ kind: 'write', path: join(target.root, diff.path), diff }));
      questions.set(access, { children, work, at });
      return access;
    },
    async run(_input, { run }, allowed) {
      const question = questions.get(allowed);
      if (!question) throw new Error('A landing was run with access that it had not asked for.');
      const entries = await landEagerly(deps, underWay, run.session.id, {
        sessions: question.children,
        allowed: question.work,
        justLooked: (store.log.last(run.session.id, ['request'])?.at ?? 0) < question.at,
        signal: run.signal,
        progress: (activity) => run.show({ kind: 'working', phase: 'tool', activity: `Landing: ${activity}` }),
      });
      const waiting = store
        .children(run.session.id)
        .filter((child) => hasUnlandedWork(child) && !entries.some(({ sessionId }) => sessionId === child.id))
        .map(({ id, status }) => `${id} (${status.kind})`);
      const below = entries
        .flatMap(({ sessionId }) => store.subtree(sessionId).filter(({ id }) => id !== sessionId))
        .filter(hasUnlandedWork);
      const notes = [
        entries.some(isSentBack) && SENT_BACK,
        entries.some((entry) => entry.verdict.kind === 'broke' && !isSentBack(entry)) && NOT_SENT_BACK,
        store.get(run.session.treeId).holdLandings && HELD,
        waiting.length > 0 && `Not tried: ${listOf(waiting, 20)}.`,
        below.length > 0 && unlandedBelowText(below),
      ];
      const output = [landingText(entries), ...notes].filter(Boolean).join('\n');
      return { outcome: entries.some(isLanded) ? 'ok' : 'error', output };
    },
  });
}
