import { Fault } from '#shared/errors.ts';
import type { ProviderSettings, Settings } from '#shared/settings.ts';
import type { Host } from '../base/host.ts';
import type { Secrets } from '../base/secrets.ts';
import { hideKeysOf, usableSettings } from '../config/program-keys.ts';

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export interface Provider extends ProviderSettings {
  name: string;
  key?: string;
  /** Stands in for the network. */
  fetch?: Fetch;
}

/** One model at one provider. */
export interface Target {
  provider: Provider;
  /** As the provider knows it. */
  id: string;
  /** `PROVIDER/ID`, or `ID` alone for the provider `default`. Replies are tagged with it. */
  ref: string;
  api: NonNullable<ProviderSettings['api']>;
}

/** A provider inside this process. Its one model is `NAME/MODEL`, and costs nothing. */
export interface InProcessProvider {
  name: string;
  model: string;
  /** Is given Chat Completions requests, with `init.body` as JSON in a `Buffer`, and answers with a stream or plain JSON. */
  fetch: Fetch;
}

export const DEFAULT_PROVIDER = 'default';
const OPENAI_URL = 'https://api.openai.com/v1';

export function isOpenAi({ baseURL }: Provider): boolean {
  return /^https:\/\/([\w-]+\.)?api\.openai\.com(\/|$)/.test(baseURL);
}

export function isAnthropic({ baseURL }: Provider): boolean {
  return /^https:\/\/api\.anthropic\.com(\/|$)/.test(baseURL);
}

export function isOpenRouter({ baseURL }: Provider): boolean {
  return /^https:\/\/([\w-]+\.)?openrouter\.ai(\/|$)/.test(baseURL);
}

/** Gateways often give Claude a short name of their own, such as `sonnet`. */
export function isClaude({ id }: Target): boolean {
  return /claude|anthropic|(^|\/)(opus|sonnet|haiku)\b/i.test(id);
}

export function apiOf(provider: Provider): Target['api'] {
  return provider.api ?? (isOpenAi(provider) ? 'responses' : isAnthropic(provider) ? 'anthropic' : 'chat');
}

/** The provider's own headers, ready to send. An error names the header, and never its value. */
function usableHeaders(deps: ProviderDeps, name: string, { headers }: ProviderSettings): Provider['headers'] {
  if (!headers) return undefined;
  const entries = Object.entries(usableSettings(deps, { url: '', headers }).headers).map(([header, value]) => {
    if (/^[\w!#$%&'*+.^`|~-]+$/.test(header) && !/[^\t -~]/.test(value.trim()))
      return [header.toLowerCase(), value.trim()];
    throw new Fault(
      `The header "${header}" of the provider "${name}" cannot be sent. Its name must be one word, and its value one line of ASCII.`,
      'settings',
    );
  });
  return Object.fromEntries(entries);
}

export interface ProviderDeps {
  host: Pick<Host, 'env' | 'keys'>;
  secrets: Secrets;
}

/** Says where requests go, and with which key. */
export class Providers {
  readonly #deps: ProviderDeps;
  readonly #inProcess = new Map<string, Provider>();

  constructor(deps: ProviderDeps) {
    this.#deps = deps;
    deps.secrets.add(deps.host.env.OPENAI_API_KEY?.trim());
  }

  register({ name, model, fetch }: InProcessProvider): void {
    const models = { [model]: { price: { input: 0, output: 0 } } };
    this.#inProcess.set(name, { name, baseURL: `http://${name}.invalid/v1`, models, fetch });
  }

  /** The providers that the person has set up. */
  names(settings: Settings): string[] {
    const { OPENAI_BASE_URL, OPENAI_API_KEY } = this.#deps.host.env;
    return [
      ...new Set([
        ...(OPENAI_BASE_URL || OPENAI_API_KEY ? [DEFAULT_PROVIDER] : []),
        ...Object.keys(settings.providers),
      ]),
    ];
  }

  find(settings: Settings, name: string): Provider | undefined {
    const saved = Object.hasOwn(settings.providers, name) ? settings.providers[name] : undefined;
    const { OPENAI_BASE_URL, OPENAI_API_KEY } = this.#deps.host.env;
    if (name === DEFAULT_PROVIDER && (OPENAI_BASE_URL || (OPENAI_API_KEY && !saved))) {
      const baseURL = OPENAI_BASE_URL?.trim() || OPENAI_URL;
      if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL)) {
        throw new Fault(`OPENAI_BASE_URL is not an http or https URL: ${baseURL}`, 'settings');
      }
      // A key or header that was saved for another address must not follow the variable to this one.
      if (saved?.baseURL !== baseURL)
        return { ...saved, name, baseURL, headers: undefined, key: OPENAI_API_KEY?.trim() };
      return this.withKey(name, saved, OPENAI_API_KEY);
    }
    if (!saved) return this.#inProcess.get(name);
    return this.withKey(name, name === DEFAULT_PROVIDER ? { apiKeyEnv: 'OPENAI_API_KEY', ...saved } : saved);
  }

  /** An agent can come across the key of a provider that it does not use. */
  hideKeys(settings: Settings): void {
    for (const [name, { headers, ...provider }] of Object.entries(settings.providers)) {
      this.withKey(name, provider);
      if (headers)
        hideKeysOf(
          this.#deps,
          Object.entries(headers).map(([header, value]) => ({ url: '', headers: { [header]: value } })),
        );
    }
  }

  withKey(name: string, provider: ProviderSettings, given?: string): Provider {
    const { host, secrets } = this.#deps;
    const fromEnv = provider.apiKeyEnv ? host.env[provider.apiKeyEnv] : undefined;
    const key = (given || host.keys.get(`provider:${name}`) || fromEnv)?.trim();
    secrets.add(key);
    secrets.add(fromEnv);
    return { ...provider, name, key, headers: usableHeaders(this.#deps, name, provider) };
  }

  target(settings: Settings, model = settings.model): Target {
    if (!model) throw new Fault('No model is chosen. Set "model" in the settings, or pass --model.', 'settings');
    const slash = model.indexOf('/');
    const named = slash > 0 ? this.find(settings, model.slice(0, slash)) : undefined;
    const provider = named ?? this.#implied(settings, model);
    const id = named ? model.slice(slash + 1) : model;
    if (!id) throw new Fault(`"${model}" names a provider but no model.`, 'settings');
    if (/[^ -~]/.test(provider.key ?? '')) {
      throw new Fault(
        `The API key of "${provider.name}" holds a line break or a character beyond ASCII. Copy it again.`,
        'settings',
      );
    }
    const ref = provider.name === DEFAULT_PROVIDER ? id : `${provider.name}/${id}`;
    return { provider, id, ref, api: apiOf(provider) };
  }

  #implied(settings: Settings, model: string): Provider {
    const names = this.names(settings);
    const provider = this.find(settings, names.length === 1 ? (names[0] ?? DEFAULT_PROVIDER) : DEFAULT_PROVIDER);
    if (provider) return provider;
    throw new Fault(
      names.length === 0
        ? `No provider is set up for the model "${model}". Add one in the settings, or set OPENAI_BASE_URL and OPENAI_API_KEY.`
        : `The model "${model}" names no provider. Write it as PROVIDER/ID, with one of: ${names.join(', ')}.`,
      'settings',
    );
  }
}
