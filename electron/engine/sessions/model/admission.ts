// When a request may be sent: within the budget and the rate limit, and again after a failure.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Fault } from '#shared/errors.ts';
import type { Model } from '../../providers/model.ts';
import { unpricedFault } from '../../providers/prices.ts';
import type { Failure } from '../../providers/wire/failure.ts';
import type { Run } from '../run.ts';
import { Unavailable } from './choice.ts';
import { type Ledger, type Need, needsPrice } from './ledger.ts';

/** A longer rate limit pauses the tree. */
const LONGEST_WAIT_MS = 5 * 60_000;
const MAX_JITTER_MS = 1000;
const MAX_ATTEMPTS = 6;
/** Refusals in a row, while the model serves nobody else either. */
const MAX_RATE_LIMITS = 8;
const FIRST_DELAY_MS = 500;
const SHORTEST_DELAY_MS = 25;
const MAX_DELAY_MS = 60_000;

interface Admission {
  maxOutput: number | undefined;
  /** Gives back the request's place and its share of the budget. */
  release(served: boolean): void;
}

/** The provider wants a shorter request. */
export class Overflow extends Fault {}

/** Shows the session as retrying for `ms`. Returns whether the person cut the wait short. Ends early on Stop. */
async function waitToRetry(run: Run, ms: number, attempt: number, cause: string): Promise<boolean> {
  if (run.signal.aborted) return false;
  // Siblings that fail together must not come back together.
  const wait = Math.ceil(ms + Math.random() * Math.min(MAX_JITTER_MS, ms / 4));
  const over = new AbortController();
  const cutShort = (): void => over.abort();
  const stopListening = run.onNudge(cutShort);
  run.signal.addEventListener('abort', cutShort);
  try {
    run.show({ kind: 'retrying', at: Date.now() + wait, attempt, cause });
    return await sleep(wait, false, { signal: over.signal }).catch(() => !run.signal.aborted);
  } finally {
    run.signal.removeEventListener('abort', cutShort);
    stopListening();
  }
}

async function sitOutCooldown(run: Run, { throttle }: Model, attempt: number): Promise<void> {
  const { until, cause } = throttle;
  if (until - Date.now() > LONGEST_WAIT_MS) await run.pauseTree({ reason: 'rate-limit', cause, until });
  else if (!(await waitToRetry(run, until - Date.now(), attempt, cause))) return;
  if (throttle.until === until) throttle.reopen();
}

/** Waits until a request may start, and takes its place at the endpoint and its share of the budget. */
export async function admit(
  run: Run,
  model: Model,
  ledger: Ledger,
  { attempt, ...need }: Omit<Need, 'price'> & { attempt: number },
  confirmModel: () => void,
): Promise<Admission> {
  const { throttle } = model;
  for (;;) {
    const budget = ledger.budgetOf(run);
    const price = budget.usd || budget.dailyUsd ? await model.price() : undefined;
    await run.proceed();
    confirmModel();
    if (!isDeepStrictEqual(budget, ledger.budgetOf(run))) continue;
    if (!price && needsPrice(budget, model)) throw unpricedFault(model.target);
    if (throttle.until > Date.now()) {
      await sitOutCooldown(run, model, attempt);
      continue;
    }
    if (throttle.full) {
      run.show({
        kind: 'working',
        phase: 'model',
        activity: "Waiting its turn under the provider's rate limit",
        held: true,
      });
      await throttle.freed.next(run.signal);
      continue;
    }
    const decision = ledger.reserve(run, { ...need, price });
    if (decision.kind === 'granted') {
      throttle.enter();
      const release = (served: boolean): void => {
        decision.release();
        throttle.leave(served);
      };
      return { maxOutput: decision.maxOutput, release };
    }
    if (decision.kind === 'spent') await run.pauseTree(decision.pause);
    else {
      run.show({ kind: 'working', phase: 'model', activity: 'Waiting for room in the budget', held: true });
      await decision.settled(run.signal);
    }
  }
}

/** Decides, for one request, whether a failure is followed by another attempt, and waits for it. */
export class Retries {
  attempt = 1;
  readonly #run: Run;
  readonly #model: Pick<Model, 'throttle' | 'endpoint'>;
  readonly #confirmModel: () => void;
  #failures = 0;
  #limits = 0;
  #servedAtLimit = 0;

  constructor(run: Run, model: Pick<Model, 'throttle' | 'endpoint'>, confirmModel: () => void) {
    this.#run = run;
    this.#model = model;
    this.#confirmModel = confirmModel;
  }

  /** Throws a `Fault` to give up. `cause` is the failure's message, with keys removed. */
  async after(failure: Failure, cause: string): Promise<void> {
    const { kind, delayMs } = failure;
    this.attempt++;
    switch (kind) {
      case 'nudged':
        return;
      case 'rate-limit':
        return this.#rateLimited(delayMs, cause);
      case 'unreachable':
        // An address that has answered before is not wrong: its server is restarting, or the network is down.
        if (this.#model.endpoint.hasAnswered) return this.#backOff(delayMs, cause);
        if (this.#run.settings.fallbackModels.length > 0) this.#model.throttle.markDown(cause);
        throw new Unavailable(cause, 'settings');
      case 'transient':
        return this.#backOff(delayMs, cause);
      case 'overflow':
        throw new Overflow(cause);
      case 'settings':
        throw new Fault(cause, 'settings');
      case 'refused':
      case 'fatal':
        throw new Fault(cause, 'failed', { cause: failure });
    }
  }

  async #backOff(asked: number | undefined, cause: string): Promise<void> {
    const delay = Math.max(asked ?? 0, FIRST_DELAY_MS * 2 ** this.#failures);
    if (++this.#failures >= MAX_ATTEMPTS) {
      this.#model.throttle.markDown(cause);
      throw new Unavailable(`${cause} Gave up after ${MAX_ATTEMPTS} attempts.`);
    }
    if (delay > MAX_DELAY_MS) this.#model.throttle.cool(delay, cause);
    else await waitToRetry(this.#run, delay, this.attempt, cause);
  }

  async #rateLimited(asked: number | undefined, cause: string): Promise<void> {
    const { throttle } = this.#model;
    this.#limits = throttle.served > this.#servedAtLimit ? 1 : this.#limits + 1;
    this.#servedAtLimit = throttle.served;
    // A time that has passed, as by a clock that is off, must not use up every attempt at once.
    const first = asked === undefined ? FIRST_DELAY_MS : SHORTEST_DELAY_MS;
    throttle.cool(asked || Math.min(MAX_DELAY_MS, first * 2 ** this.#limits), cause);
    if (this.#limits < MAX_RATE_LIMITS) return;
    this.#limits = 0;
    throttle.markDown(cause);
    this.#confirmModel();
    await this.#run.pauseTree({
      reason: 'rate-limit',
      cause: `${cause} It refused ${MAX_RATE_LIMITS} times in a row.`,
    });
    throttle.reopen();
  }
}
