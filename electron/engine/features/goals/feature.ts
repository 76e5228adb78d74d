import { Fault } from '#shared/errors.ts';
import { type Goal, hasUnlandedWork } from '#shared/landing.ts';
import { plural } from '#shared/plural.ts';
import type { Secrets } from '../../base/secrets.ts';
import { ownSession } from '../../sessions/guards.ts';
import type { Ending, Run } from '../../sessions/run.ts';
import type { ServingFeature } from '../feature.ts';
import { type GoalDeps, judgeRound } from './judge-round.ts';
import { goalPrompt, notMetText, resumeText } from './prompts.ts';
import { afterRound } from './rounds.ts';

/** Until a goal is met, paused or cleared, no answer counts as done without being judged. */
function stands(goal: Goal | undefined): goal is Goal {
  return goal?.state === 'open' || goal?.state === 'unmet';
}

/** Keeps a session going until its goal is met. All of a goal's state is one fact, so it survives a restart. */
export function goalsFeature(deps: GoalDeps & { secrets: Secrets }): ServingFeature<'goal'> {
  const { secrets, store, sessions } = deps;
  const show = (sessionId: string, goal: Goal | undefined): void => store.set(sessionId, { key: 'goal', value: goal });

  function goalOf(sessionId: string): Goal {
    const { goal } = ownSession(store, sessionId);
    if (!goal) throw new Fault('This session has no goal. Set one with /goal.', 'usage');
    return goal;
  }

  function giveAccount(sessionId: string, { text, check, state }: Goal, account: string): void {
    store.append(sessionId, {
      type: 'card',
      card: { kind: 'goal', text, met: state === 'met', checked: Boolean(check), account },
    });
  }

  /** A goal waits for the children, and for reports that the session has yet to read. */
  function isDue(run: Run): boolean {
    const { id, goal } = run.session;
    return stands(goal) && !run.hasMail() && sessions.activeChildren(id).length === 0;
  }

  async function judge(run: Run, ending: Ending): Promise<Ending | undefined> {
    const { id, goal: judged } = run.session;
    if (!judged || ending.kind !== 'done' || !isDue(run)) return undefined;
    const finding = await judgeRound(deps, run, judged, ending.text);
    // Meanwhile the person may have paused, cleared or replaced the goal, or written again.
    const { goal: current } = run.session;
    if (!isDue(run) || current?.text !== judged.text || current.check !== judged.check) return undefined;
    const goal = afterRound(current, finding, run.settings.goal.rounds);
    store.transact(() => {
      show(id, goal);
      if (goal.account) return giveAccount(id, goal, goal.account);
      const unlanded = store.children(id).flatMap((child) => (hasUnlandedWork(child) ? [child.id] : []));
      const text = notMetText(goal, finding.evidence, unlanded);
      sessions.post(id, { from: 'engine', topic: 'goal', title: `Goal not met in round ${goal.round}`, text });
    });
    return goal.state === 'unmet' ? { kind: 'failed', text: ending.text, cause: goal.account ?? '' } : undefined;
  }

  // The goal stays open, so that raising the budget carries on with it.
  store.onEvent((event) => {
    if (event.type !== 'set' || event.fact.key !== 'pause' || event.fact.value?.reason !== 'budget') return;
    for (const { id, goal } of store.subtree(event.treeId)) {
      if (goal?.state !== 'open') continue;
      giveAccount(id, goal, `Goal not met after ${plural(goal.round, 'round')}: the budget is spent.`);
    }
  });

  return {
    handlers: {
      'goal.set': ({ sessionId, text, check }) => {
        const { project } = ownSession(store, sessionId);
        secrets.learn(project);
        // Without the key the command would be another one, and with it the model would read the key.
        if (check && secrets.redact(check) !== check)
          throw new Fault('The check holds one of your keys. Have a script read it from a file instead.', 'usage');
        show(sessionId, { text: secrets.redact(text), check, state: 'open', round: 0 });
      },
      'goal.pause': ({ sessionId }) => {
        const goal = goalOf(sessionId);
        if (goal.state !== 'open') throw new Fault(`The goal is ${goal.state}, so it cannot be paused.`, 'usage');
        show(sessionId, { ...goal, state: 'paused' });
      },
      'goal.resume': ({ sessionId }) => {
        const { text, check, state, round } = goalOf(sessionId);
        if (state === 'met') throw new Fault('The goal has been met. Set a new one with /goal.', 'usage');
        const goal: Goal = { text, check, state: 'open', round: state === 'unmet' ? 0 : round };
        show(sessionId, goal);
        const { status, treeId } = store.get(sessionId);
        if (status.kind === 'interrupted') sessions.resume(treeId);
        if (sessions.runOf(sessionId) || sessions.activeChildren(sessionId).length > 0) return;
        sessions.post(sessionId, { from: 'person', text: 'Resume the goal.', expanded: resumeText(goal) });
      },
      'goal.clear': ({ sessionId }) => show(ownSession(store, sessionId).id, undefined),
    },
    prompt: ({ goal }) => (stands(goal) ? goalPrompt(goal) : undefined),
    // A retry is no new task, so it has all the rounds again. The answer to a new message has one.
    beforeRun: ({ session: { id, goal } }) => {
      if (goal?.state === 'unmet' && !store.inbox.holdsInstruction(id))
        show(id, { text: goal.text, check: goal.check, state: 'open', round: 0 });
    },
    onIdle: judge,
    // An open goal would ask for more.
    onWrapUp: ({ id, goal }) => void (goal?.state === 'open' && show(id, { ...goal, state: 'paused' })),
    reportNotes: ({ goal }) => (goal?.state === 'met' && goal.account ? [goal.account] : []),
  };
}
