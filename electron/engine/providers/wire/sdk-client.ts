import { APIError, OpenAI } from 'openai';
import { apiOf, type Fetch, isAnthropic, type Provider } from '../target.ts';

/** The longest delay that a timer takes: our own clocks decide when a request has stalled. */
const NO_TIMEOUT = 2 ** 31 - 1;
/** Tells our `fetch` which of a request's headers are ours. It is not sent. */
const SENT = 'x-coppice-headers';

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

function headersOf(provider: Provider): Record<string, string> {
  const { key } = provider;
  const anthropic = isAnthropic(provider) || apiOf(provider) === 'anthropic';
  // Of the gateways that speak Anthropic's API, some read the key from one header and some from the other.
  const bearer = !isAnthropic(provider) || apiOf(provider) !== 'anthropic';
  return {
    'content-type': 'application/json',
    accept: 'application/json',
    ...(key && bearer ? { authorization: `Bearer ${key}` } : {}),
    ...(key && anthropic ? { 'x-api-key': key } : {}),
    ...(anthropic ? { 'anthropic-version': '2023-06-01' } : {}),
    ...provider.headers,
  };
}

export type Send = (
  path: string,
  body: Buffer | string | undefined,
  signal: AbortSignal,
  headers?: Record<string, string>,
) => Promise<Response>;

/** Sends JSON text, or a GET without it, and returns the raw response whatever its status. */
export function connect(provider: Provider, fetch: Fetch): Send {
  const { baseURL, key } = provider;
  const common = headersOf(provider);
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
    // The SDK adds headers from `OPENAI_*` variables that no option turns off, and those are not for every provider.
    fetch: (url, init) => {
      const names = new Headers(init?.headers).get(SENT)?.split(',') ?? [];
      const headers = [...new Headers(init?.headers)].filter(([name]) => names.includes(name));
      return fetch(String(url), { ...init, headers });
    },
  });
  return async (path, body, signal, more = {}) => {
    const headers = { ...common };
    for (const [name, value] of Object.entries(more)) headers[name] = common[name] ? `${common[name]},${value}` : value;
    headers[SENT] = Object.keys(headers).join();
    // Anthropic lists its models twenty at a time, unless it is asked for more.
    const query = path === '/models' && isAnthropic(provider) ? { limit: 1000 } : undefined;
    try {
      return await client.request({ method: body ? 'post' : 'get', path, query, body, headers, signal }).asResponse();
    } catch (error) {
      if (error instanceof Refusal) return error.response;
      throw error instanceof APIError && error.cause ? error.cause : error;
    }
  };
}
