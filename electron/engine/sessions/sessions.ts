import { Fault } from '#shared/errors.ts';
import type { MessageBody } from '#shared/messages.ts';
import type { Session } from '#shared/session.ts';
import { isActive, isHalted, type Status } from '#shared/status.ts';
import { newId } from '../base/ids.ts';
import type { Core } from '../core.ts';
import { agentOf } from './agent-catalogue.ts';
import { Halts } from './halts.ts';
import { retryWrite } from './insist.ts';
import { type Commons, type LiveRun, THINKING } from './live-run.ts';
import { Pauses } from './pauses.ts';
import { perform } from './perform.ts';
import { Pool } from './pool.ts';
import { Requests } from './requests.ts';
import type { Ending, Run } from './run.ts';
import { Runs } from './runs.ts';
import { settle } from './settle.ts';

/** How long an idle parent sleeps on after a report, in case more are about to land. */
const GATHER_MS = 400;

export interface StopOrder {
  subtree: boolean;
  cause: string;
  /** Leaves the sessions to be resumed, and tells no parent. */
  as?: 'interrupted';
}

/** Starts and ends runs. It sees a session only as a runner with an inbox. */
export class Sessions {
  readonly commons: Commons;
  readonly #core: Core;
  readonly #runs: Runs;
  readonly #halts: Halts;
  readonly #gathering = new Map<string, NodeJS.Timeout>();
  readonly #active = new Set<string>();
  readonly #closed = new AbortController();

  constructor(core: Core) {
    this.#core = core;
    const { store } = core;
    const pool = new Pool(() => core.publish({ type: 'stale', topic: 'pool' }));
    this.commons = { pool, pauses: new Pauses(store), requests: new Requests(store) };
    this.#runs = new Runs(core, this.commons);
    this.#halts = new Halts(core, this.#runs);
    store.onEvent((event) => {
      if (event.type !== 'status') return;
      if (isActive(event.status)) this.#active.add(event.sessionId);
      else this.#active.delete(event.sessionId);
    });
  }

  /** The session's run, if it has one in this process. */
  runOf(sessionId: string): LiveRun | undefined {
    return this.#runs.of(sessionId)?.run;
  }

  /** The sessions that are active in this process. */
  active(): Session[] {
    return [...this.#active].flatMap((id) => this.#core.store.find(id) ?? []);
  }

  /** The children that are still to report. */
  activeChildren(sessionId: string): Session[] {
    return this.#core.store.children(sessionId).filter((child) => isActive(this.#runs.ownStatus(child)));
  }

  /** Puts a message in the session's durable inbox, and wakes it unless the message is quiet or the session halted. */
  post(sessionId: string, body: MessageBody): void {
    const { store } = this.#core;
    store.transact(() => {
      const message = { ...body, id: newId('m') };
      store.inbox.add(sessionId, message);
      if (message.from === 'person')
        store.append(sessionId, { type: 'queued', messageId: message.id, text: message.text });
      store.afterCommit(() => this.runOf(sessionId)?.mail.emit());

      if (message.from === 'person' || message.from === 'parent') return this.wake(sessionId);
      const sleeps = (message.from === 'engine' && message.quiet) || isHalted(store.get(sessionId).status);
      if (sleeps || this.#isBusy(sessionId)) return;
      if (message.from === 'child' && this.activeChildren(sessionId).length > 0) this.#gather(sessionId);
      else this.wake(sessionId);
    });
  }

  /** Starts a run, unless there is one. The status changes in the caller's transaction, so a crash cannot lose the wake-up. */
  wake(sessionId: string): void {
    if (this.#halts.defer(sessionId) || this.#closed.signal.aborted || this.runOf(sessionId)) return;
    const { store } = this.#core;
    store.transact(() => {
      const { parentId, status } = store.get(sessionId);
      const starting = parentId ? ({ kind: 'queued' } as const) : THINKING;
      if (status.kind !== starting.kind) store.append(sessionId, { type: 'status', status: starting });
      this.#awaitAgain(parentId);
      store.afterCommit(() => this.#start(sessionId));
    });
  }

  /** Lends an idle session a run for upkeep, such as compaction. It makes no report, and its status is put back. */
  async borrow<Value>(sessionId: string, work: (run: Run) => Promise<Value>): Promise<Value> {
    const { store } = this.#core;
    if (this.#isBusy(sessionId)) throw new Fault('The session is busy. Try again when it is idle.');
    const { status } = store.get(sessionId);
    store.append(sessionId, { type: 'status', status: THINKING });
    const lend = async (run: LiveRun): Promise<Value> => {
      try {
        run.agent = await agentOf(this.#core, run.session);
        return await work(run);
      } finally {
        this.#runs.vacate(sessionId);
        await this.#persist(sessionId, () => this.runOf(sessionId) ?? this.#giveBack(sessionId, status));
      }
    };
    this.#stopGathering(sessionId);
    return this.#runs.occupy(sessionId, lend, status);
  }

  /** Closes every session concerned to spawns and wake-ups in one step, and resolves when all have ended. */
  async stop(sessionId: string, { subtree, cause, as }: StopOrder): Promise<void> {
    const { store } = this.#core;
    const top = store.get(sessionId);
    if (top.elsewhere) throw new Fault('Another Coppice process is running this session. Stop it there.');
    const ending: Ending = as ? { kind: as, text: '' } : { kind: 'stopped', text: '', cause };
    await Promise.all((subtree ? store.subtree(sessionId) : [top]).map((session) => this.#halt(session, ending)));
  }

  /** Interrupts all that runs here. Background commands go on, for the next engine to take up. */
  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.allSettled(this.active().map((session) => this.#halt(session, { kind: 'interrupted', text: '' })));
  }

  #isBusy(sessionId: string): boolean {
    return this.runOf(sessionId) !== undefined || this.#halts.has(sessionId);
  }

  /** Ancestors that had finished have a report to wait for again. */
  #awaitAgain(sessionId: string | undefined): void {
    const session = sessionId ? this.#core.store.get(sessionId) : undefined;
    if (session?.status.kind !== 'done') return;
    this.#core.store.append(session.id, { type: 'status', status: { kind: 'waiting', on: 'children' } });
    this.#awaitAgain(session.parentId);
  }

  #giveBack(sessionId: string, resting: Status): void {
    const { store } = this.#core;
    const waits = resting.kind === 'done' && this.activeChildren(sessionId).length > 0;
    store.append(sessionId, { type: 'status', status: waits ? { kind: 'waiting', on: 'children' } : resting });
    const called = isHalted(resting) ? store.inbox.holdsInstruction(sessionId) : store.inbox.callsForRun(sessionId);
    if (called && !this.#halts.has(sessionId)) this.wake(sessionId);
  }

  #gather(sessionId: string): void {
    if (this.#gathering.has(sessionId)) return;
    const wake = (): void => {
      this.#stopGathering(sessionId);
      void this.#persist(sessionId, () => this.#core.store.inbox.callsForRun(sessionId) && this.wake(sessionId));
    };
    this.#gathering.set(sessionId, setTimeout(wake, GATHER_MS));
  }

  #stopGathering(sessionId: string): void {
    clearTimeout(this.#gathering.get(sessionId));
    this.#gathering.delete(sessionId);
  }

  #start(sessionId: string): void {
    if (this.runOf(sessionId)) return;
    this.#stopGathering(sessionId);
    // A run that is being stopped is ended by the stop.
    const mine = (): boolean => this.runOf(sessionId) !== undefined && !this.#halts.has(sessionId);
    const end = (ending: Ending): void => void this.#persist(sessionId, () => mine() && this.#end(sessionId, ending));
    void this.#runs.occupy(sessionId, (run) => perform(this.#core, run, end));
  }

  #end(sessionId: string, ending: Ending, midRun = true): void {
    const { store } = this.#core;
    const run = this.runOf(sessionId);
    store.transact(() => {
      if (run) store.afterCommit(() => this.#runs.vacate(sessionId));
      if (ending.kind !== 'done') run?.draft.save();
      // Children that are being stopped along with it do not go on; otherwise their reports are still to come.
      const children = this.activeChildren(sessionId).filter(
        ({ id }) => ending.kind === 'done' || !this.#halts.has(id),
      );
      settle(this.#core, sessionId, ending, { midRun, children });
      // Mail can land while an ending waits for room on the disk.
      if (ending.kind === 'done' && store.inbox.callsForRun(sessionId)) store.afterCommit(() => this.wake(sessionId));
    });
  }

  #halt(session: Session, ending: Ending): Promise<void> {
    this.#stopGathering(session.id);
    return this.#halts.halt(session, {
      thorough: !this.#closed.signal.aborted,
      evenInterrupted: ending.kind === 'stopped',
      end: (id, midRun) => this.#persist(id, () => this.#end(id, ending, midRun)),
    });
  }

  #persist(sessionId: string, write: () => unknown): Promise<void> {
    return retryWrite(this.#core, sessionId, write, this.#closed.signal);
  }
}
