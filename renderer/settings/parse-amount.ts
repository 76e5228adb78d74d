import { Fault } from '#shared/errors.ts';

const SCALES: Record<string, number> = { '': 1, k: 1e3, m: 1e6 };

/** Reads `1,500`, `200k` and `$2.50`. `2,5` is refused: taking it for 25 would raise a budget tenfold. */
export function parseAmount(text: string, allow: { fractional?: boolean; zero?: boolean } = {}): number | undefined {
  if (text.trim() === '') return undefined;
  const [, digits, scale = ''] =
    /^\$?\s*((?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?)\s*([km]?)$/i.exec(text.trim()) ?? [];
  if (!digits) throw new Fault(allow.fractional ? 'Enter a number, such as 2.50.' : 'Enter a number.', 'usage');
  const amount = Number((Number(digits.replaceAll(',', '')) * (SCALES[scale.toLowerCase()] ?? 1)).toPrecision(15));
  if (!allow.fractional && text.includes('$')) throw new Fault('Enter a count, not dollars.', 'usage');
  if (amount > Number.MAX_SAFE_INTEGER) throw new Fault('That is too large. Leave it empty for no limit.', 'usage');
  if (amount === 0 && !allow.zero) throw new Fault('It must be more than 0.', 'usage');
  if (!allow.fractional && !Number.isInteger(amount)) throw new Fault('Enter a whole number.', 'usage');
  return amount;
}

/** For a field that is checked as it is typed in. */
export function readAmount(text: string, allow?: { fractional?: boolean }): { value?: number; error?: string } {
  try {
    return { value: parseAmount(text, allow) };
  } catch (error) {
    if (error instanceof Fault) return { error: error.message };
    throw error;
  }
}
