import type { Pause } from '#shared/status.ts';
import type { Store } from '../store/store.ts';
import { Bell } from './bell.ts';

/** Holds whole trees. The pause itself is a fact of the root, so it shows in the window and outlives a reload. */
export class Pauses {
  readonly #store: Store;
  readonly #changed = new Bell();

  constructor(store: Store) {
    this.#store = store;
  }

  of(treeId: string): Pause | undefined {
    return this.#store.get(treeId).pause;
  }

  /** An earlier pause stands, so that one which ends by itself cannot lift the person's. */
  impose(treeId: string, pause: Pause): void {
    if (!this.of(treeId)) this.#store.set(treeId, { key: 'pause', value: pause });
  }

  lift(treeId: string): void {
    if (!this.of(treeId)) return;
    this.#store.set(treeId, { key: 'pause', value: undefined });
    this.#store.afterCommit(() => this.#changed.ring());
  }

  async lifted(treeId: string, signal: AbortSignal): Promise<void> {
    for (let pause = this.of(treeId); pause; pause = this.of(treeId)) {
      const left = (pause.until ?? Infinity) - Date.now();
      if (left <= 0) return this.lift(treeId);
      // Timers stand still while the machine sleeps, so the clock is read again each minute.
      const timer = setTimeout(() => this.#changed.ring(), Math.min(left, 60_000));
      await this.#changed.next(signal);
      clearTimeout(timer);
      signal.throwIfAborted();
    }
  }
}
