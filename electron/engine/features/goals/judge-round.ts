import type { Goal } from '#shared/landing.ts';
import type { Run } from '../../sessions/run.ts';
import { describeChanges } from '../../workspace/git/diff.ts';
import { failureOf } from '../checks/check-queue.ts';
import { checkNotes } from '../checks/prompts.ts';
import { treeHash } from '../checks/tree-hash.ts';
import type { Parts } from '../parts.ts';
import { sessionChanges } from '../review/session-changes.ts';
import { judgeEvidence, judgeQuestion } from './prompts.ts';
import type { Finding } from './rounds.ts';

/** Runs the goal's check, or asks a model where it has none. */
export async function judgeRound(parts: Parts, run: Run, goal: Goal, answer: string): Promise<Finding> {
  const { session } = run;
  const { check } = goal;
  const checkout = await parts.checkouts.of(session);
  const hash = (): Promise<string> => treeHash(parts, session, checkout);
  if (check) {
    run.show({ kind: 'working', phase: 'tool', activity: `Checking the goal: ${check}` });
    return parts.checkQueue.inTurn(session, run.signal, async (runAll) => {
      const treeBefore = await hash();
      const failure = failureOf(await runAll([check]));
      return { met: !failure, evidence: failure?.output ?? '', treeBefore, treeAfter: await hash() };
    });
  }
  run.show({ kind: 'working', phase: 'model', activity: 'Judging the goal' });
  const tree = await hash();
  // Without git there is no diff to show, and the judge makes do with the answer.
  const files = await sessionChanges(parts, session, checkout)
    .then((changes) => describeChanges(checkout, changes))
    .catch(() => []);
  const diff = files.map(({ path, change, patch }) => `${path} (${change})\n${patch}`).join('\n');
  const evidence = judgeEvidence({ answer, diff, checks: session.checks ? checkNotes(session.checks) : [] });
  const ask = { model: run.settings.goal.judge, question: judgeQuestion(goal), evidence };
  const { yes, why } = await parts.core.models.judge(run, ask);
  return { met: yes, evidence: why, treeBefore: tree, treeAfter: tree };
}
