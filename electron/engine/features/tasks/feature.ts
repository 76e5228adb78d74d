import { Fault } from '#shared/errors.ts';
import { isObject } from '#shared/json.ts';
import type { Report } from '#shared/messages.ts';
import type { Session } from '#shared/session.ts';
import { isOver, isTask, type Task } from '#shared/tasks.ts';
import { Denial } from '../../calls/tool.ts';
import { isNewTask } from '../../sessions/last-turn.ts';
import type { Ending, Run } from '../../sessions/run.ts';
import type { ServingFeature } from '../feature.ts';
import { queueTasksTool } from './adding.ts';
import { commitTasks } from './branch.ts';
import { type HandlerDeps, taskHandlers } from './handlers.ts';
import { awaitsLanding, isLastTry, Lander, type LanderDeps } from './lander.ts';
import { AS_A_TASK, changedNothing, commandsLeft } from './prompts.ts';
import { Queue } from './queue.ts';

const NOT_STARTED = 'This task has not started, since it waits for others or for its turn.';
const CUT_SHORT = 'It was told to wrap up, so its work may be unfinished.';

/** Children that start in order, and land by themselves. */
export function tasksFeature(deps: LanderDeps & HandlerDeps): ServingFeature<'tasks'> {
  const { store, sessions, worktrees } = deps;
  const queue = new Queue(deps);
  const lander = new Lander(deps, queue);
  const tools = [queueTasksTool(deps, queue)];

  function wasCutShort({ id, wrappingUp }: Task): boolean {
    const messages = store.events(id, 'message').map(({ message }) => message);
    const since = messages.slice(messages.findLastIndex(isNewTask) + 1);
    return wrappingUp || since.some((one) => one.from === 'engine' && ['wrap-up', 'budget'].includes(one.topic));
  }

  /** Decides what becomes of a task that has answered, and has been checked. */
  function conclude(run: Run, session: Task): void {
    const { id, checks, task } = session;
    const commands = sessions.backgroundWork(session);
    const failure = checks?.stale ? undefined : checks?.failure;
    queue.update(id, { state: 'started' });
    if (sessions.activeChildren(id).length > 0) return;
    if (commands.length > 0 && !isLastTry(session)) {
      queue.update(id, { failures: (task.failures ?? 0) + 1 });
      run.post(commandsLeft(commands));
    } else if (commands.length > 0) queue.settle(id, 'stuck', `It leaves commands running: ${commands.join('; ')}`);
    else if (failure) {
      const why = [`\`${failure.command}\` fails on its files.`, failure.environment].filter(Boolean).join(' ');
      queue.settle(id, 'stuck', `${why}\n${failure.output}`);
    } else if (wasCutShort(session)) lander.leaveForReview(id, CUT_SHORT);
    else queue.update(id, { state: 'landing' });
  }

  async function onIdle(run: Run, ending: Ending): Promise<undefined> {
    const { session } = run;
    if (isTask(session)) {
      if (ending.kind === 'done' && !run.hasMail() && session.task.state !== 'skipped')
        store.transact(() => conclude(run, session));
    } else if (
      !session.parentId &&
      queue.of(session.id).length > 0 &&
      sessions.activeChildren(session.id).length === 0
    ) {
      await lander.idle(session.id);
      // A crash may have come between a landing and its commit.
      await commitTasks(deps, session.id);
    }
  }

  function takeReport(session: Session, { state, cause }: Report): boolean {
    if (!isTask(session)) return false;
    if ((state === 'failed' || state === 'stopped') && !isOver(session))
      queue.update(session.id, { state: 'stuck', why: cause });
    queue.moveOn(session.treeId);
    return true;
  }

  worktrees.onLanded((landed) => {
    const tasks = landed.filter(({ sessionId }) => isTask(store.get(sessionId)));
    for (const { sessionId, changed } of tasks) {
      if (changed) queue.update(sessionId, { changed });
      const answer = store.log.last(sessionId, ['reply'])?.reply;
      queue.settle(sessionId, 'landed', queue.get(sessionId).task.changed ? undefined : changedNothing(answer));
    }
    if (tasks[0]) queue.moveOn(store.get(tasks[0].sessionId).treeId);
  });

  store.onEvent((event) => {
    // A child has been deleted, and what waited for it is free.
    if (event.type === 'usage' && event.carried && queue.of(event.sessionId).length > 0) queue.advance(event.sessionId);
    const discarded = event.type === 'set' && event.fact.key === 'worktree' && event.fact.value?.state === 'discarded';
    const session = event.type === 'status' || discarded ? store.find(event.sessionId) : undefined;
    if (!session?.task || session.elsewhere) return;
    if (event.type === 'status' && awaitsLanding(session)) lander.wake(session);
    else if (session.status.kind === 'needs-you') queue.advance(session.treeId);
    else if (discarded && session.task.state === 'review') queue.settle(session.id, 'stuck', 'Its work was discarded.');
  });

  return {
    handlers: taskHandlers(deps, queue),
    tools: ({ parentId }) => (parentId ? [] : tools),
    prompt: ({ task }) => task && AS_A_TASK,
    expand: ({ task }) => {
      if (task?.state === 'waiting') throw new Fault(`${NOT_STARTED} Edit it on the Tasks page.`, 'usage');
      return undefined;
    },
    refuse: ({ tool, input }) => {
      const id = tool === 'subagent' && isObject(input) ? input.sessionID : undefined;
      if (typeof id === 'string' && store.find(id)?.task?.state === 'waiting') throw new Denial(NOT_STARTED);
    },
    beforeRun: ({ session }) => (session.parentId ? undefined : queue.advance(session.id)),
    onIdle,
    waitsFor: ({ task }) => (task?.state === 'landing' ? { kind: 'waiting', on: 'landing' } : undefined),
    takeReport,
    onStop: async ({ id }) => {
      if (store.find(id)?.task?.state === 'landing') queue.update(id, { state: 'started' });
      await lander.stop(id);
    },
    close: () => lander.close(),
  };
}
