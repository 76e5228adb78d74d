import { join } from 'node:path';
import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { type Access, defineTool, type Tool } from '../../calls/tool.ts';
import { describeChanges } from '../../workspace/git/diff.ts';
import { sessionChanges } from '../review/session-changes.ts';
import type { LandingDeps } from './journal.ts';
import { isSentBack, land } from './land.ts';
import { LAND_CHANGES, LAND_CHANGES_DESCRIPTION, landingText, SENT_BACK, unlandedBelowText } from './prompts.ts';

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
    : isolated.filter(({ status }) => status.kind === 'done');
  if (!first) throw new Fault(`No finished subagent has work to land. ${hint}`);
  return [first, ...rest];
}

/** Landing writes the parent's files, so it needs the same leave as editing them. */
async function writesOf(deps: LandingDeps, parent: Session, children: Session[]): Promise<Access[]> {
  const target = await deps.checkouts.repository(parent.cwd);
  const access: Access[] = [];
  for (const child of children.filter(({ id }) => deps.worktrees.of(id))) {
    // What cannot be read here cannot land either, and the landing says why.
    const changes = await sessionChanges(deps, child, target).catch(() => []);
    for (const diff of await describeChanges(target, changes)) {
      access.push({ kind: 'write', path: join(target.root, diff.path), diff });
    }
  }
  return access;
}

export function landChanges(deps: LandingDeps): Tool<Input> {
  // A child that finishes while the person is being asked was not part of the question.
  const asked = new WeakMap<Input, [Session, ...Session[]]>();
  return defineTool({
    name: LAND_CHANGES,
    description: LAND_CHANGES_DESCRIPTION,
    kind: 'other',
    input,
    label: () => 'Landing changes',
    access(args, { run }) {
      const children = chosenChildren(deps, run.session, args.sessionIDs);
      asked.set(args, children);
      return writesOf(deps, run.session, children);
    },
    async run(args, { run }) {
      const entries = await land(deps, {
        sessions: asked.get(args) ?? chosenChildren(deps, run.session, args.sessionIDs),
        signal: run.signal,
        progress: (activity) => run.show({ kind: 'working', phase: 'tool', activity }),
      });
      const waiting = deps.store
        .children(run.session.id)
        .filter(({ id }) => deps.worktrees.of(id) && !entries.some(({ sessionId }) => sessionId === id))
        .map(({ id, status }) => `${id} (${status.kind})`);
      const below = entries
        .flatMap(({ sessionId }) => deps.store.subtree(sessionId).filter(({ id }) => id !== sessionId))
        .filter(({ id }) => deps.worktrees.of(id));
      const notes = [
        entries.some(isSentBack) && SENT_BACK,
        waiting.length > 0 && `Not tried: ${listOf(waiting, 20)}.`,
        below.length > 0 && unlandedBelowText(below),
      ];
      return [landingText(entries), ...notes].filter(Boolean).join('\n');
    },
  });
}
