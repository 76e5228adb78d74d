/** Lets many waiters hear of one recurring thing. */
export class Signal {
  readonly #waiters = new Set<() => void>();

  emit(): void {
    for (const waiter of [...this.#waiters]) waiter();
  }

  /** Returns the function that ends the subscription. */
  listen(listener: () => void): () => void {
    this.#waiters.add(listener);
    return () => this.#waiters.delete(listener);
  }

  /** True at the next emit; false if `until` aborts first. */
  next(until: AbortSignal): Promise<boolean> {
    if (until.aborted) return Promise.resolve(false);
    return new Promise((resolve) => {
      const waiter = (): void => {
        this.#waiters.delete(waiter);
        until.removeEventListener('abort', waiter);
        resolve(!until.aborted);
      };
      this.#waiters.add(waiter);
      until.addEventListener('abort', waiter);
    });
  }
}
