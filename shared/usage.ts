export interface Usage {
  /** All prompt tokens, cached ones included. */
  input: number;
  cached: number;
  /** Prompt tokens that were written to the cache. */
  written?: number;
  output: number;
  /** The cost of the tokens whose price is known. */
  usd: number;
  /** What the cache saved, less what writing it cost. It is negative until enough has been read. */
  savedUsd?: number;
  /** Some tokens have no known price, so `usd` is only a lower bound. */
  unpriced: boolean;
  /** Some counts were estimated, because the provider sent none. */
  estimated: boolean;
}

/** How full a session's context was at its last request. */
export interface ContextFill {
  tokens: number;
  limit?: number;
}

export const NO_USAGE: Usage = { input: 0, cached: 0, output: 0, usd: 0, unpriced: false, estimated: false };

/** The optional fields, which are left out where no cache was used. */
export function cacheUsage(written: number | undefined, savedUsd: number): Pick<Usage, 'written' | 'savedUsd'> {
  return { ...(written ? { written } : {}), ...(savedUsd ? { savedUsd } : {}) };
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    cached: a.cached + b.cached,
    output: a.output + b.output,
    usd: a.usd + b.usd,
    unpriced: a.unpriced || b.unpriced,
    estimated: a.estimated || b.estimated,
    ...cacheUsage((a.written ?? 0) + (b.written ?? 0), (a.savedUsd ?? 0) + (b.savedUsd ?? 0)),
  };
}

export function totalUsage(sessions: Iterable<{ usage: Usage }>): Usage {
  let total = NO_USAGE;
  for (const { usage } of sessions) total = addUsage(total, usage);
  return total;
}

export function tokensOf({ input, output }: Usage): number {
  return input + output;
}

/** An external agent may spend without counting tokens. */
export function hasSpent(usage: Usage): boolean {
  return tokensOf(usage) > 0 || usage.usd > 0 || usage.unpriced;
}
