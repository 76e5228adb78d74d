import { join } from 'node:path';
import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { hasUnlandedWork, isLanded, listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { type Access, defineTool, type Tool } from '../../calls/tool.ts';
import { describeChanges } from '../../workspace/git/diff.ts';
import { type Candidate, candidateOf } from './candidates.ts';
import type { LandingDeps } from './journal.ts';
import { land } from './land.ts';
import { LAND_CHANGES, LAND_CHANGES_DESCRIPTION, landingText, SENT_BACK, unlandedBelowText } from './prompts.ts';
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
    : isolated.filter((child) => child.status.kind === 'done' && hasUnlandedWork(child));
  if (!first) throw new Fault(`No finished subagent has work to land. ${hint}`);
  return [first, ...rest];
}

/** What the person is asked about. Neither a child that finishes meanwhile nor a file written meanwhile is part of it. */
interface Question {
  children: [Session, ...Session[]];
  work: Candidate[];
}

export function landChanges(deps: LandingDeps): Tool<Input> {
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
      const children = chosenChildren(deps, run.session, sessionIDs);
      const target = await checkouts.repository(run.session.cwd);
      const [access, work]: [Access[], Candidate[]] = [[], []];
      for (const child of children) {
        const candidate = await candidateOf(worktrees, child);
        // The landing says why it stays out.
        if (typeof candidate === 'string') continue;
        work.push(candidate);
        for (const diff of await describeChanges(target, candidate.changes))
          access.push({ kind: 'write', path: join(target.root, diff.path), diff });
      }
      questions.set(access, { children, work });
      return access;
    },
    async run(_input, { run }, allowed) {
      const question = questions.get(allowed);
      if (!question) throw new Error('A landing was run with access that it had not asked for.');
      const entries = await land(deps, {
        sessions: question.children,
        allowed: question.work,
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
        waiting.length > 0 && `Not tried: ${listOf(waiting, 20)}.`,
        below.length > 0 && unlandedBelowText(below),
      ];
      const output = [landingText(entries), ...notes].filter(Boolean).join('\n');
      return { outcome: entries.some(isLanded) ? 'ok' : 'error', output };
    },
  });
}
