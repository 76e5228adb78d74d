import type { Budget } from '#shared/settings.ts';
import { tokensOf, totalUsage } from '#shared/usage.ts';
import { Signal } from '../../base/signal.ts';
import type { Price } from '../../providers/prices.ts';
import type { Store } from '../../store/store.ts';
import type { Run } from '../run.ts';

/** The least output that is worth a request, when nothing else is left to wait for. */
const MIN_OUTPUT = 256;
/** With less room than this for its reply, a request does better to wait for others to settle. */
const FAIR_OUTPUT = 4096;
/** With less of its room for thinking than this, a request would be cut off before it had said anything. */
const MIN_THINKING_SHARE = 0.25;

export interface Need {
  /** A high estimate of the prompt's tokens. */
  input: number;
  /** The most output that it could use. */
  output: number;
  /** How much of that is meant for thinking. */
  thinking: number;
  price: Price | undefined;
}

interface Reservation {
  maxOutput: number | undefined;
  /** Call it after the request's usage is committed, so that its tokens are never counted nowhere. */
  release(): void;
}

export type BudgetDecision =
  ({ kind: 'granted' } & Reservation) | { kind: 'wait'; settled: Signal } | { kind: 'spent'; cause: string };

interface Holds {
  open: Set<{ tokens: number; usd: number }>;
  settled: Signal;
}

const UNLIMITED: BudgetDecision = { kind: 'granted', maxOutput: undefined, release: () => {} };

function costOf({ input, price }: Need, output: number): number {
  // A prompt that is written to the cache can cost more than one that is not.
  return price ? Math.max(price({ input, cached: 0, output }), price({ input, cached: 0, written: input, output })) : 0;
}

/** How much output `usd` pays for, after the prompt. */
function outputWithin(usd: number, need: Need): number {
  const [prompt, whole] = [costOf(need, 0), costOf(need, need.output)];
  if (whole <= usd) return need.output;
  return prompt > usd ? -1 : Math.floor((need.output * (usd - prompt)) / (whole - prompt));
}

function dollars(usd: number): string {
  return `$${usd.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: 4 })}`;
}

/** Keeps each tree within its budget: a request starts only once the most that it can cost has been set aside. */
export class Ledger {
  readonly #store: Store;
  readonly #holds = new Map<string, Holds>();

  constructor(store: Store) {
    this.#store = store;
  }

  budgetOf({ session, settings }: Run): Budget {
    return this.#store.get(session.treeId).budget ?? settings.budget;
  }

  /** Checks and takes in one synchronous step, so that siblings cannot overshoot together. */
  reserve(run: Run, need: Need): BudgetDecision {
    const { tokens = Infinity, usd = Infinity } = this.budgetOf(run);
    if (tokens === Infinity && usd === Infinity) return UNLIMITED;
    const { treeId } = run.session;
    const spent = totalUsage(this.#store.subtree(treeId));
    const holds = this.#holds.get(treeId) ?? { open: new Set(), settled: new Signal() };
    const left = { tokens: tokens - tokensOf(spent), usd: usd - spent.usd };
    for (const hold of holds.open) {
      left.tokens -= hold.tokens;
      left.usd -= hold.usd;
    }
    const byTokens = Math.min(need.output, left.tokens - need.input);
    const maxOutput = Math.min(byTokens, usd === Infinity ? need.output : outputWithin(left.usd, need));
    const least = Math.min(
      need.output,
      holds.open.size > 0 ? FAIR_OUTPUT + need.thinking : MIN_OUTPUT + need.thinking * MIN_THINKING_SHARE,
    );
    if (maxOutput >= least) {
      const hold = { tokens: need.input + maxOutput, usd: costOf(need, maxOutput) };
      holds.open.add(hold);
      this.#holds.set(treeId, holds);
      const release = (): void => {
        holds.open.delete(hold);
        if (holds.open.size === 0) this.#holds.delete(treeId);
        holds.settled.emit();
      };
      return { kind: 'granted', maxOutput, release };
    }
    if (holds.open.size > 0) return { kind: 'wait', settled: holds.settled };
    const [cap, used, next] =
      byTokens < least
        ? [
            `${tokens.toLocaleString('en')} tokens`,
            ...[tokensOf(spent), need.input + least].map((count) => count.toLocaleString('en')),
          ]
        : [usd, spent.usd, costOf(need, least)].map(dollars);
    return {
      kind: 'spent',
      cause: `The budget of ${cap} is reached: ${used} spent, and the next request needs up to ${next}.`,
    };
  }
}
