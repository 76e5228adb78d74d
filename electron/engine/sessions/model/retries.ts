import { Fault } from '#shared/errors.ts';
import type { Throttle } from '../../providers/throttle.ts';
import type { Failure } from '../../providers/wire/failure.ts';
import type { Run } from '../run.ts';
import { waitToRetry } from './admission.ts';

const MAX_ATTEMPTS = 6;
/** Refusals in a row, while the endpoint serves nobody else either. */
const MAX_RATE_LIMITS = 8;
const FIRST_DELAY_MS = 500;
const SHORTEST_DELAY_MS = 25;
const MAX_DELAY_MS = 60_000;

/** The provider wants a shorter request. */
export class Overflow extends Fault {}

/** Decides, for one request, whether a failure is followed by another attempt, and waits for it. */
export class Retries {
  attempt = 1;
  readonly #run: Run;
  readonly #throttle: Throttle;
  #failures = 0;
  #limits = 0;
  #servedAtLimit = 0;

  constructor(run: Run, throttle: Throttle) {
    this.#run = run;
    this.#throttle = throttle;
  }

  /** Throws a `Fault` to give up. `cause` is the failure's message, with keys removed. */
  async after({ kind, delayMs }: Failure, cause: string): Promise<void> {
    this.attempt++;
    switch (kind) {
      case 'nudged':
        return;
      case 'rate-limit':
        return this.#rateLimited(delayMs, cause);
      case 'unreachable':
        // An address that has answered before is not wrong: its server is restarting, or the network is down.
        if (this.#throttle.served === 0) throw new Fault(cause, 'settings');
        return this.#backOff(delayMs, cause);
      case 'transient':
        return this.#backOff(delayMs, cause);
      case 'overflow':
        throw new Overflow(cause);
      case 'settings':
        throw new Fault(cause, 'settings');
      case 'refused':
      case 'fatal':
        throw new Fault(cause);
    }
  }

  async #backOff(asked: number | undefined, cause: string): Promise<void> {
    const delay = Math.max(asked ?? 0, FIRST_DELAY_MS * 2 ** this.#failures);
    if (++this.#failures >= MAX_ATTEMPTS) throw new Fault(`${cause} Gave up after ${MAX_ATTEMPTS} attempts.`);
    if (delay > MAX_DELAY_MS) this.#throttle.cool(delay, cause);
    else await waitToRetry(this.#run, delay, this.attempt, cause);
  }

  async #rateLimited(asked: number | undefined, cause: string): Promise<void> {
    const throttle = this.#throttle;
    this.#limits = throttle.served > this.#servedAtLimit ? 1 : this.#limits + 1;
    this.#servedAtLimit = throttle.served;
    // A time that has passed, as by a clock that is off, must not use up every attempt at once.
    const first = asked === undefined ? FIRST_DELAY_MS : SHORTEST_DELAY_MS;
    throttle.cool(asked || Math.min(MAX_DELAY_MS, first * 2 ** this.#limits), cause);
    if (this.#limits < MAX_RATE_LIMITS) return;
    this.#limits = 0;
    await this.#run.pauseTree({
      reason: 'rate-limit',
      cause: `${cause} It refused ${MAX_RATE_LIMITS} times in a row.`,
    });
    throttle.reopen();
  }
}
