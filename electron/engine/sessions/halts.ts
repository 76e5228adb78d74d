import { messageOf } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import type { Core } from '../core.ts';
import type { Runs } from './runs.ts';

export interface HaltOrder {
  /** Whether features end what they run for the session, such as its background commands. */
  thorough: boolean;
  /** Whether a session that was already interrupted is ended as well. */
  evenInterrupted: boolean;
  /** Stores the ending of a session that was unfinished. */
  end(sessionId: string, midRun: boolean): Promise<void>;
}

/** The sessions that are being stopped. Nothing can wake one until that is over. */
export class Halts {
  readonly #core: Core;
  readonly #runs: Runs;
  readonly #open = new Map<string, { over: Promise<void>; wakeAfter: boolean }>();

  constructor(core: Core, runs: Runs) {
    this.#core = core;
    this.#runs = runs;
  }

  has(sessionId: string): boolean {
    return this.#open.has(sessionId);
  }

  /** Keeps a wake-up that crossed the stop for afterwards. False if the session is not being stopped. */
  defer(sessionId: string): boolean {
    const halt = this.#open.get(sessionId);
    if (halt) halt.wakeAfter = true;
    return halt !== undefined;
  }

  /** Closes the session at once, and resolves when it has ended. */
  halt(session: Session, order: HaltOrder): Promise<void> {
    const { id } = session;
    const known = this.#open.get(id);
    if (known) return known.over;
    const status = this.#runs.ownStatus(session);
    const live = this.#runs.of(id);
    const windDown = async (): Promise<void> => {
      await live?.over;
      if (order.thorough) await this.#stopFeatures(session);
      const unfinished = isActive(status) || (status.kind === 'interrupted' && order.evenInterrupted);
      if (unfinished) await order.end(id, live !== undefined && !live.resting);
      this.#open.delete(id);
      if (halt.wakeAfter) this.#core.sessions.wake(id);
    };
    const halt = { over: windDown(), wakeAfter: false };
    this.#open.set(id, halt);
    live?.run.abort();
    return halt.over;
  }

  async #stopFeatures(session: Session): Promise<void> {
    const { features, host } = this.#core;
    for (const hook of await Promise.allSettled(features.map(async (feature) => feature.onStop?.(session)))) {
      if (hook.status === 'rejected') host.log('error', `Stopping ${session.id}: ${messageOf(hook.reason)}`);
    }
  }
}
