const SCALES: Record<string, number> = { '': 1, k: 1e3, m: 1e6 };

/** Reads `250000`, `250,000`, `250k`, `1.5M` or `$2.50`. Blank is `undefined`; anything else that is no positive amount is NaN. */
export function parseAmount(text: string): number | undefined {
  if (text.trim() === '') return undefined;
  // A comma is only ever a thousands separator: reading `2,50` as 250 would raise a cap a hundredfold.
  const [, digits = '', suffix = ''] =
    /^\$?((?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?)\s*([km]?)$/i.exec(text.trim()) ?? [];
  const amount = Number(digits.replaceAll(',', '')) * (SCALES[suffix.toLowerCase()] ?? 1);
  return amount > 0 ? amount : Number.NaN;
}
