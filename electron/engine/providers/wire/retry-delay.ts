const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const SPAN = /(\d+(?:\.\d+)?) ?(ms|milli|s|m|h|d)[a-z]*/gi;
const IN_WORDS = /(?:again|retry|resets?|wait)(?: (?:in|after|for))? ((?:\d+(?:\.\d+)? ?[a-z]+(?:,? (?:and )?)?)+)/i;
const IN_FIELD = /"(?:retry_?delay|retry_?after(?:_seconds)?|resets_in_seconds)":\s*"?(\d+(?:\.\d+)?)/i;

function spanMs(text: string): number | undefined {
  let total: number | undefined;
  for (const [, amount, unit = ''] of text.matchAll(SPAN)) {
    total = (total ?? 0) + Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 1);
  }
  return total;
}

/** How long a server asked us to wait: in a header, as seconds or a date, or only in the body. */
export function retryDelay(headers: Headers | undefined, body: string, now = Date.now()): number | undefined {
  const after = headers?.get('retry-after') || undefined;
  const delay = [
    Number(headers?.get('retry-after-ms') || undefined),
    Number(after) * 1000,
    Date.parse(after ?? '') - now,
    Number(IN_FIELD.exec(body)?.[1]) * 1000,
    spanMs(IN_WORDS.exec(body)?.[1] ?? ''),
  ].find(Number.isFinite);
  return delay === undefined ? undefined : Math.max(0, Math.ceil(delay));
}
