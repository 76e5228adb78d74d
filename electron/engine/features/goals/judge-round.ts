import { rethrowBug } from '#shared/errors.ts';
import type { Goal } from '#shared/landing.ts';
import type { Models } from '../../sessions/model/models.ts';
import type { Run } from '../../sessions/run.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import { describeChanges } from '../../workspace/git/diff.ts';
import type { CheckQueue } from '../checks/check-queue.ts';
import { failureOf } from '../checks/check-queue.ts';
import { fileState } from '../checks/file-state.ts';
import { checkNotes } from '../checks/prompts.ts';
import { sessionChanges } from '../review/session-changes.ts';
import type { History } from '../undo/history.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import { judgeEvidence, judgeQuestion } from './prompts.ts';
import type { Finding } from './rounds.ts';

export interface GoalDeps {
  store: Store;
  models: Models;
  sessions: Sessions;
  checkouts: Checkouts;
  history: History;
  worktrees: Worktrees;
  checkQueue: CheckQueue;
}

/** Runs the goal's check, or asks a model where it has none. */
export async function judgeRound(deps: GoalDeps, run: Run, goal: Goal, answer: string): Promise<Finding> {
  const { session } = run;
  const { check } = goal;
  const checkout = await deps.checkouts.of(session);
  const hash = async (): Promise<string> => (await fileState(deps.worktrees, session, checkout)).hash;
  if (check) {
    run.show({ kind: 'working', phase: 'tool', activity: `Checking the goal: ${check}` });
    return deps.checkQueue.inTurn(session, run.signal, async (runAll) => {
      const treeBefore = await hash();
      const failure = failureOf(await runAll([check]));
      return { met: !failure, evidence: failure?.output ?? '', treeBefore, treeAfter: await hash() };
    });
  }
  run.show({ kind: 'working', phase: 'model', activity: 'Judging the goal' });
  const tree = await hash();
  // Without git there is no diff to show, and the judge makes do with the answer.
  const files = await sessionChanges(deps, session, checkout)
    .then((changes) => describeChanges(checkout, changes))
    .catch(rethrowBug);
  const diff = (files ?? []).map(({ path, change, patch }) => `${path} (${change})\n${patch}`).join('\n');
  const evidence = judgeEvidence({ answer, diff, checks: session.checks ? checkNotes(session.checks) : [] });
  const ask = { model: run.settings.goal.judge, question: judgeQuestion(goal), evidence };
  const { yes, why } = await deps.models.judge(run, ask);
  return { met: yes, evidence: why, treeBefore: tree, treeAfter: tree };
}
