import { join } from 'node:path';
import { Fault, messageOf, traceOf } from '#shared/errors.ts';
import { describeLanding, type LandingEntry } from '#shared/landing.ts';
import { whyHeld } from '#shared/review.ts';
import type { Session } from '#shared/session.ts';
import type { Task } from '#shared/tasks.ts';
import type { Host } from '../../base/host.ts';
import { Locks } from '../../base/locks.ts';
import type { Permissions } from '../../calls/permissions/permissions.ts';
import type { Access } from '../../calls/tool.ts';
import { Chores } from '../../sessions/chores.ts';
import { modeOf } from '../../sessions/mode.ts';
import { type Candidate, candidateOf } from '../landing/candidates.ts';
import type { LandingDeps } from '../landing/journal.ts';
import { land } from '../landing/land.ts';
import { LAND_CHANGES } from '../landing/prompts.ts';
import { isSentBack } from '../landing/send-back.ts';
import { commitTasks } from './branch.ts';
import { notLanded } from './prompts.ts';
import type { Queue } from './queue.ts';

export interface LanderDeps extends LandingDeps {
  host: Pick<Host, 'answers' | 'env' | 'folders' | 'mode' | 'log'>;
  permissions: Permissions;
}

/** How often a task's work goes back to it before the task is stuck. */
const RETURNS = 3;

export function awaitsLanding({ task, status }: Session): boolean {
  return task?.state === 'landing' && status.kind === 'waiting' && status.on === 'landing';
}

export function isLastTry({ task }: Task): boolean {
  return (task.failures ?? 0) >= RETURNS;
}

/** Lands the tasks that have answered. Those that answer during one landing go into the next together. */
export class Lander {
  readonly #deps: LanderDeps;
  readonly #queue: Queue;
  readonly #turns = new Locks();
  readonly #tidying = new Locks();
  readonly #admitted = new Map<string, Promise<Candidate[]>>();
  readonly #chores = new Chores<void>();

  constructor(deps: LanderDeps, queue: Queue) {
    this.#deps = deps;
    this.#queue = queue;
    // At once, since features that close before this one wait for landings.
    deps.sessions.closed.addEventListener('abort', () => void this.#chores.stop());
  }

  /** The task has answered. Its work is read at once, while an earlier landing may still be under way. */
  wake({ id, treeId }: Session): void {
    const { store, host, sessions } = this.#deps;
    this.#admitted.set(id, this.#admit(id));
    const waiting = (): Task[] =>
      store.find(treeId) && !sessions.closed.aborted ? this.#queue.of(treeId).filter(awaitsLanding) : [];
    const landAll = async (): Promise<void> => {
      for (let tasks = waiting(); tasks.length > 0; tasks = waiting()) {
        const ids = tasks.map(({ id }) => id);
        // The next landing need not wait for this one's worktrees to be removed.
        await new Promise<void>((decided, fail) => {
          const landing = this.#chores.run(ids, (signal) => this.#land(ids, signal, decided));
          void this.#tidying.hold(treeId, () => landing.then(decided, fail));
        });
        await commitTasks(this.#deps, treeId);
      }
    };
    this.#turns.hold(treeId, landAll).catch((error: unknown) => host.log('error', traceOf(error)));
  }

  /** Resolves once the tree's landings have been committed and tidied up. */
  async idle(treeId: string): Promise<void> {
    for (const locks of [this.#turns, this.#tidying]) await locks.hold(treeId, async () => {});
  }

  /** Breaks off the landing that the task is part of. The others in it are tried again. */
  stop(sessionId: string): Promise<void> {
    return this.#chores.stop(sessionId);
  }

  async close(): Promise<void> {
    await Promise.all([this.#turns.settled(), this.#tidying.settled(), ...this.#admitted.values()]);
  }

  /** Where nobody can review it, what waits for a review is stuck. */
  leaveForReview(sessionId: string, why?: string): void {
    this.#queue.settle(sessionId, this.#deps.host.answers === 'nothing' ? 'stuck' : 'review', why);
  }

  async #land(ids: string[], signal: AbortSignal, decided: () => void): Promise<void> {
    const { store } = this.#deps;
    const admitted = ids.map((id) => this.#admitted.get(id) ?? this.#admit(id));
    for (const id of ids) this.#admitted.delete(id);
    const allowed = (await Promise.all(admitted)).flat();
    const [first, ...rest] = allowed.map(({ session }) => session).filter(({ id }) => awaitsLanding(store.get(id)));
    if (!first) return;
    await land(this.#deps, {
      sessions: [first, ...rest],
      allowed,
      justLooked: true,
      lastTry: ids.filter((id) => isLastTry(this.#queue.get(id))),
      signal,
      progress: () => {},
      onDecided: (entries) => {
        for (const entry of entries) this.#follow(entry);
        decided();
      },
    }).catch((error: unknown) => signal.aborted || this.#failAll(ids, error));
  }

  /** Whatever went wrong counts against the bound, or the same landing would be tried for ever. */
  #failAll(ids: string[], error: unknown): never[] {
    if (!(error instanceof Fault)) this.#deps.host.log('error', traceOf(error));
    for (const id of ids) this.#ifWaiting(id, () => this.#fail(id, messageOf(error)));
    return [];
  }

  /** The task's work, if the engine may land it. That takes what the lead would need to make the same edits unasked. */
  #admit(id: string): Promise<Candidate[]> {
    const { store, config, checkouts, permissions, worktrees } = this.#deps;
    const task = this.#queue.get(id);
    const root = store.get(task.treeId);
    const turnAway = (decide: () => void): never[] => {
      this.#ifWaiting(id, decide);
      return [];
    };
    const judge = async (candidate: Candidate | string): Promise<Candidate[]> => {
      if (whyHeld(task, root, 'agent')) return turnAway(() => this.leaveForReview(id));
      if (typeof candidate === 'string') return turnAway(() => this.#fail(id, `Not landed: ${candidate}`, candidate));
      const target = await checkouts.repository(root.cwd);
      const access = candidate.changes.map(({ path }): Access => ({ kind: 'write', path: join(target.root, path) }));
      const run = { session: root, mode: modeOf(this.#deps, root), settings: config.settings(root.project) };
      const ruling = await permissions.rule({ tool: LAND_CHANGES, run }, access);
      if (ruling.action === 'allow') return [candidate];
      return turnAway(() => this.leaveForReview(id, `It cannot land unasked. ${ruling.reason}`));
    };
    return candidateOf(worktrees, task)
      .then(judge)
      .catch((error: unknown) => this.#failAll([id], error));
  }

  /** What has landed was settled in the landing's own transaction. */
  #follow(entry: LandingEntry): void {
    const { sessionId: id, verdict } = entry;
    const task = this.#queue.get(id);
    if (task.task.state !== 'landing') return;
    if (isSentBack(entry) && !isLastTry(task)) {
      this.#queue.update(id, { state: 'started', failures: (task.task.failures ?? 0) + 1 });
    } else if (verdict.kind === 'skipped') {
      this.#ifWaiting(id, () => this.#fail(id, describeLanding(verdict), verdict.why));
    } else {
      const output = verdict.kind === 'broke' ? `\n${verdict.failure.output}` : '';
      this.#ifWaiting(id, () => this.#queue.settle(id, 'stuck', `${describeLanding(verdict)}${output}`));
    }
  }

  /** With words `forAuthor` the work goes back. Without, the landing is simply tried again. */
  #fail(id: string, why: string, forAuthor?: string): void {
    const task = this.#queue.get(id);
    if (isLastTry(task)) this.#queue.settle(id, 'stuck', why);
    else {
      this.#queue.update(id, { failures: (task.task.failures ?? 0) + 1 });
      if (forAuthor) this.#deps.sessions.post(id, notLanded(forAuthor));
    }
  }

  /** The person may have written to the task, stopped it or landed it meanwhile. */
  #ifWaiting(id: string, decide: () => void): void {
    const { store } = this.#deps;
    store.transact(() => {
      const session = store.find(id);
      if (!session || !awaitsLanding(session)) return;
      decide();
      this.#queue.moveOn(session.treeId);
    });
  }
}
