import { anthropicDialect } from './anthropic/anthropic-dialect.ts';
import { chatDialect } from './chat/chat-dialect.ts';
import { isLocalServer } from './discovery/discover.ts';
import type { Discovered } from './discovery/local-servers.ts';
import type { Endpoint } from './endpoint.ts';
import { type Listing, lookUp, type Price, priceFromSettings } from './prices.ts';
import { PromptCache } from './prompt-cache.ts';
import { QUIRKS, type Quirk } from './quirks.ts';
import { RequestWriter } from './request-writer.ts';
import { responsesDialect } from './responses/responses-dialect.ts';
import type { Target } from './target.ts';
import type { Throttle } from './throttle.ts';

const DIALECTS = { chat: chatDialect, responses: responsesDialect, anthropic: anthropicDialect };

/** A model at an endpoint, with what this process has learnt of it. */
export class Model {
  readonly target: Target;
  readonly endpoint: Endpoint;
  readonly throttle: Throttle;
  readonly quirks = new Set<Quirk>();
  readonly cache = new PromptCache();
  /** The context size that an overflow revealed. */
  learntContext: number | undefined;
  /** The most by which the provider has counted more than a prompt's token bound, as one does that adds a prompt of its own. */
  surplus = 0;
  /** An output limit that the model took after it refused a higher one. */
  learntMaxOutput: number | undefined;
  readonly #discovered: () => Discovered | undefined;
  readonly #writers = new Map<string, RequestWriter>();
  #listing: Listing | undefined;
  #lookup: Promise<void> | undefined;

  constructor(target: Target, endpoint: Endpoint, discovered: () => Discovered | undefined) {
    this.target = target;
    this.endpoint = endpoint;
    this.throttle = endpoint.throttleOf(target.id);
    this.#discovered = discovered;
  }

  get discovered(): Discovered | undefined {
    return this.#discovered();
  }

  /** It is served by llama.cpp, LM Studio or Ollama. */
  get local(): boolean {
    return this.discovered?.server !== undefined || isLocalServer(this.target.provider);
  }

  get context(): number | undefined {
    const { provider, id } = this.target;
    const stated = provider.models?.[id]?.context ?? this.discovered?.context ?? this.#listing?.context;
    return stated && this.learntContext ? Math.min(stated, this.learntContext) : (stated ?? this.learntContext);
  }

  /** Loads the catalogue if need be, which is too slow to stand before a first request. */
  async price(): Promise<Price | undefined> {
    const { provider, id } = this.target;
    // The catalogue describes a model as its maker serves it, not a copy on the person's own machine.
    if (!provider.fetch && !this.local) {
      this.#lookup ??= lookUp(this.target).then((listing) => {
        this.#listing = listing;
      });
      await this.#lookup;
    }
    const given = provider.models?.[id]?.price;
    return given ? priceFromSettings(given) : this.#listing?.price;
  }

  /** The writer for this model's quirks and `more`. */
  writer(more: ReadonlySet<Quirk> = this.quirks): RequestWriter {
    const quirks = QUIRKS.filter((quirk) => this.quirks.has(quirk) || more.has(quirk));
    const key = quirks.join();
    const { api } = this.target;
    const dialect = DIALECTS[api === 'chat' && quirks.includes('responses_only') ? 'responses' : api];
    const writer =
      this.#writers.get(key) ?? new RequestWriter(dialect, { target: this.target, quirks: new Set(quirks) });
    this.#writers.set(key, writer);
    return writer;
  }
}
