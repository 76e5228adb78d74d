import PQueue from 'p-queue';
import type { Session } from '#shared/session.ts';
import type { Status } from '#shared/status.ts';
import type { Core } from '../core.ts';
import { type Commons, LiveRun } from './live-run.ts';

export interface Occupancy {
  run: LiveRun;
  /** Settles when its work has returned, well or not. */
  over: Promise<unknown>;
  /** For a run that is only borrowed: the status that the session goes back to. */
  resting?: Status;
}

/** The runs of this process, at most one a session. */
export class Runs {
  readonly #core: Core;
  readonly #commons: Commons;
  readonly #bySession = new Map<string, Occupancy>();
  /** A few runs start in each turn of the event loop, since a wide fan-out in one turn would freeze the window. */
  readonly #starts = new PQueue({ intervalCap: 8, interval: 1 });

  constructor(core: Core, commons: Commons) {
    this.#core = core;
    this.#commons = commons;
    core.store.onEvent((event) => this.of(event.sessionId)?.run.hear(event));
  }

  of(sessionId: string): Occupancy | undefined {
    return this.#bySession.get(sessionId);
  }

  /** The session's status, leaving aside any upkeep that it is lent to. */
  ownStatus({ id, status }: Session): Status {
    return this.of(id)?.resting ?? status;
  }

  occupy<Value>(sessionId: string, work: (run: LiveRun) => Promise<Value>, resting?: Status): Promise<Value> {
    const run = new LiveRun(this.#core, this.#commons, sessionId);
    const working = this.#starts.add(() => run).then(work);
    this.#bySession.set(sessionId, { run, over: working.catch(() => {}), resting });
    return working;
  }

  vacate(sessionId: string): void {
    this.of(sessionId)?.run.end();
    this.#bySession.delete(sessionId);
  }
}
