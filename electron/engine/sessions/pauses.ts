import { isDeepStrictEqual } from 'node:util';
import type { Pause } from '#shared/status.ts';
import { Signal } from '../base/signal.ts';
import type { Store } from '../store/store.ts';

/** Holds whole trees. The pause itself is a fact of the root, so it shows in the window and outlives a reload. */
export class Pauses {
  readonly #store: Store;
  readonly #changed = new Signal();

  constructor(store: Store) {
    this.#store = store;
  }

  of(treeId: string): Pause | undefined {
    return this.#store.get(treeId).pause;
  }

  /** An earlier pause stands, unless it would end by itself and this one would not. */
  impose(treeId: string, pause: Pause): void {
    const earlier = this.of(treeId);
    if (!earlier || (earlier.until !== undefined && pause.until === undefined)) this.#change(treeId, pause);
  }

  lift(treeId: string): void {
    if (this.of(treeId)) this.#change(treeId, undefined);
  }

  /** Resolves when the tree's pause has been lifted or replaced. */
  async over(treeId: string, signal: AbortSignal): Promise<void> {
    const pause = this.of(treeId);
    while (pause && isDeepStrictEqual(pause, this.of(treeId))) {
      const left = (pause.until ?? Infinity) - Date.now();
      if (left <= 0) return this.lift(treeId);
      // Timers stand still while the machine sleeps, so the clock is read again each minute.
      const timer = setTimeout(() => this.#changed.emit(), Math.min(left, 60_000));
      await this.#changed.next(signal);
      clearTimeout(timer);
      signal.throwIfAborted();
    }
  }

  #change(treeId: string, pause: Pause | undefined): void {
    this.#store.set(treeId, { key: 'pause', value: pause });
    this.#store.afterCommit(() => this.#changed.emit());
  }
}
