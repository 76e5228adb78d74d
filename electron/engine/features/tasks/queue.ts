import { z } from 'zod';
import type { TaskDraft } from '#shared/api/tasks.ts';
import { Fault } from '#shared/errors.ts';
import { listOf } from '#shared/landing.ts';
import type { Session, SessionSeed } from '#shared/session.ts';
import { isActive, isAtWork } from '#shared/status.ts';
import { blockersOf, isTask, type Task, type TaskFact, tasksAmong } from '#shared/tasks.ts';
import type { Config } from '../../config/config.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import { queueAtRest } from './prompts.ts';

const briefSchema = z.object({
  /** The id that it was queued under. */
  name: z.string(),
  prompt: z.string(),
  /** The prompt has changed since the task read it. */
  rewritten: z.boolean().optional(),
});

/** Throws a `Fault` that names a circle, if the tasks wait for each other in one. */
export function refuseCircles(after: ReadonlyMap<string, readonly string[]>, nameOf: (id: string) => string): void {
  const clear = new Set<string>();
  function visit(id: string, path: string[]): void {
    if (clear.has(id)) return;
    if (path.includes(id)) {
      const circle = [...path.slice(path.indexOf(id)), id].map(nameOf);
      throw new Fault(`These tasks would wait for each other: ${circle.join(' → ')}.`, 'usage');
    }
    for (const before of after.get(id) ?? []) visit(before, [...path, id]);
    clear.add(id);
  }
  for (const id of after.keys()) visit(id, []);
}

/** The tasks under each root. Every change starts what it frees in the same transaction, so no crash strands a task. */
export class Queue {
  readonly briefs: KeyValueTable<z.infer<typeof briefSchema>>;
  readonly #deps: { store: Store; config: Config; sessions: Sessions };

  constructor(deps: { store: Store; config: Config; sessions: Sessions }) {
    this.#deps = deps;
    this.briefs = deps.store.table('task-briefs', briefSchema);
  }

  of(treeId: string): Task[] {
    return tasksAmong(this.#deps.store.children(treeId));
  }

  get(sessionId: string): Task {
    const session = this.#deps.store.get(sessionId);
    if (!isTask(session)) throw new Fault(`"${session.title}" is not a task.`, 'usage');
    return session;
  }

  update(sessionId: string, changes: Partial<TaskFact>): void {
    const { task } = this.get(sessionId);
    const moved = changes.state && changes.state !== task.state && { at: Date.now(), why: undefined };
    this.#deps.store.set(sessionId, { key: 'task', value: { ...task, ...moved, ...changes } });
  }

  /** Adds all of the tasks, or none. */
  add(treeId: string, orders: { draft: TaskDraft; seed: SessionSeed }[]): void {
    const { store } = this.#deps;
    store.transact(() => {
      const earlier = this.of(treeId);
      const ids = new Map(earlier.flatMap(({ id }) => [[this.briefs.get(id)?.name, id] as const, [id, id] as const]));
      const names = orders.map(({ draft }) => draft.id);
      const twice = names.find((name, at) => names.indexOf(name) !== at);
      if (twice) throw new Fault(`Two tasks have the id "${twice}".`, 'usage');
      const unknown = orders
        .flatMap(({ draft }) => draft.after ?? [])
        .filter((id) => !ids.has(id) && !names.includes(id));
      if (unknown.length > 0) throw new Fault(`"after" names no task: ${listOf([...new Set(unknown)])}.`, 'usage');
      refuseCircles(new Map(orders.map(({ draft }) => [draft.id, draft.after ?? []])), (name) => name);

      const made = orders.map(({ draft, seed }) => ({ draft, id: store.create(seed).id }));
      for (const { draft, id } of made) ids.set(draft.id, id);
      let rank = earlier.at(-1)?.task.rank ?? 0;
      for (const { draft, id } of made) {
        const after = [...new Set(draft.after)].flatMap((name) => ids.get(name) ?? []);
        store.set(id, { key: 'task', value: { after, rank: ++rank, state: 'waiting', at: Date.now() } });
        this.briefs.put(id, { name: draft.id, prompt: draft.prompt }, id);
      }
      this.advance(treeId);
    });
  }

  /** Starts what can start. No more than fit the pool do, so that the rest can still be edited and reordered. */
  advance(treeId: string): void {
    const { store, config, sessions } = this.#deps;
    store.transact(() => {
      const { status, project, wrappingUp } = store.get(treeId);
      // A lead that has failed is no reason to hold up its queue.
      if (wrappingUp || status.kind === 'stopped' || status.kind === 'interrupted') return;
      if (sessions.isStopping(treeId)) return;
      const tasks = this.of(treeId);
      const holdsPlace = ({ status }: Session): boolean => isAtWork(status) && status.kind !== 'needs-you';
      const room = config.view(project).settings.subagents.concurrency - tasks.filter(holdsPlace).length;
      const ready = tasks.filter((one) => one.task.state === 'waiting' && blockersOf(one, tasks).length === 0);
      for (const { id } of ready.slice(0, Math.max(0, room))) {
        this.update(id, { state: 'started' });
        sessions.post(id, { from: 'parent', text: this.briefs.get(id)?.prompt ?? '' });
      }
    });
  }

  /** A task has come to rest. Starts what that frees, or tells the lead that nothing more can move. */
  moveOn(treeId: string): void {
    const { store, sessions } = this.#deps;
    store.transact(() => {
      this.advance(treeId);
      const tasks = this.of(treeId);
      const moves = ({ task, status }: Task): boolean =>
        isAtWork(status) || ['started', 'landing'].includes(task.state);
      // A lead that had finished hears of what the person did when it next runs.
      if (!tasks.some(moves)) sessions.post(treeId, queueAtRest(tasks, !isActive(store.get(treeId).status)));
    });
  }

  /** Leaves a task for the person, or done with. */
  settle(sessionId: string, state: 'review' | 'landed' | 'stuck' | 'skipped', why?: string): void {
    const { store } = this.#deps;
    store.transact(() => {
      const { status, task } = this.get(sessionId);
      this.update(sessionId, { state, why });
      const waitedToLand = task.state === 'landing' && !isAtWork(status) && status.kind !== 'stopped';
      if (waitedToLand && !store.inbox.callsForRun(sessionId))
        store.append(sessionId, { type: 'status', status: { kind: 'done' } });
    });
  }
}
