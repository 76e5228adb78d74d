import { Fault } from '#shared/errors.ts';
import { STOPPED } from '#shared/landing.ts';

interface Chore<Value> {
  sessionIds: string[];
  stop: AbortController;
  result: Promise<Value>;
}

/** Work of one kind that the person starts from the window. It has no run to be stopped with, so it is stopped from here. */
export class Chores<Value> {
  readonly #running = new Map<string, Chore<Value>>();

  /** Asking again for work that is under way, as a double click does, joins it. */
  run(sessionIds: string[], work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    const key = sessionIds.toSorted().join();
    const known = this.#running.get(key);
    if (known) return known.result;
    const stop = new AbortController();
    const result = work(stop.signal).finally(() => this.#running.delete(key));
    this.#running.set(key, { sessionIds, stop, result });
    return result;
  }

  /** Without a session, stops all. */
  async stop(sessionId?: string): Promise<void> {
    const chores = [...this.#running.values()].filter(({ sessionIds }) => !sessionId || sessionIds.includes(sessionId));
    for (const { stop } of chores) stop.abort(new Fault(STOPPED));
    await Promise.allSettled(chores.map(({ result }) => result));
  }
}
