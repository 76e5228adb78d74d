import type { ModelInput } from './input.ts';

/** How long providers keep an entry after its last use. */
const LIFETIME_MS = 5 * 60_000;
/** Past this, starting late is worse than paying to write the same prefix again. */
const MAX_WAIT_MS = 3000;

type Prompt = Omit<ModelInput, 'turns'>;

function untilAborted(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      signal.removeEventListener('abort', end);
      resolve();
    };
    signal.addEventListener('abort', end);
    void (signal.aborted ? end() : work.then(end));
  });
}

/** A map whose entries last as long as the provider's. */
class Recent<Value> {
  readonly #entries = new Map<string, { value: Value; until: number }>();

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    return entry && entry.until > Date.now() ? entry.value : undefined;
  }

  set(key: string, value: Value): void {
    const now = Date.now();
    this.#entries.delete(key);
    this.#entries.set(key, { value, until: now + LIFETIME_MS });
    for (const [oldest, { until }] of this.#entries) {
      if (until > now) break;
      this.#entries.delete(oldest);
    }
  }
}

/** What one model's prompt cache at the provider probably holds. */
export class PromptCache {
  /** By cache key, the prompt of the last request that was answered from the cache or written to it. */
  readonly #prompts = new Recent<Prompt>();
  /** By shared prefix, the moment at which the first response to it began. */
  readonly #written = new Recent<Promise<void>>();

  remember(cacheKey: string, { system, ownSystem, tools, effort }: Prompt): void {
    this.#prompts.set(cacheKey, { system, ownSystem, tools, effort });
  }

  /** What a request must begin with to read this conversation from the cache, if that still holds it. */
  promptOf(cacheKey: string): Prompt | undefined {
    return this.#prompts.get(cacheKey);
  }

  /**
   * An entry serves others only once its response has begun, so siblings that start together wait for the first of
   * them. Call the result when the response begins, or fails to.
   */
  async waitForPrefix({ system, tools }: Prompt, signal: AbortSignal): Promise<() => void> {
    const prefix = `${tools.map(({ name }) => name).join()}\n${system}`;
    const first = this.#written.get(prefix);
    if (first) {
      this.#written.set(prefix, first);
      await untilAborted(first, signal);
      return () => {};
    }
    let begin = (): void => {};
    const begun = new Promise<void>((resolve) => {
      begin = resolve;
    });
    this.#written.set(prefix, begun);
    setTimeout(begin, MAX_WAIT_MS).unref();
    return begin;
  }
}
