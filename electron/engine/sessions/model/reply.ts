import type { Reply, ToolCall } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { EventBody } from '#shared/events.ts';
import { tokensOf } from '#shared/usage.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { ModelInput } from '../../providers/input.ts';
import type { Model } from '../../providers/model.ts';
import { likelyTokens } from '../../providers/tokens.ts';
import type { Run } from '../run.ts';
import { identifyCalls } from './call-ids.ts';
import { compact, type Occasion } from './compaction.ts';
import { exchange, type Services } from './exchange.ts';
import { Overflow } from './retries.ts';
import { turnsOf } from './turns.ts';
import { leakWarning, truncationWarning } from './warnings.ts';

/** The share of the context at which a conversation is compacted. */
const COMPACT_AT = 0.8;

interface RunMemory {
  /** The provider's count for the last prompt, which leaves only what is new to be estimated. */
  measured?: { model: Model; tokens: number; tokenBound: number };
  warnedOfTruncation?: boolean;
  compactsOnlyOnOverflow?: boolean;
}

/** The person chose another model, or mended its settings, while a request waited. */
export class ModelChanged extends Error {}

const memories = new WeakMap<Run, RunMemory>();

/** A model that takes no raw input can then be shown the call as JSON. */
function withField(call: ToolCall, tools: ModelInput['tools']): ToolCall {
  const field = call.freeform ? tools.find(({ name }) => name === call.name)?.freeform?.field : undefined;
  return field ? { ...call, replay: { field } } : call;
}

/** Running the call with a placeholder for the key would do something that nobody asked for. */
function withoutKeys(call: ToolCall, secrets: Secrets): ToolCall {
  const args = secrets.redact(call.args);
  return args === call.args ? call : { ...call, args, broken: "Its arguments hold one of the person's keys." };
}

/** The prompt's tokens, if the provider's last count still holds for its start. */
function tokensBy(
  { measured }: RunMemory,
  model: Model,
  tokenBound: number,
  scale = (more: number) => more,
): number | undefined {
  const holds = measured?.model === model && tokenBound >= measured.tokenBound;
  return holds ? measured.tokens + scale(tokenBound - measured.tokenBound) : undefined;
}

/** Commits the reply with its usage. An empty one is dropped unless `takeEmpty`. */
function ask(
  services: Services,
  run: Run,
  model: Model,
  question: ModelInput,
  takeEmpty: boolean,
): Promise<Reply | undefined> {
  const memory = memories.get(run) ?? {};
  memories.set(run, memory);
  return exchange(services, run, model, {
    activity: 'Thinking',
    watched: true,
    write: (quirks) => model.writer(quirks).write(question, run.session.id),
    confirm: () => {
      if (services.registry.modelOf(run) !== model) throw new ModelChanged();
    },
    ceiling: (tokenBound) => tokensBy(memory, model, tokenBound),
    settle: ({ id, decoded, usage, tokenBound }) => {
      const counted: EventBody = { type: 'usage', usage, context: { tokens: tokensOf(usage), limit: model.context } };
      const believable = !usage.estimated && usage.input >= likelyTokens(tokenBound) / 2;
      memory.measured = believable ? { model, tokens: usage.input, tokenBound } : undefined;
      const empty = !decoded.cut && decoded.calls.length === 0 && decoded.text.trim() === '';
      if (empty && !takeEmpty) return { value: undefined, events: [counted] };

      const { secrets } = services;
      const calls = identifyCalls(decoded.calls, run.conversation).map((call) =>
        withField(withoutKeys(call, secrets), question.tools),
      );
      const words = { text: secrets.redact(decoded.text), reasoning: secrets.redact(decoded.reasoning) };
      const reply: Reply = { ...decoded, ...words, id, model: model.target.ref, calls };
      const truncation = memory.warnedOfTruncation ? undefined : truncationWarning(model, usage, tokenBound);
      if (truncation) memory.warnedOfTruncation = true;
      const notices = [truncation, leakWarning(reply)].flatMap((text): EventBody[] =>
        text ? [{ type: 'notice', level: 'warning', text }] : [],
      );
      return { value: reply, events: [{ type: 'reply', reply }, counted, ...notices] };
    },
  });
}

function isNearlyFull(run: Run, model: Model, question: ModelInput): boolean {
  const { context } = model;
  if (!context) return false;
  const memory = memories.get(run);
  const { tokenBound } = model.writer().write(question, run.session.id);
  const tokens = memory
    ? (tokensBy(memory, model, tokenBound, likelyTokens) ?? likelyTokens(tokenBound))
    : Math.max(likelyTokens(tokenBound), run.session.context?.tokens ?? 0);
  return tokens > context * COMPACT_AT;
}

/** The conversation still fits, so a summary that failed is no reason to fail the session. */
function putOffCompacting(run: Run, error: unknown): false {
  if (!(error instanceof Fault) || error.kind === 'storage' || run.signal.aborted) throw error;
  memories.set(run, { ...memories.get(run), compactsOnlyOnOverflow: true });
  run.record({ type: 'notice', level: 'warning', text: `Going on without compacting. ${error.message}` });
  return false;
}

/** Gets the next reply to the run's conversation, compacting it ahead of the model's limit and on overflow. */
export async function nextReply(
  services: Services,
  run: Run,
  model: Model,
  prompt: Omit<ModelInput, 'turns'>,
): Promise<Reply> {
  if (model.local || memories.get(run)?.warnedOfTruncation) await services.registry.survey(model);
  const question = (): ModelInput => ({ ...prompt, turns: turnsOf(run.conversation) });
  const shrink = async (occasion: Occasion): Promise<boolean> => {
    const shrunk = await compact(services, run, model, occasion);
    const memory = memories.get(run);
    if (shrunk && memory) memory.measured = undefined;
    return shrunk;
  };
  let asked = question();
  const early = !memories.get(run)?.compactsOnlyOnOverflow && isNearlyFull(run, model, asked);
  if (early && (await shrink('ahead').catch((error) => putOffCompacting(run, error)))) asked = question();

  const remedies: Occasion[] = ['overflow', 'last-resort'];
  const remedy = async (): Promise<boolean> => {
    const occasion = remedies.shift();
    return occasion !== undefined && ((await shrink(occasion)) || remedy());
  };
  for (let takeEmpty = false; ; ) {
    try {
      const reply = await ask(services, run, model, asked, takeEmpty);
      if (reply) return reply;
      run.dropDraft();
      takeEmpty = true;
    } catch (error) {
      if (!(error instanceof Overflow)) throw error;
      if (!(await remedy())) {
        throw new Fault(
          `${error.message} Compacting cannot make it fit: send less, or choose a model with a larger context.`,
        );
      }
      asked = question();
    }
  }
}
