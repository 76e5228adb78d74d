import type { DailySpending } from '#shared/api/spending.ts';
import { addUsage, NO_USAGE, tokensOf, type Usage } from '#shared/usage.ts';
import { formatCost, formatDollars, formatTokens, formatUsedTokens } from '../ui/format.ts';

/** What the bars stand for. */
export interface Measure {
  of(usage: Usage): number;
  format(usage: Usage): string;
  scale(amount: number): string;
}

export const MEASURES = {
  cost: { of: ({ usd }: Usage): number => usd, format: formatCost, scale: formatDollars },
  tokens: { of: tokensOf, format: formatUsedTokens, scale: formatTokens },
} satisfies Record<string, Measure>;

export function totalsBy(rows: DailySpending[], key: 'day' | 'project' | 'model' | 'agent'): Map<string, Usage> {
  const totals = new Map<string, Usage>();
  for (const row of rows) totals.set(row[key], addUsage(totals.get(row[key]) ?? NO_USAGE, row.usage));
  return totals;
}

export function formatDay(day: string): string {
  return new Date(`${day}T12:00`).toLocaleDateString(undefined, { month: 'short', day: 'numeric' });
}
