import { tokensOf, type Usage } from '#shared/usage.ts';

export { plural } from '#shared/plural.ts';
export { hasSpent } from '#shared/usage.ts';

const MINUTE = 60;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** `14s`, `2m 10s`, `1h 5m`. */
export function formatDuration(ms: number): string {
  const seconds = Math.floor(Math.max(0, ms) / 1000);
  if (seconds === 0 && ms >= 100) return `0.${Math.floor(ms / 100)}s`;
  if (seconds < MINUTE) return `${seconds}s`;
  if (seconds < HOUR) return `${Math.floor(seconds / MINUTE)}m ${seconds % MINUTE}s`;
  return `${Math.floor(seconds / HOUR)}h ${Math.floor((seconds % HOUR) / MINUTE)}m`;
}

/** `just now`, `5m ago`, `3h ago`, `12d ago`. */
export function formatAge(at: number, now: number): string {
  const seconds = (now - at) / 1000;
  if (seconds < MINUTE) return 'just now';
  if (seconds < HOUR) return `${Math.floor(seconds / MINUTE)}m ago`;
  if (seconds < DAY) return `${Math.floor(seconds / HOUR)}h ago`;
  return `${Math.floor(seconds / DAY)}d ago`;
}

/** The time of day, with the date unless it is today. */
export function formatTime(at: number): string {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, { dateStyle: today ? undefined : 'medium', timeStyle: 'short' });
}

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat('en-US');

/** `950`, `12.4k`, `1.2M`. */
export function formatTokens(count: number): string {
  return compact.format(count).replace('K', 'k');
}

/** `12,400`. */
export function formatNumber(count: number): string {
  return whole.format(count);
}

export function formatDollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

/** `~` marks an estimate and `≥` a sum that leaves out tokens without a price. */
export function formatCost({ usd, unpriced, estimated }: Usage): string {
  if (unpriced && usd < 0.01) return 'unknown';
  return `${unpriced ? '≥' : ''}${estimated ? '~' : ''}${formatDollars(usd)}`;
}

export function formatUsedTokens(usage: Usage): string {
  return `${usage.estimated ? '~' : ''}${formatTokens(tokensOf(usage))}`;
}

/** The cost or, where there is no price, the tokens. `brief` leaves it to the tokens to imply that. */
export function formatSpend(usage: Usage, { brief = false } = {}): string {
  const cost = formatCost(usage);
  if (cost !== 'unknown') return cost;
  if (tokensOf(usage) === 0) return 'cost unknown';
  return `${formatUsedTokens(usage)} tokens${brief ? '' : ', cost unknown'}`;
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}
