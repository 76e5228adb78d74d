import { startOfDay } from '#shared/days.ts';
import { rethrowBug } from '#shared/errors.ts';
import type { Budget, Settings } from '#shared/settings.ts';
import type { Pause } from '#shared/status.ts';
import { tokensOf, totalUsage } from '#shared/usage.ts';
import { Signal } from '../../base/signal.ts';
import type { Caller } from '../../calls/tool.ts';
import type { Model } from '../../providers/model.ts';
import type { Price } from '../../providers/prices.ts';
import type { Store } from '../../store/store.ts';

/** The least output that is worth a request, when nothing else is left to wait for. */
const MIN_OUTPUT = 256;
/** With less room than this for its reply, a request does better to wait for others to settle. */
const FAIR_OUTPUT = 4096;
/** With less of its room for thinking than this, a request would be cut off before it had said anything. */
const MIN_THINKING_SHARE = 0.25;
/** Another process gives no signal when its requests end. */
const LOOK_AGAIN_MS = 500;

type Spender = Pick<Caller, 'session' | 'settings'>;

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
  | ({ kind: 'granted' } & Reservation)
  | { kind: 'wait'; settled(signal: AbortSignal): Promise<unknown> }
  | { kind: 'spent'; pause: Pause };

export type ShareDecision =
  { kind: 'granted'; share: Budget; release(): void } | Exclude<BudgetDecision, { kind: 'granted' }>;

interface Hold {
  treeId: string;
  tokens: number;
  usd: number;
}

/** One limit on spending, as it stands now. */
export interface Cap {
  unit: 'tokens' | 'usd';
  /** It is for all trees of the home together, until midnight. */
  daily: boolean;
  limit: number;
  spent: number;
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

function amountIn({ unit }: Cap, amount: number): string {
  return unit === 'usd' ? dollars(amount) : amount.toLocaleString('en');
}

/** Such as "daily budget of $5.00". */
export function capName(cap: Cap): string {
  return `${cap.daily ? 'daily ' : ''}budget of ${amountIn(cap, cap.limit)}${cap.unit === 'tokens' ? ' tokens' : ''}`;
}

export function pauseAt(cap: Cap, detail: string): Pause {
  const cause = `The ${capName(cap)} is reached: ${amountIn(cap, cap.spent)} spent${detail}`;
  return { reason: 'budget', cause, ...(cap.daily && { until: startOfDay(Date.now(), 1) }) };
}

/** A model on the person's own machine adds nothing to the day's bill. */
export function needsPrice({ usd, dailyUsd }: Settings['budget'], { local, target }: Model): boolean {
  return usd !== undefined || (dailyUsd !== undefined && !local && !target.provider.fetch);
}

function sum(holds: Hold[], unit: Cap['unit']): number {
  return holds.reduce((total, hold) => total + hold[unit], 0);
}

/** Keeps each tree and each day within its budget: a request starts only once the most that it can cost has been set aside. */
export class Ledger {
  readonly #store: Store;
  readonly #holds = new Set<Hold>();
  readonly #settled = new Signal();

  constructor(store: Store) {
    this.#store = store;
  }

  /** A tree's own budget replaces the one in the settings, but not the daily one. */
  budgetOf({ session, settings }: Spender): Settings['budget'] {
    return { ...(this.#store.get(session.treeId).budget ?? settings.budget), dailyUsd: settings.budget.dailyUsd };
  }

  capsOf(spender: Spender): Cap[] {
    const { tokens, usd, dailyUsd } = this.budgetOf(spender);
    const caps: Cap[] = [];
    if (tokens || usd) {
      const spent = totalUsage(this.#store.subtree(spender.session.treeId));
      if (tokens) caps.push({ unit: 'tokens', daily: false, limit: tokens, spent: tokensOf(spent) });
      if (usd) caps.push({ unit: 'usd', daily: false, limit: usd, spent: spent.usd });
    }
    if (dailyUsd) caps.push({ unit: 'usd', daily: true, limit: dailyUsd, spent: this.#store.spending.usdToday() });
    return caps;
  }

  /** Checks and takes in one synchronous step, and for a daily cap in one transaction, so that nobody can overshoot together. */
  reserve(spender: Spender, need: Need): BudgetDecision {
    const daily = spender.settings.budget.dailyUsd !== undefined;
    return daily ? this.#store.transact(() => this.#decide(spender, need)) : this.#decide(spender, need);
  }

  /** Sets one of `parts` of what is left aside for another Coppice to spend. All of it is given only when nobody holds any. */
  share(spender: Spender, parts: number): ShareDecision {
    return this.#store.transact(() => {
      const { treeId } = spender.session;
      const caps = this.capsOf(spender);
      const daily = caps.some((cap) => cap.daily);
      const share: Budget = {};
      for (const cap of caps) {
        const held = this.#held(cap, treeId);
        const exact = (cap.limit - cap.spent - held) / parts;
        const part = cap.unit === 'tokens' ? Math.ceil(exact) : exact;
        if (held > 0 && (part <= 0 || parts === 1)) return this.#wait(daily);
        if (part <= 0) return { kind: 'spent', pause: pauseAt(cap, '.') };
        share[cap.unit] = Math.min(part, share[cap.unit] ?? Infinity);
      }
      return { kind: 'granted', share, release: this.#hold({ treeId, tokens: 0, usd: 0, ...share }, daily) };
    });
  }

  #decide(spender: Spender, need: Need): BudgetDecision {
    const caps = this.capsOf(spender).filter(({ unit }) => unit === 'tokens' || need.price);
    if (caps.length === 0) return UNLIMITED;
    const { treeId } = spender.session;
    let maxOutput = need.output;
    let waits = false;
    for (const cap of caps) {
      const held = this.#held(cap, treeId);
      const left = cap.limit - cap.spent - held;
      const room = cap.unit === 'usd' ? outputWithin(left, need) : left - need.input;
      const least = Math.min(
        need.output,
        held > 0 ? FAIR_OUTPUT + need.thinking : MIN_OUTPUT + need.thinking * MIN_THINKING_SHARE,
      );
      if (room < least && held === 0) {
        const next = amountIn(cap, cap.unit === 'usd' ? costOf(need, least) : need.input + least);
        return { kind: 'spent', pause: pauseAt(cap, `, and the next request needs up to ${next}.`) };
      }
      waits ||= room < least;
      maxOutput = Math.min(maxOutput, room);
    }
    const daily = caps.some((cap) => cap.daily);
    if (waits) return this.#wait(daily);
    const release = this.#hold({ treeId, tokens: need.input + maxOutput, usd: costOf(need, maxOutput) }, daily);
    return { kind: 'granted', maxOutput, release };
  }

  #held(cap: Cap, treeId: string): number {
    const open = [...this.#holds].filter((hold) => cap.daily || hold.treeId === treeId);
    return sum(open, cap.unit) + (cap.daily ? this.#store.spending.reservedElsewhere() : 0);
  }

  #wait(daily: boolean): Extract<BudgetDecision, { kind: 'wait' }> {
    const settled = async (signal: AbortSignal): Promise<void> => {
      const timer = daily ? setTimeout(() => this.#settled.emit(), LOOK_AGAIN_MS) : undefined;
      await this.#settled.next(signal);
      clearTimeout(timer);
    };
    return { kind: 'wait', settled };
  }

  /** Returns what gives it back. */
  #hold(hold: Hold, daily: boolean): () => void {
    const { spending } = this.#store;
    if (daily) spending.reserve(sum([...this.#holds, hold], 'usd'));
    this.#store.afterCommit(() => this.#holds.add(hold));
    return () => {
      this.#holds.delete(hold);
      this.#settled.emit();
      try {
        if (daily) spending.reserve(sum([...this.#holds], 'usd'));
      } catch (error) {
        // On a full disk too much stays set aside, until this process next writes its sum or ends.
        rethrowBug(error);
      }
    };
  }
}
