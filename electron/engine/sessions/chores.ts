import { Fault } from '#shared/errors.ts';

/** Work that the person starts from the window. It has no run to be stopped with, so it is stopped from here. */
export class Chores {
  readonly #running = new Set<{ sessionIds: string[]; stop: AbortController; ended: Promise<unknown> }>();

  run<Value>(sessionIds: string[], work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    const stop = new AbortController();
    const result = work(stop.signal);
    const forget = (): boolean => this.#running.delete(chore);
    const chore = { sessionIds, stop, ended: result.then(forget, forget) };
    this.#running.add(chore);
    return result;
  }

  /** Without a session, stops all. */
  async stop(sessionId?: string): Promise<void> {
    const chores = [...this.#running].filter(({ sessionIds }) => !sessionId || sessionIds.includes(sessionId));
    for (const { stop } of chores) stop.abort(new Fault('Stopped. No file was changed.'));
    await Promise.all(chores.map(({ ended }) => ended));
  }
}
