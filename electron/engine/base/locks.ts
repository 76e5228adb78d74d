/** Makes work on the same key take turns, in the order it arrived. */
export class Locks {
  readonly #last = new Map<string, Promise<unknown>>();

  /**
   * All keys are queued for in one step, so two holders can never wait for each other. `signal` ends only the wait:
   * work that has begun is seen through.
   */
  hold<Value>(keys: string | readonly string[], work: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    const all = [keys].flat();
    return new Promise((resolve, reject) => {
      const giveUp = (): void => reject(signal?.reason);
      signal?.throwIfAborted();
      signal?.addEventListener('abort', giveUp, { once: true });
      const turn = Promise.all(all.map((key) => this.#last.get(key)))
        .then(() => {
          signal?.removeEventListener('abort', giveUp);
          signal?.throwIfAborted();
          return work();
        })
        .then(resolve, reject)
        .then(() => {
          for (const key of all) if (this.#last.get(key) === turn) this.#last.delete(key);
        });
      for (const key of all) this.#last.set(key, turn);
    });
  }

  /** Resolves once all that is held or queued now has ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#last.values());
  }
}
