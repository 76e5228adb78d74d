import { Signal } from '../base/signal.ts';

/** How long after the last refusal a model is trusted with any number of requests again. */
const FORGIVE_MS = 60_000;
/** A longer cooldown makes the model count as down. */
const SHORT_COOLDOWN_MS = 60_000;
/** How long a model counts as down after a request has given up on it. */
const DOWN_MS = 5 * 60_000;

/** What all sessions know together of one model's rate limit: alone, they would retry in step and all be refused. */
export class Throttle {
  readonly freed = new Signal();
  /** No request starts before this time. */
  until = 0;
  cause = '';
  /** How many requests the model has answered. */
  served = 0;
  #width = Infinity;
  #active = 0;
  #downUntil = 0;

  /** A request that has another model to go to should not wait for this one. */
  get down(): boolean {
    return Date.now() < this.#downUntil;
  }

  get full(): boolean {
    if (this.#width < Infinity && Date.now() > this.until + FORGIVE_MS) this.#width = Infinity;
    return this.#active >= Math.floor(this.#width);
  }

  enter(): void {
    this.#active++;
  }

  leave(served: boolean): void {
    this.#active--;
    if (served) {
      this.served++;
      this.#width += 0.5;
      this.#downUntil = Math.min(this.#downUntil, this.until);
    }
    this.freed.emit();
  }

  /** Starts or prolongs a cooldown. A burst of refusals narrows the way only once. */
  cool(delayMs: number, cause: string): void {
    const now = Date.now();
    if (now >= this.until) this.#width = Math.max(1, Math.min(this.#width, this.#active + 1) / 2);
    this.until = Math.max(this.until, now + delayMs);
    if (delayMs > SHORT_COOLDOWN_MS) this.#downUntil = this.until;
    this.cause = cause;
  }

  markDown(cause: string): void {
    this.#downUntil = Math.max(this.#downUntil, Date.now() + DOWN_MS);
    this.cause = cause;
  }

  reopen(): void {
    this.until = Math.min(this.until, Date.now());
    this.#downUntil = 0;
  }
}
