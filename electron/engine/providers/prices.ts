import { Fault } from '#shared/errors.ts';
import type { Target } from './target.ts';
import type { Counts } from './wire/decoder.ts';

/** What one request costs, in dollars. */
export type Price = (counts: Counts) => number;

export interface Listing {
  price: Price | undefined;
  context: number | undefined;
}

/** `rates` are dollars for a million tokens. */
export function priceFromSettings(rates: {
  input: number;
  output: number;
  cached?: number;
  cacheWrite?: number;
}): Price {
  const { cached: read = rates.input, cacheWrite: write = rates.input } = rates;
  return ({ input, cached, written = 0, output }) =>
    ((input - cached - written) * rates.input + cached * read + written * write + output * rates.output) / 1e6;
}

/** Finds a model in the bundled catalogue: at its endpoint's prices, or behind an unknown gateway at its maker's. */
export async function lookUp({
  provider,
  id,
}: {
  provider: { baseURL: string };
  id: string;
}): Promise<Listing | undefined> {
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const seller = findProvider({ providerApiUrl: provider.baseURL });
  const name = seller ? id : id.slice(id.lastIndexOf('/') + 1);
  const found = calcPrice({ input_tokens: 1 }, name, seller && { providerId: seller.id });
  if (!found) return undefined;
  const price: Price = ({ input, cached, written = 0, output }) => {
    const usage = {
      input_tokens: input,
      cache_read_tokens: cached,
      cache_write_tokens: written,
      output_tokens: output,
    };
    return calcPrice(usage, name, { providerId: found.provider.id })?.total_price ?? 0;
  };
  // An entry without rates is as often unpriced as free.
  const priced = found.model_price.input_mtok !== undefined || id.endsWith(':free');
  return { price: priced ? price : undefined, context: found.model.context_window };
}

export function unpricedFault({ provider, id, ref }: Target): Fault {
  return new Fault(
    `A dollar budget cannot be kept, because the price of "${ref}" is unknown. Set providers.${provider.name}.models["${id}"].price in the settings, or use a token budget.`,
    'settings',
  );
}
