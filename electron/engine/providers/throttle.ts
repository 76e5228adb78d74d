import { Signal } from '../base/signal.ts';

/** How long after the last refusal an endpoint is trusted with any number of requests again. */
const FORGIVE_MS = 60_000;

/** What all sessions know together of one endpoint's rate limit: alone, they would retry in step and all be refused. */
export class Throttle {
  readonly freed = new Signal();
  /** No request starts before this time. */
  until = 0;
  cause = '';
  /** How many requests the endpoint has answered. */
  served = 0;
  #width = Infinity;
  #active = 0;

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
    }
    this.freed.emit();
  }

  /** Starts or prolongs a cooldown. A burst of refusals narrows the way only once. */
  cool(delayMs: number, cause: string): void {
    const now = Date.now();
    if (now >= this.until) this.#width = Math.max(1, Math.min(this.#width, this.#active + 1) / 2);
    this.until = Math.max(this.until, now + delayMs);
    this.cause = cause;
  }

  reopen(): void {
    this.until = Math.min(this.until, Date.now());
  }
}
