import type { ModelChoice } from '#shared/api/models.ts';
import { rethrowBug } from '#shared/errors.ts';
import type { Settings } from '#shared/settings.ts';
import { httpFetch } from '../base/http.ts';
import type { Secrets } from '../base/secrets.ts';
import { discover, isSelfHosted, loadOllamaModel } from './discovery/discover.ts';
import type { Discovered } from './discovery/local-servers.ts';
import { Endpoint } from './endpoint.ts';
import { Model } from './model.ts';
import { type Fetch, type Provider, type ProviderDeps, Providers } from './target.ts';

/** How long a local server is believed about a loaded model, which the person can reload with another context size. */
const FRESH_MS = 60_000;
/** How soon a server that gave no list is asked again, since the person may only now be starting it. */
const RETRY_MS = 1000;

interface Survey {
  done?: Promise<void>;
  until: number;
  answered?: boolean;
}

function remember<Value>(known: Map<string, Value>, key: string, make: () => Value): Value {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

/** The endpoints and models that this process has dealt with. */
export class Registry {
  readonly providers: Providers;
  readonly #secrets: Secrets;
  readonly #network: Fetch;
  readonly #endpoints = new Map<string, Endpoint>();
  readonly #models = new Map<string, Model>();
  readonly #discovered = new Map<string, Discovered>();
  readonly #surveys = new WeakMap<Model, Survey>();

  constructor(deps: ProviderDeps) {
    this.#secrets = deps.secrets;
    this.providers = new Providers(deps);
    this.#network = httpFetch(deps.host.env);
  }

  /** Throws a `Fault` of kind `settings` if the name leads to no provider. */
  model(settings: Settings, name?: string): Model {
    const target = this.providers.target(settings, name);
    const { provider, id } = target;
    const { models, ...shared } = provider;
    const at = `${provider.baseURL} ${id}`;
    const discovered = (): Discovered | undefined => this.#discovered.get(at) ?? this.#discovered.get(`${at}:latest`);
    const key = JSON.stringify([shared, id, models?.[id]]);
    return remember(this.#models, key, () => new Model(target, this.#endpoint(provider), discovered));
  }

  /** Asks the provider for its models, or only for the one named. */
  async list(provider: Provider, only?: string): Promise<ModelChoice[]> {
    const found = await discover(this.#endpoint(provider), provider, this.#secrets, only);
    for (const one of found) this.#discovered.set(`${provider.baseURL} ${one.id}`, one);
    return found.map(({ id, kind, context }) => ({ id, kind, context: provider.models?.[id]?.context ?? context }));
  }

  /** Brings what is known of a model up to date. A failure is left for the request that follows to name. */
  async survey(model: Model): Promise<void> {
    const known = this.#surveys.get(model);
    const survey: Survey = known && known.until >= Date.now() ? known : { until: Date.now() + FRESH_MS };
    this.#surveys.set(model, survey);
    survey.done ??= this.list(model.target.provider, model.target.id).then(
      () => {
        survey.answered = true;
      },
      (error) => {
        rethrowBug(error);
        if (!model.endpoint.hasAnswered) survey.until = Date.now() + RETRY_MS;
      },
    );
    await survey.done;
    // The first request loads the model, and only then is its context size known.
    if (model.discovered?.server && !model.discovered.loaded) this.expire(model);
  }

  /** Any server that the person runs may be a local one, so each is asked until it has answered. */
  async surveyIfLocal(model: Model): Promise<void> {
    const isKnown = this.#surveys.has(model) && (this.#surveys.get(model)?.answered || model.endpoint.hasAnswered);
    if (model.local || (!isKnown && isSelfHosted(model.target.provider))) await this.survey(model);
  }

  /** The person is about to change the server, so it is asked again next time. */
  expire(model: Model): void {
    this.#surveys.delete(model);
  }

  /** Ollama tells the context size that it runs a model with only once that is loaded. */
  async load(model: Model, signal: AbortSignal): Promise<void> {
    await loadOllamaModel(model.endpoint, model.target, this.#secrets, signal);
    await this.survey(model);
  }

  #endpoint(provider: Provider): Endpoint {
    const key = JSON.stringify([provider.baseURL, provider.key, provider.api, provider.headers]);
    return remember(this.#endpoints, key, () => new Endpoint(provider, this.#network));
  }
}
