import { setTimeout as sleep } from 'node:timers/promises';
import type { Model } from '../../providers/model.ts';
import { unpricedFault } from '../../providers/prices.ts';
import type { Run } from '../run.ts';
import type { Ledger, Reservation } from './ledger.ts';

/** A longer rate limit pauses the tree. */
const LONGEST_WAIT_MS = 5 * 60_000;
const MAX_JITTER_MS = 1000;

/** Shows the session as retrying for `ms`. Returns whether the person cut the wait short. Ends early on Stop. */
export async function waitToRetry(run: Run, ms: number, attempt: number, cause: string): Promise<boolean> {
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

async function sitOutCooldown(run: Run, { endpoint: { throttle } }: Model, attempt: number): Promise<void> {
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
  ask: { input: number; output: number; attempt: number },
): Promise<Reservation> {
  const { throttle } = model.endpoint;
  for (;;) {
    const inDollars = ledger.budgetOf(run).usd !== undefined;
    const price = inDollars ? await model.price() : undefined;
    if (inDollars && !price) throw unpricedFault(model.target);
    await run.proceed();
    if (inDollars !== (ledger.budgetOf(run).usd !== undefined)) continue;
    if (throttle.until > Date.now()) {
      await sitOutCooldown(run, model, ask.attempt);
      continue;
    }
    if (throttle.full) {
      run.show({ kind: 'working', phase: 'model', activity: "Waiting its turn under the provider's rate limit" });
      await throttle.freed.next(run.signal);
      continue;
    }
    const verdict = ledger.reserve(run, { input: ask.input, output: ask.output, price });
    if (verdict.kind === 'granted') {
      throttle.enter();
      return verdict;
    }
    if (verdict.kind === 'spent') await run.pauseTree({ reason: 'budget', cause: verdict.cause });
    else {
      run.show({ kind: 'working', phase: 'model', activity: 'Waiting for room in the budget' });
      await verdict.settled.next(run.signal);
    }
  }
}
