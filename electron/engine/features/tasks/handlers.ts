// What a person can do to a queue.
import type { Input } from '#shared/api/index.ts';
import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { isActive, isAtWork } from '#shared/status.ts';
import { isOver, type Task } from '#shared/tasks.ts';
import { Locks } from '../../base/locks.ts';
import { ownSession } from '../../sessions/guards.ts';
import type { Run } from '../../sessions/run.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import { showChecks } from '../checks/results.ts';
import type { ServingFeature } from '../feature.ts';
import { type AddingDeps, seedTasks } from './adding.ts';
import { openIssues } from './issues.ts';
import { addedByPerson, retryText } from './prompts.ts';
import { type Queue, refuseCircles } from './queue.ts';

export interface HandlerDeps extends AddingDeps {
  sessions: Sessions;
  checkouts: Checkouts;
  /** Makes the worktree of an isolated session that has none. */
  openWorktree(run: Run): Promise<void>;
}

export function taskHandlers(deps: HandlerDeps, queue: Queue): ServingFeature<'tasks'>['handlers'] {
  const { secrets, store, sessions, checkouts } = deps;
  const opening = new Locks();

  /** A lead that was stopped would hold its queue, and never hear how it ended. */
  function goOn(treeId: string, change: (root: Session) => void): void {
    store.transact(() => {
      const root = ownSession(store, treeId);
      if (root.status.kind === 'interrupted') sessions.resume(treeId);
      if (['stopped', 'failed', 'idle'].includes(root.status.kind))
        store.append(treeId, { type: 'status', status: { kind: 'done' } });
      store.set(treeId, { key: 'archived', value: undefined }, { key: 'wrappingUp', value: undefined });
      change(root);
      queue.advance(treeId);
    });
  }

  /** A lead whose worktree has been landed or discarded gets a new one, or tasks would land in the person's checkout. */
  function openBranch(sessionId: string): Promise<void> {
    const { treeId } = store.get(sessionId);
    return opening.hold(treeId, async () => {
      const { isolation, cwd, project, status } = ownSession(store, treeId);
      if (isolation && cwd === project && !isAtWork(status)) await sessions.borrow(treeId, deps.openWorktree);
    });
  }

  function onBranch<Given extends { sessionId: string }>(
    change: (input: Given) => unknown,
  ): (input: Given) => Promise<void> {
    return async (input) => {
      await openBranch(input.sessionId);
      await change(input);
    };
  }

  async function add({ sessionId, tasks }: Input<'tasks.add'>): Promise<void> {
    const root = ownSession(store, store.get(sessionId).treeId);
    const orders = await seedTasks(deps, root, tasks);
    await openBranch(root.id);
    goOn(root.id, () => {
      sessions.post(root.id, addedByPerson(orders.map(({ seed }) => seed.title)));
      queue.add(root.id, orders);
    });
  }

  function edit({ sessionId, title, prompt, after }: Input<'tasks.edit'>): void {
    store.transact(() => {
      const { treeId, task } = queue.get(sessionId);
      if (task.state !== 'waiting' && task.state !== 'stuck')
        throw new Fault('The task has started meanwhile. Send it a message instead.', 'usage');
      const tasks = queue.of(treeId);
      const before = after.filter((id) => tasks.some((other) => other.id === id));
      const graph = new Map(tasks.map((one) => [one.id, one.id === sessionId ? before : one.task.after]));
      refuseCircles(graph, (id) => store.get(id).title);
      const brief = queue.briefs.get(sessionId);
      const rewritten = task.state === 'stuck' && (brief?.rewritten || prompt !== brief?.prompt);
      queue.briefs.put(
        sessionId,
        { name: brief?.name ?? sessionId, prompt: secrets.redact(prompt), rewritten },
        sessionId,
      );
      store.set(sessionId, { key: 'title', value: secrets.redact(title) });
      queue.update(sessionId, { after: before });
      queue.advance(treeId);
    });
  }

  function restart(session: Task): void {
    const { id, task } = session;
    const brief = queue.briefs.get(id);
    if (brief) queue.briefs.put(id, { ...brief, rewritten: undefined }, id);
    // One that was skipped or stopped before it read its prompt has nothing to try again.
    if (!store.log.last(id, ['message']) && !store.inbox.holdsInstruction(id)) {
      queue.update(id, { state: 'waiting' });
      return;
    }
    // What failed may lie outside the files, so the checks must run again even on the same ones.
    showChecks(store, session, undefined);
    queue.update(id, { state: 'started', failures: undefined });
    sessions.post(id, { from: 'parent', text: retryText(task.why, brief?.rewritten ? brief.prompt : undefined) });
  }

  async function skip({ sessionId }: Input<'tasks.skip'>): Promise<void> {
    const { treeId, status } = queue.get(sessionId);
    if (isOver(queue.get(sessionId))) return;
    store.transact(() => {
      queue.settle(sessionId, 'skipped');
      store.set(sessionId, { key: 'dismissed', value: true });
      queue.moveOn(treeId);
    });
    if (isActive(status) || status.kind === 'interrupted')
      await sessions.stop(sessionId, { subtree: true, cause: 'The user skipped this task.' });
  }

  return {
    'tasks.add': add,
    'tasks.prompt': ({ sessionId }) => queue.briefs.get(sessionId)?.prompt ?? '',
    'tasks.edit': onBranch(edit),
    'tasks.move': ({ sessionId, by }) =>
      store.transact(() => {
        const { treeId, task } = queue.get(sessionId);
        const tasks = queue.of(treeId);
        const other = tasks[tasks.findIndex(({ id }) => id === sessionId) + by];
        if (!other) return;
        queue.update(sessionId, { rank: other.task.rank });
        queue.update(other.id, { rank: task.rank });
      }),
    'tasks.retry': onBranch(({ sessionId }) => {
      const session = queue.get(sessionId);
      // The second click of two finds it started.
      if (['stuck', 'skipped'].includes(session.task.state) && !isAtWork(session.status))
        goOn(session.treeId, () => restart(session));
    }),
    'tasks.skip': onBranch(skip),
    'tasks.resume': onBranch(({ sessionId }) =>
      goOn(store.get(sessionId).treeId, ({ id }) => {
        for (const one of queue.of(id)) if (one.task.state === 'stuck' && one.status.kind === 'stopped') restart(one);
      }),
    ),
    'tasks.issues': async ({ project }) => openIssues(await checkouts.repository(project)),
  };
}
