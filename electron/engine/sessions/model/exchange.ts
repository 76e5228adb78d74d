import type { EventBody } from '#shared/events.ts';
import { cacheUsage, type Usage } from '#shared/usage.ts';
import type { Hooks } from '../../base/hooks.ts';
import { newId } from '../../base/ids.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Model } from '../../providers/model.ts';
import type { Price } from '../../providers/prices.ts';
import { isLasting, type Quirk, suspects } from '../../providers/quirks.ts';
import type { Registry } from '../../providers/registry.ts';
import type { WrittenRequest } from '../../providers/request-writer.ts';
import { likelyTokens } from '../../providers/tokens.ts';
import type { Decoded } from '../../providers/wire/decoder.ts';
import { Failure, namedContext } from '../../providers/wire/failure.ts';
import type { Store } from '../../store/store.ts';
import type { SessionHooks } from '../hooks.ts';
import type { Run } from '../run.ts';
import { admit } from './admission.ts';
import { type Attempt, attempt } from './attempt.ts';
import type { Captures } from './captures.ts';
import type { Ledger } from './ledger.ts';
import { Retries } from './retries.ts';

/** What every request goes through. */
export interface Services {
  store: Store;
  secrets: Secrets;
  hooks: Hooks<SessionHooks>;
  registry: Registry;
  ledger: Ledger;
  captures: Captures;
}

/** One thing to get from a model. */
export interface ModelRequest<Value> {
  activity: string;
  /** Whether the transcript shows the reply as it streams. */
  watched?: boolean;
  write(quirks: ReadonlySet<Quirk>): WrittenRequest;
  /** A better ceiling for the prompt's tokens than its token bound, if one is known. */
  ceiling?(tokenBound: number): number | undefined;
  /** The most output that it can have a use for. */
  maxOutput?: number;
  /** Throws if the request is no longer wanted. It is called after each wait, which can last hours. */
  confirm?(): void;
  /** Makes the result, and the events that commit it. They must include the usage. */
  settle(answer: { id: string; decoded: Decoded; usage: Usage; tokenBound: number }): {
    value: Value;
    events: EventBody[];
  };
}

const ABOUT_OUTPUT_LIMIT = /max_(completion_|output_|new_)?tokens|in the completion|output tokens/i;
const LOWEST_OUTPUT_LIMIT = 1024;
const CHARS_PER_TOKEN = 3;

function usageOf({ result, counts, outputChars }: Attempt, tokenBound: number, price: Price | undefined): Usage {
  const streamed = Math.ceil(outputChars / CHARS_PER_TOKEN);
  // A stream that breaks off has given at most a running count.
  const short = !counts || (result instanceof Failure && counts.output < streamed);
  const used = { input: likelyTokens(tokenBound), cached: 0, ...counts, output: short ? streamed : counts.output };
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

/** Adds the first quirk that the refusal may be about and that changes the request. */
function adapt<Value>(
  wanted: ModelRequest<Value>,
  quirks: Set<Quirk>,
  said: string,
  sent: string,
  maxOutput?: number,
): boolean {
  const fix = suspects(said).find(
    (quirk) => !quirks.has(quirk) && wanted.write(new Set([...quirks, quirk])).body(maxOutput) !== sent,
  );
  if (fix) quirks.add(fix);
  return fix !== undefined;
}

/** Gets a request answered within the budget and the rate limit, retrying what is worth it. Every attempt is accounted for. */
export async function exchange<Value>(
  services: Services,
  run: Run,
  model: Model,
  wanted: ModelRequest<Value>,
): Promise<Value> {
  const { store, secrets, ledger, captures } = services;
  const { throttle } = model.endpoint;
  const retries = new Retries(run, throttle);
  const quirks = new Set(run.wire.quirks);
  let output = Math.min(model.maxOutput, wanted.maxOutput ?? Infinity);
  for (;;) {
    const request = wanted.write(quirks);
    const { tokenBound } = request;
    const input = wanted.ceiling?.(tokenBound) ?? tokenBound + model.surplus;
    const room = Math.max(LOWEST_OUTPUT_LIMIT, (model.context ?? Infinity) - input);
    const { maxOutput, release } = await admit(run, model, ledger, {
      input,
      output: Math.min(output, room),
      attempt: retries.attempt,
    });
    const id = newId('reply');
    const body = request.body(maxOutput);
    let failure: Failure;
    let served = false;
    try {
      wanted.confirm?.();
      run.show({ kind: 'working', phase: 'model', activity: wanted.activity });
      const draftId = wanted.watched ? id : undefined;
      const made = await attempt(run, model, { ...request, body, draftId }, secrets);
      const { result } = made;
      if (result instanceof Failure) {
        failure = result;
        const billed = made.counts || made.outputChars > 0;
        if (billed) run.record({ type: 'usage', usage: usageOf(made, tokenBound, await model.price()) });
        captures.keep(run, model.target.ref, made);
      } else {
        served = true;
        model.surplus = Math.max(model.surplus, (made.counts?.input ?? 0) - tokenBound);
        const usage = usageOf(made, tokenBound, await model.price());
        const { value, events } = wanted.settle({ id, decoded: result, usage, tokenBound });
        store.transact(() => {
          run.record(...events);
          captures.keep(run, model.target.ref, made);
        });
        run.wire.quirks = quirks;
        for (const quirk of quirks) if (isLasting(quirk)) model.quirks.add(quirk);
        return value;
      }
    } finally {
      release();
      throttle.leave(served);
    }
    run.signal.throwIfAborted();
    run.dropDraft();

    const { kind, said, message } = failure;
    if (kind === 'overflow') model.learntContext = namedContext(said) ?? model.learntContext;
    if (kind === 'refused' && adapt(wanted, quirks, said, body, maxOutput)) continue;
    const aboutOutput = (kind === 'refused' || kind === 'overflow') && ABOUT_OUTPUT_LIMIT.test(said);
    if (aboutOutput && maxOutput && maxOutput > LOWEST_OUTPUT_LIMIT) {
      output = Math.floor(maxOutput / 2);
      if (kind === 'refused') model.maxOutput = output;
      continue;
    }
    await retries.after(failure, secrets.redact(message));
  }
}

/** Asks for words outside the conversation, at the session's cost. */
export function askAside(
  services: Services,
  run: Run,
  model: Model,
  { activity, system, text }: { activity: string; system: string; text: string },
): Promise<string> {
  const question = { system, tools: [], turns: [{ role: 'user', text } as const] };
  return exchange(services, run, model, {
    activity,
    write: (quirks) => model.writer(quirks).write(question, run.session.id),
    settle: ({ decoded, usage }) => ({ value: decoded.text.trim(), events: [{ type: 'usage', usage }] }),
  });
}
