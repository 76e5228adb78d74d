import PQueue from 'p-queue';
import { Fault, messageOf, traceOf } from '#shared/errors.ts';
import type { MessageBody } from '#shared/messages.ts';
import type { Session } from '#shared/session.ts';
import { isActive, isHalted, type Status, THINKING } from '#shared/status.ts';
import type { Hooks } from '../base/hooks.ts';
import { newId } from '../base/ids.ts';
import { retryWrite } from '../store/retry-write.ts';
import type { Agents } from './agents.ts';
import { ownSession } from './guards.ts';
import { backgroundWork, type SessionHooks } from './hooks.ts';
import { isNewTask } from './last-turn.ts';
import { LiveRun, type RunDeps } from './live-run.ts';
import { interruptedNotice, leftRunningNotice } from './notices.ts';
import { closeOpenCalls } from './open-calls.ts';
import { reportOf } from './report.ts';
import type { Ending, Run, Runner } from './run.ts';

/** How long an idle parent sleeps on after a report, in case more are about to land. */
const GATHER_MS = 400;

interface Deps extends RunDeps {
  agents: Agents;
  hooks: Hooks<SessionHooks>;
  /** Runs every agent that brings no runner of its own. */
  loop: Runner;
}

export interface StopOrder {
  subtree: boolean;
  cause: string;
  /** Leaves the sessions to be resumed, and tells no parent. */
  as?: 'interrupted';
}

interface Running {
  run: LiveRun;
  /** Settles when its work has returned, well or not. */
  over: Promise<unknown>;
  /** For a run that is only borrowed: the status that the session goes back to. */
  resting?: Status;
}

/** A run's whole life: waking, working, stopping and ending. It sees a session only as a runner with an inbox. */
export class Sessions {
  readonly #deps: Deps;
  /** The runs of this process, at most one a session. */
  readonly #running = new Map<string, Running>();
  /** Nothing can wake one of these until its stop is over. */
  readonly #stopping = new Map<string, { over: Promise<void>; wakeAfter: boolean }>();
  readonly #gathering = new Map<string, NodeJS.Timeout>();
  readonly #active = new Set<string>();
  /** A few runs start in each turn of the event loop, since a wide fan-out in one turn would freeze the window. */
  readonly #starts = new PQueue({ intervalCap: 8, interval: 1 });
  readonly #closed = new AbortController();
  /** Aborts when the engine begins to close. */
  readonly closed = this.#closed.signal;

  constructor(deps: Deps) {
    this.#deps = deps;
    deps.store.onEvent((event) => {
      this.runOf(event.sessionId)?.hear(event);
      if (event.type !== 'status') return;
      if (isActive(event.status)) this.#active.add(event.sessionId);
      else this.#active.delete(event.sessionId);
    });
  }

  /** The session's run, if it has one in this process. */
  runOf(sessionId: string): LiveRun | undefined {
    return this.#running.get(sessionId)?.run;
  }

  /** It is being stopped, and its status does not say so yet. */
  isStopping(sessionId: string): boolean {
    return this.#stopping.has(sessionId);
  }

  /** The sessions that are active in this process. */
  active(): Session[] {
    return [...this.#active].flatMap((id) => this.#deps.store.find(id) ?? []);
  }

  /** The children that are still to report, and in place of a halted one, those of its own that work on. */
  activeChildren(sessionId: string): Session[] {
    return this.#deps.store.children(sessionId).flatMap((child) => {
      const status = this.#ownStatus(child);
      if (isActive(status)) return [child];
      return isHalted(status) ? this.activeChildren(child.id) : [];
    });
  }

  /** What features still run, such as background commands, for the session and for halted sessions beneath it. */
  backgroundWork(session: Session): string[] {
    const halted = this.#deps.store.children(session.id).filter(({ status }) => isHalted(status));
    return [...backgroundWork(this.#deps.hooks, session), ...halted.flatMap((child) => this.backgroundWork(child))];
  }

  /** Puts a message in the session's durable inbox, and wakes it unless the message is quiet or the session halted. */
  post(sessionId: string, body: MessageBody): void {
    const { store } = this.#deps;
    store.transact(() => {
      const message = { ...body, id: newId('m') };
      store.inbox.add(sessionId, message);
      if (message.from === 'person')
        store.append(sessionId, {
          type: 'queued',
          messageId: message.id,
          text: message.text,
          images: message.images?.length,
        });
      store.afterCommit(() => this.runOf(sessionId)?.mail.emit());

      const session = store.get(sessionId);
      if (session.wrappingUp && isNewTask(message)) store.set(sessionId, { key: 'wrappingUp', value: undefined });

      if (message.from === 'person' || message.from === 'parent') return this.wake(sessionId);
      if (isHalted(session.status)) return this.#releaseAncestor(session);
      if ((message.from === 'engine' && message.quiet) || this.#isBusy(sessionId)) return;
      if (message.from === 'child' && this.activeChildren(sessionId).length > 0) this.#gather(sessionId);
      else this.wake(sessionId);
    });
  }

  /** Starts a run, unless there is one. The status changes in the caller's transaction, so a crash cannot lose the wake-up. */
  wake(sessionId: string): void {
    const stopping = this.#stopping.get(sessionId);
    if (stopping) stopping.wakeAfter = true;
    if (this.#isBusy(sessionId) || this.closed.aborted) return;
    const { store } = this.#deps;
    store.transact(() => {
      const { parentId, status } = ownSession(store, sessionId);
      const starting = parentId ? ({ kind: 'queued' } as const) : THINKING;
      if (status.kind !== starting.kind) store.append(sessionId, { type: 'status', status: starting });
      this.#awaitAgain(parentId);
      store.afterCommit(() => this.runOf(sessionId) ?? this.#start(sessionId, (run) => this.#perform(run)));
    });
  }

  /** Lifts the tree's pause and restarts its interrupted sessions. One that was only waiting goes back to waiting. */
  resume(treeId: string): void {
    const { store, pauses } = this.#deps;
    store.transact(() => {
      pauses.lift(treeId);
      // Children first, so that each parent sees who is still to report.
      for (const session of store.subtree(treeId).reverse()) {
        const { id, status } = session;
        if (status.kind !== 'interrupted') continue;
        const waiting = this.#waitingFor(session);
        if (waiting && !status.midRun && !store.inbox.callsForRun(id))
          store.append(id, { type: 'status', status: waiting });
        else this.wake(id);
      }
    });
  }

  /** Lends an idle session a run for upkeep, such as compaction. It makes no report, and its status is put back. */
  async borrow<Value>(sessionId: string, work: (run: Run) => Promise<Value>): Promise<Value> {
    const { store, agents } = this.#deps;
    if (this.#isBusy(sessionId)) throw new Fault('The session is busy. Try again when it is idle.');
    const { status } = store.get(sessionId);
    store.append(sessionId, { type: 'status', status: THINKING });
    const lend = async (run: LiveRun): Promise<Value> => {
      try {
        run.agent = await agents.of(run.session);
        return await work(run);
      } finally {
        this.#forgetRun(sessionId);
        await this.#persist(sessionId, () => this.runOf(sessionId) ?? this.#giveBack(sessionId, status));
      }
    };
    return this.#start(sessionId, lend, status);
  }

  /** Closes every session concerned to spawns and wake-ups in one step, and resolves when all have ended. */
  async stop(sessionId: string, { subtree, cause, as }: StopOrder): Promise<void> {
    const { store } = this.#deps;
    const top = store.get(sessionId);
    if (top.elsewhere) throw new Fault('Another Coppice process is running this session. Stop it there.');
    const ending: Ending = as ? { kind: as, text: '' } : { kind: 'stopped', text: '', cause };
    await Promise.all((subtree ? store.subtree(sessionId) : [top]).map((session) => this.#halt(session, ending)));
    await this.#persist(sessionId, () => {
      this.#liftIdlePause(top.treeId);
      if (isHalted(store.get(sessionId).status)) this.#releaseAncestor(top);
    });
  }

  /** Interrupts all that runs here. Background commands go on, for the next engine to take up. */
  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.allSettled(this.active().map((session) => this.#halt(session, { kind: 'interrupted', text: '' })));
  }

  #isBusy(sessionId: string): boolean {
    return this.#running.has(sessionId) || this.#stopping.has(sessionId);
  }

  /** The session's status, leaving aside any upkeep that it is lent to. */
  #ownStatus({ id, status }: Session): Status {
    return this.#running.get(id)?.resting ?? status;
  }

  /** Ancestors that had finished have a report to wait for again. */
  #awaitAgain(sessionId: string | undefined): void {
    const { store } = this.#deps;
    if (!sessionId) return;
    const { status, parentId } = store.get(sessionId);
    if (status.kind === 'done')
      store.append(sessionId, { type: 'status', status: { kind: 'waiting', on: 'children' } });
    this.#awaitAgain(parentId);
  }

  /** A halted session reports nothing, so whoever waits for what it left running is told when the last of that ends. */
  #releaseAncestor(halted: Session): void {
    const { store } = this.#deps;
    const above = store.find(halted.parentId ?? '');
    if (above && isHalted(above.status)) this.#releaseAncestor(above);
    if (above?.status.kind !== 'waiting' || this.#isBusy(above.id) || store.inbox.callsForRun(above.id)) return;
    if (!this.#waitingFor(above)) this.post(above.id, leftRunningNotice(halted));
  }

  #waitingFor(session: Session): Status | undefined {
    if (this.activeChildren(session.id).length > 0) return { kind: 'waiting', on: 'children' };
    if (this.backgroundWork(session).length > 0) return { kind: 'waiting', on: 'commands' };
    return this.#deps.hooks.now((feature) => feature.waitsFor?.(session))[0];
  }

  #giveBack(sessionId: string, resting: Status): void {
    const { store } = this.#deps;
    const waiting = resting.kind === 'done' ? this.#waitingFor(store.get(sessionId)) : undefined;
    store.append(sessionId, { type: 'status', status: waiting ?? resting });
    const called = isHalted(resting) ? store.inbox.holdsInstruction(sessionId) : store.inbox.callsForRun(sessionId);
    if (called && !this.#stopping.has(sessionId)) this.wake(sessionId);
  }

  #gather(sessionId: string): void {
    if (this.#gathering.has(sessionId)) return;
    const wake = (): void => {
      this.#stopGathering(sessionId);
      void this.#persist(sessionId, () => this.#deps.store.inbox.callsForRun(sessionId) && this.wake(sessionId));
    };
    this.#gathering.set(sessionId, setTimeout(wake, GATHER_MS));
  }

  #stopGathering(sessionId: string): void {
    clearTimeout(this.#gathering.get(sessionId));
    this.#gathering.delete(sessionId);
  }

  #start<Value>(sessionId: string, work: (run: LiveRun) => Promise<Value>, resting?: Status): Promise<Value> {
    this.#stopGathering(sessionId);
    const run = new LiveRun(this.#deps, sessionId, this.#deps.agents.lead, (id, body) => this.post(id, body));
    const working = this.#starts.add(() => run).then(work);
    this.#running.set(sessionId, { run, over: Promise.allSettled([working]), resting });
    return working;
  }

  #forgetRun(sessionId: string): void {
    this.runOf(sessionId)?.end();
    this.#running.delete(sessionId);
  }

  /** Takes a run from the queue to its ending, with no await between the last look at the inbox and storing that. */
  async #perform(run: LiveRun): Promise<void> {
    const { agents, hooks, host, loop, secrets } = this.#deps;
    let ending: Ending;
    try {
      run.agent = await agents.of(run.session);
      await run.takeSlot();
      secrets.learn(run.session.project);
      // An external agent's own subagent is only watched: its work is part of its parent's run.
      const watched = run.session.external?.nested;
      if (!watched) await hooks.before((feature) => feature.beforeRun?.(run));
      do {
        ending = await (run.agent.runner ?? loop)(run);
        // A feature that posts a message keeps the run going, and the rest wait for the next answer.
        await hooks.before(async (feature) => {
          if (!feature.onIdle || watched) return;
          run.signal.throwIfAborted();
          if (ending.kind === 'done' && !run.hasMail()) ending = (await feature.onIdle(run, ending)) ?? ending;
        });
      } while (ending.kind === 'done' && run.hasMail() && !run.signal.aborted);
    } catch (error) {
      if (!(error instanceof Fault || run.signal.aborted)) host.log('error', traceOf(error));
      ending = { kind: 'failed', text: '', cause: secrets.redact(messageOf(error)) };
    }
    // A run that is being stopped is ended by the stop.
    const { id } = run;
    void this.#persist(id, () => this.#running.has(id) && !this.#stopping.has(id) && this.#end(id, ending, true));
  }

  /** Closes the session at once, and resolves when it has ended. */
  #halt(session: Session, ending: Ending): Promise<void> {
    const { id } = session;
    this.#stopGathering(id);
    const known = this.#stopping.get(id);
    if (known) return known.over;
    const status = this.#ownStatus(session);
    const running = this.#running.get(id);
    const closing = this.closed.aborted;
    const windDown = async (): Promise<void> => {
      await running?.over;
      if (!closing) await this.#deps.hooks.after((feature) => feature.onStop?.(session));
      const unfinished = isActive(status) || (status.kind === 'interrupted' && ending.kind === 'stopped');
      if (unfinished) await this.#persist(id, () => this.#end(id, ending, running !== undefined && !running.resting));
      this.#stopping.delete(id);
      if (stopping.wakeAfter) this.wake(id);
    };
    const stopping = { over: windDown(), wakeAfter: false };
    this.#stopping.set(id, stopping);
    running?.run.abort();
    return stopping.over;
  }

  /** Records how a session went idle and reports that to its parent, in one transaction: both happen, or neither. */
  #end(sessionId: string, given: Ending, midRun: boolean): void {
    const { store, hooks } = this.#deps;
    const run = this.runOf(sessionId);
    store.transact(() => {
      if (run) store.afterCommit(() => this.#forgetRun(sessionId));
      if (given.kind !== 'done') {
        run?.draft.save();
        closeOpenCalls(this.#deps, sessionId);
      }
      const session = store.get(sessionId);
      // Children that are being stopped along with it do not go on; otherwise their reports are still to come.
      const children = this.activeChildren(sessionId).filter(
        ({ id }) => given.kind === 'done' || !this.#stopping.has(id),
      );
      const background = this.backgroundWork(session);
      const running = [...children.map(({ id, title }) => `subagent ${id} (${title})`), ...background];
      const empty = given.kind === 'done' && !given.text.trim() && running.length === 0;
      const ending: Ending = empty ? { kind: 'failed', text: '', cause: 'It ended with an empty answer.' } : given;

      store.append(sessionId, {
        type: 'status',
        status: statusAfter(ending, midRun, this.#waitingFor(session)),
        lastAlive: ending.kind === 'interrupted' ? Date.now() : undefined,
      });

      if (ending.kind === 'interrupted') {
        if (ending.cause) store.append(sessionId, { type: 'notice', level: 'error', text: ending.cause });
        if (ending.cause && session.parentId) this.post(session.parentId, interruptedNotice(session, ending.cause));
      } else if (session.parentId) {
        const notes = hooks.now((feature) => feature.reportNotes?.(session)).flat();
        const report = reportOf(store, session, ending, { running, notes });
        const taken = hooks.now((feature) => feature.takeReport?.(session, report)).includes(true);
        if (!taken) this.post(session.parentId, { from: 'child', report });
      }
      this.#liftIdlePause(session.treeId);
      // Mail can land while an ending waits for room on the disk.
      if (given.kind === 'done' && store.inbox.callsForRun(sessionId)) store.afterCommit(() => this.wake(sessionId));
    });
  }

  /** A pause with nobody left to hold would keep its card for ever. */
  #liftIdlePause(treeId: string): void {
    const { store, pauses } = this.#deps;
    if (!pauses.of(treeId)) return;
    const held = ({ id, status }: Session): boolean => isActive(status) && !this.#stopping.has(id);
    if (!store.subtree(treeId).some(held)) pauses.lift(treeId);
  }

  /** An ending must be stored, or the session would show as running for ever. Until it is, the window shows why not. */
  async #persist(sessionId: string, write: () => unknown): Promise<void> {
    const { store, host, publish } = this.#deps;
    const showFailed = (error: unknown, first = true): void => {
      const cause = messageOf(error);
      if (first) publish({ type: 'alert', text: cause });
      const session = store.find(sessionId);
      if (!session) return;
      publish({
        type: 'commit',
        sessions: [{ ...session, status: { kind: 'failed', cause } }],
        events: [],
        removed: [],
      });
    };
    try {
      await retryWrite(() => store.find(sessionId) && write(), this.closed, showFailed);
    } catch (error) {
      host.log('error', traceOf(error));
      showFailed(error);
    }
  }
}

function statusAfter(ending: Ending, midRun: boolean, waiting: Status | undefined): Status {
  if (ending.kind === 'interrupted') return { kind: 'interrupted', midRun };
  return ending.kind === 'done' ? (waiting ?? { kind: 'done' }) : { kind: ending.kind, cause: ending.cause };
}
