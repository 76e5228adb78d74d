import type { EventBody } from '#shared/events.ts';
import type { Effort } from '#shared/settings.ts';
import { cacheUsage, type Usage } from '#shared/usage.ts';
import type { Hooks } from '../../base/hooks.ts';
import { newId } from '../../base/ids.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { ModelInput } from '../../providers/input.ts';
import { likelyTokens } from '../../providers/limits.ts';
import type { Model } from '../../providers/model.ts';
import type { Price } from '../../providers/prices.ts';
import { isLasting, type Quirk, suspects } from '../../providers/quirks.ts';
import type { Registry } from '../../providers/registry.ts';
import type { WrittenRequest } from '../../providers/request-writer.ts';
import type { Decoded } from '../../providers/wire/decoder.ts';
import { Failure, namedContext } from '../../providers/wire/failure.ts';
import type { Store } from '../../store/store.ts';
import type { SessionHooks } from '../hooks.ts';
import type { Run, WireState } from '../run.ts';
import { admit, Retries } from './admission.ts';
import { type Attempt, attempt } from './attempt.ts';
import type { Captures } from './captures.ts';
import { confirmModel } from './choice.ts';
import type { Ledger } from './ledger.ts';
import { RefusedImages } from './refused-images.ts';

/** What every request goes through. */
export interface Services {
  store: Store;
  secrets: Secrets;
  hooks: Hooks<SessionHooks>;
  registry: Registry;
  ledger: Ledger;
  captures: Captures;
}

export interface ModelRequest {
  activity: string;
  /** A request in no chat format, as a decision model takes, comes already written. */
  input: ModelInput | WrittenRequest;
  /** It asks for the conversation's next reply, which the transcript shows as it streams. */
  isStep?: boolean;
  /** The most output that it can have a use for. */
  maxOutput?: number;
}

export interface ModelAnswer {
  id: string;
  decoded: Decoded;
  usage: Usage;
  tokenBound: number;
  /** Records the events, which must include the usage. Call it at once: until then the request holds its share of the budget. */
  commit(...events: EventBody[]): void;
}

const ABOUT_OUTPUT_LIMIT = /max_(completion_|output_|new_)?tokens|in the completion|output tokens/i;
const LOWEST_OUTPUT_LIMIT = 1024;
const CHARS_PER_TOKEN = 3;
/** Where a budget calls for an output limit, it is the sum of these two. */
const ANSWER_TOKENS = 16_384;
const THINKING_TOKENS: Record<Effort, number> = {
  none: 0,
  minimal: 1024,
  low: 4096,
  medium: 8192,
  high: 16_384,
  xhigh: 32_768,
  max: 47_104,
};

/** The prompt's tokens, if the provider's last count still holds for its start. */
export function measuredTokens(
  { measured }: WireState,
  model: Model,
  tokenBound: number,
  scale = (more: number) => more,
): number | undefined {
  const holds = measured?.model === model && tokenBound >= measured.tokenBound;
  return holds ? measured.tokens + scale(tokenBound - measured.tokenBound) : undefined;
}

/** A provider charges for a prompt that it has begun to work on, even if nothing comes back. */
function isBilled({ counts, outputChars, sent, status = 200 }: Attempt, { kind }: Failure): boolean {
  return (
    counts !== undefined || outputChars > 0 || (sent && status < 300 && (kind === 'transient' || kind === 'nudged'))
  );
}

function usageOf({ result, counts, outputChars }: Attempt, promptEstimate: number, price: Price | undefined): Usage {
  const streamed = Math.ceil(outputChars / CHARS_PER_TOKEN);
  // A stream that breaks off has given at most a running count.
  const short = !counts || (result instanceof Failure && counts.output < streamed);
  const used = { input: promptEstimate, cached: 0, ...counts, output: short ? streamed : counts.output };
  const { input, cached, written, output } = used;
  const listed = price?.(used);
  const usd = counts?.usd ?? listed;
  const saved = price && listed !== undefined ? price({ input, cached: 0, output }) - listed : 0;
  return {
    input,
    cached,
    output,
    usd: usd ?? 0,
    unpriced: usd === undefined,
    estimated: short,
    ...cacheUsage(written, saved),
  };
}

/** Gets a request answered within the budget and the rate limit, retrying what is worth it. Every attempt is accounted for. */
export async function exchange(
  services: Services,
  run: Run,
  model: Model,
  request: ModelRequest,
): Promise<ModelAnswer> {
  const { store, secrets, ledger, captures } = services;
  const { activity, input, isStep } = request;
  const confirm = (): void => confirmModel(services, run, model);
  const retries = new Retries(run, model, confirm);
  const quirks = new Set(run.wire.quirks);
  const images = new RefusedImages(store, run, model.target.ref, 'turns' in input ? input.turns : []);
  const write = (...more: Quirk[]): WrittenRequest =>
    'turns' in input
      ? model.writer(new Set([...quirks, ...more])).write({ ...input, turns: images.turns }, run.session.id)
      : input;
  const effort = 'turns' in input ? (input.effort ?? model.target.provider.reasoningEffort) : undefined;
  const thinking = THINKING_TOKENS[effort ?? 'none'];
  const output = request.maxOutput ?? ANSWER_TOKENS + thinking;
  let ceiling = model.learntMaxOutput ?? Infinity;
  for (;;) {
    const written = write();
    const { tokenBound } = written;
    const begin = written.marked && 'turns' in input ? await model.cache.waitForPrefix(input, run.signal) : undefined;
    const decoder: WrittenRequest['decoder'] = (hear) =>
      written.decoder((more) => {
        begin?.();
        hear(more);
      });
    const prompt = (isStep && measuredTokens(run.wire, model, tokenBound)) || tokenBound + model.surplus;
    const room = Math.max(LOWEST_OUTPUT_LIMIT, (model.context ?? Infinity) - prompt);
    const need = { input: prompt, output: Math.min(output, ceiling, room), thinking, attempt: retries.attempt };
    const { maxOutput: granted, release } = await admit(run, model, ledger, need, confirm);
    const maxOutput = granted ?? (written.defaultMaxOutput && Math.min(written.defaultMaxOutput, ceiling));

    const id = newId('reply');
    let body: Buffer;
    let made: Attempt;
    let usage: Usage;
    try {
      run.show({ kind: 'working', phase: 'model', activity });
      body = written.body(maxOutput);
      made = await attempt(run, model, { ...written, body, decoder, draftId: isStep ? id : undefined }, secrets);
      // Failures come in series, and a low estimate of each would add up to more than the budget.
      const estimate = made.result instanceof Failure ? prompt : likelyTokens(tokenBound);
      usage = usageOf(made, estimate, await model.price());
    } catch (error) {
      release(false);
      throw error;
    } finally {
      begin?.();
    }
    const { result, counts } = made;
    const named = (event: EventBody): EventBody =>
      event.type === 'usage' ? { ...event, model: model.target.ref } : event;
    const commit = (...events: EventBody[]): void => {
      try {
        store.transact(() => {
          if (events.length > 0) run.record(...events.map(named));
          if (!(result instanceof Failure)) images.confirm();
          captures.keep(run, model.target.ref, made);
        });
      } finally {
        release(!(result instanceof Failure));
      }
    };
    if (!(result instanceof Failure)) {
      model.surplus = Math.max(model.surplus, (counts?.input ?? 0) - tokenBound);
      run.wire.quirks = quirks;
      for (const quirk of quirks) if (isLasting(quirk, quirks)) model.quirks.add(quirk);
      if (isStep && 'turns' in input && (usage.cached || usage.written)) model.cache.remember(run.session.id, input);
      return { id, decoded: result, usage, tokenBound, commit };
    }

    if (isBilled(made, result)) commit({ type: 'usage', usage });
    else commit();
    run.signal.throwIfAborted();
    run.dropDraft();
    const { kind, said, message } = result;
    if (kind === 'overflow') model.learntContext = namedContext(said) ?? model.learntContext;
    const changesRequest = (quirk: Quirk): boolean => !quirks.has(quirk) && !write(quirk).body(maxOutput).equals(body);
    const cure = kind === 'refused' ? suspects(said).find(changesRequest) : undefined;
    const aboutOutput = (kind === 'refused' || kind === 'overflow') && ABOUT_OUTPUT_LIMIT.test(said);
    if (kind === 'refused' && !cure && images.guessAgain(said, secrets.redact(message))) continue;
    if (cure) quirks.add(cure);
    else if (aboutOutput && maxOutput && maxOutput > LOWEST_OUTPUT_LIMIT) {
      ceiling = Math.floor(maxOutput / 2);
      if (kind === 'refused') model.learntMaxOutput = ceiling;
    } else await retries.after(result, secrets.redact(message));
  }
}

/** Asks for words outside the conversation, at the session's cost. */
export async function askAside(
  services: Services,
  run: Run,
  model: Model,
  { activity, system, text }: { activity: string; system: string; text: string },
): Promise<string> {
  const input = { system, tools: [], turns: [{ role: 'user', text } as const] };
  const { decoded, usage, commit } = await exchange(services, run, model, { activity, input });
  commit({ type: 'usage', usage });
  return decoded.text.trim();
}
