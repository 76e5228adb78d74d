import { APIError, OpenAI } from 'openai';
import type { Fetch, Provider } from '../target.ts';

/** The longest delay that a timer takes: our own clocks decide when a request has stalled. */
const NO_TIMEOUT = 2 ** 31 - 1;
/** The SDK adds headers from `OPENAI_*` variables that no option turns off, and those are not for every provider. */
const SENT_HEADERS = ['authorization', 'content-type', 'accept', 'x-api-key', 'anthropic-version'];

/** The SDK keeps only a body's `error` field, and many servers word their refusals elsewhere. */
class Refusal extends APIError {
  readonly response: Response;

  constructor(status: number, body: string, headers: Headers) {
    super(status, undefined, body, headers);
    this.response = new Response(status === 304 ? null : body, { status, headers });
  }
}

class Client extends OpenAI {
  protected override makeStatusError(
    status: number,
    json: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new Refusal(status, text ?? JSON.stringify(json), headers);
  }
}

/** Anthropic lists its models only through its own API, by default twenty at a time. */
function anthropicListing(key: string | undefined): object {
  const headers = { authorization: null, 'x-api-key': key ?? null, 'anthropic-version': '2023-06-01' };
  return { headers, query: { limit: 1000 } };
}

export type Send = (path: string, body: string | undefined, signal: AbortSignal) => Promise<Response>;

/** Sends JSON text, or a GET without it, and returns the raw response whatever its status. */
export function connect({ baseURL, key }: Provider, fetch: Fetch): Send {
  const { origin, pathname, searchParams } = new URL(baseURL);
  // Whatever is left unset here, the SDK reads from `OPENAI_*` variables.
  const client = new Client({
    baseURL: origin + pathname,
    defaultQuery: Object.fromEntries(searchParams),
    apiKey: key || 'none',
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
    logLevel: 'off',
    maxRetries: 0,
    timeout: NO_TIMEOUT,
    fetch: (url, init) => {
      const headers = [...new Headers(init?.headers)].filter(([name]) => SENT_HEADERS.includes(name));
      return fetch(String(url), { ...init, headers });
    },
  });
  const headers = { 'content-type': 'application/json', authorization: key ? `Bearer ${key}` : null };
  const listing = origin === 'https://api.anthropic.com' ? anthropicListing(key) : {};
  return async (path, body, signal) => {
    try {
      const own = path === '/models' ? listing : {};
      return await client.request({ method: body ? 'post' : 'get', path, body, headers, signal, ...own }).asResponse();
    } catch (error) {
      if (error instanceof Refusal) return error.response;
      throw error instanceof APIError && error.cause ? error.cause : error;
    }
  };
}
