import type { Fetch, Provider } from './target.ts';
import { Throttle } from './throttle.ts';
import type { Addressee } from './wire/failure.ts';
import type { Send } from './wire/sdk-client.ts';

/** One address with one key. */
export class Endpoint {
  readonly throttle = new Throttle();
  readonly #provider: Provider;
  readonly #fetch: Fetch;
  #send: Promise<Send> | undefined;

  constructor(provider: Provider, network: Fetch) {
    this.#provider = provider;
    this.#fetch = provider.fetch ?? network;
  }

  /** `path` is relative to the base URL, or a whole URL. */
  async send(path: string, body: string | undefined, signal: AbortSignal): Promise<Response> {
    this.#send ??= import('./wire/sdk-client.ts').then(({ connect }) => connect(this.#provider, this.#fetch));
    return (await this.#send)(path, body, signal);
  }

  /** Leaves out the URL's query and user, which can hold keys. */
  addressee(provider: string, path: string, model?: string): Addressee {
    const { origin, pathname } = new URL(this.#provider.baseURL);
    const url = path.startsWith('/') ? `${origin}${pathname.replace(/\/+$/, '')}${path}` : path;
    return { provider, url, model, hasKey: Boolean(this.#provider.key) };
  }
}
