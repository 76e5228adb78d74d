export interface Truncation {
  /** How much of what is kept comes from the start. Default: half. */
  headShare?: number;
  /** What stands in place of the middle. */
  gap?(leftOut: number): string;
}

/** Keeps `limit` characters of a longer text, from its start and its end. */
export function truncate(text: string, limit: number, { headShare = 0.5, gap }: Truncation = {}): string {
  const leftOut = text.length - limit;
  if (leftOut <= 0) return text;
  const head = Math.ceil(limit * headShare);
  return text.slice(0, head) + (gap?.(leftOut) ?? `\n[${leftOut} characters left out]\n`) + text.slice(head + leftOut);
}
