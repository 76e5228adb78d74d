import { CREDENTIAL_NAME } from '../config/credentials.ts';
import { apiOf, type Fetch, type Provider } from './target.ts';
import { Throttle } from './throttle.ts';
import type { Addressee } from './wire/failure.ts';
import type { Send } from './wire/sdk-client.ts';

/** Providers of Anthropic's API document their address without the version, because its SDK adds that. */
function withVersion(provider: Provider): Provider {
  const url = new URL(provider.baseURL);
  if (apiOf(provider) !== 'anthropic' || /\/v\d\w*\/*$/.test(url.pathname)) return provider;
  url.pathname = url.pathname.replace(/\/*$/, '/v1');
  return { ...provider, baseURL: url.href };
}

/** One address with one key. */
export class Endpoint {
  /** Providers limit each model by itself. */
  readonly #throttles = new Map<string, Throttle>();
  readonly #provider: Provider;
  readonly #fetch: Fetch;
  #send: Promise<Send> | undefined;

  constructor(provider: Provider, network: Fetch) {
    this.#provider = withVersion(provider);
    this.#fetch = provider.fetch ?? network;
  }

  get hasAnswered(): boolean {
    return [...this.#throttles.values()].some(({ served }) => served > 0);
  }

  throttleOf(modelId: string): Throttle {
    const throttle = this.#throttles.get(modelId) ?? new Throttle();
    this.#throttles.set(modelId, throttle);
    return throttle;
  }

  /** `path` is relative to the base URL, or a whole URL. */
  async send(
    path: string,
    body: Buffer | string | undefined,
    signal: AbortSignal,
    headers?: Record<string, string>,
  ): Promise<Response> {
    this.#send ??= import('./wire/sdk-client.ts').then(({ connect }) => connect(this.#provider, this.#fetch));
    return (await this.#send)(path, body, signal, headers);
  }

  /** Leaves out the URL's query and user, which can hold keys. */
  addressee(provider: string, path: string, model?: string): Addressee {
    const { baseURL, key, headers = {} } = this.#provider;
    const { origin, pathname } = new URL(baseURL);
    const url = path.startsWith('/') ? `${origin}${pathname.replace(/\/+$/, '')}${path}` : path;
    return {
      provider,
      url,
      model,
      hasKey: Boolean(key) || Object.keys(headers).some((name) => CREDENTIAL_NAME.test(name)),
    };
  }
}
