// One model step: choose the model, make room, ask, and commit the reply.

import { randomUUID } from 'node:crypto';
import type { Reply, ToolCall } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { EventBody } from '#shared/events.ts';
import { tokensOf } from '#shared/usage.ts';
import { newId } from '../../base/ids.ts';
import type { Secrets } from '../../base/secrets.ts';
import { findTool } from '../../calls/arguments.ts';
import type { Tool } from '../../calls/tool.ts';
import { mapWords } from '../../providers/blocks.ts';
import type { ModelInput } from '../../providers/input.ts';
import { likelyTokens } from '../../providers/limits.ts';
import type { Model } from '../../providers/model.ts';
import type { Decoded, WireCall } from '../../providers/wire/decoder.ts';
import type { Run } from '../run.ts';
import { holdsCall } from '../text-calls.ts';
import { Overflow } from './admission.ts';
import { requireChat, withModel } from './choice.ts';
import { compact, type Occasion } from './compaction.ts';
import { exchange, type ModelAnswer, measuredTokens, type Services } from './exchange.ts';
import { howToRaiseContext, prepareLocalModel, requireFit, truncationWarning } from './local-checks.ts';
import { turnsOf } from './turns.ts';

export interface Prompt {
  system: string;
  /** The end of the system prompt, which differs between sibling sessions. */
  ownSystem?: string;
  tools: readonly Tool[];
  /** Asks for words only. The tools stay in the request, so that its prefix does not change. */
  answerOnly?: boolean;
}

/** The share of the context at which a conversation is compacted. */
const COMPACT_AT = 0.8;

/** Gets the next reply to the run's conversation, and commits it with its usage. Throws a `Fault` when it gives up. */
export function nextReply(services: Services, run: Run, prompt: Prompt): Promise<Reply> {
  return withModel(services, run, (model) => replyFrom(services, run, model, prompt));
}

async function replyFrom(services: Services, run: Run, model: Model, prompt: Prompt): Promise<Reply> {
  const state = run.wire;
  const currentInput = (): ModelInput => ({ ...prompt, effort: run.session.effort, turns: turnsOf(run.conversation) });
  let input = currentInput();
  const shrink = async (occasion: Occasion, focus?: string): Promise<boolean> => {
    if (!(await compact(services, run, model, occasion, focus))) return false;
    state.measured = undefined;
    input = currentInput();
    return true;
  };

  await prepareLocalModel(services.registry, run, model);
  requireChat(model);
  if (!state.replied) requireFit(services.registry, model, input);
  if (run.compactFirst) {
    const { focus } = run.compactFirst;
    run.compactFirst = undefined;
    await shrink('asked', focus);
  }
  if (!state.compactsOnlyOnOverflow && isNearlyFull(run, model, input)) {
    await shrink('ahead').catch((error) => putOffCompacting(run, error));
  }

  const remedies: Occasion[] = ['overflow', 'last-resort'];
  let wasEmpty = false;
  for (;;) {
    let answer: ModelAnswer;
    try {
      answer = await exchange(services, run, model, { activity: 'Thinking', isStep: true, input });
    } catch (error) {
      if (!(error instanceof Overflow)) throw error;
      let remedy = remedies.shift();
      while (remedy && !(await shrink(remedy))) remedy = remedies.shift();
      if (remedy) continue;
      throw new Fault(
        `${error.message} Compacting cannot make it fit: send less, or choose a model with a larger context. ${howToRaiseContext(model)}`.trim(),
      );
    }

    const { decoded, usage, tokenBound } = answer;
    const believable = !usage.estimated && usage.input >= likelyTokens(tokenBound) / 2;
    state.measured = believable ? { model, tokens: usage.input, tokenBound } : undefined;
    state.replied = true;
    const counted: EventBody = { type: 'usage', usage, context: { tokens: tokensOf(usage), limit: model.context } };
    if (!wasEmpty && isEmpty(decoded, prompt.tools)) {
      wasEmpty = true;
      answer.commit(counted);
      run.dropDraft();
      continue;
    }
    const reply = replyOf(answer, run, model, prompt.tools, services.secrets);
    answer.commit({ type: 'reply', reply }, counted);
    const truncation = truncationWarning(model, usage, tokenBound);
    if (truncation) run.warnOnce('truncated', truncation);
    return reply;
  }
}

/** A call that was written inside the thinking is kept, so that the model can be told of it. */
function isEmpty({ cut, calls, text, reasoning }: Decoded, tools: readonly Tool[]): boolean {
  return !cut && calls.length === 0 && text.trim() === '' && !holdsCall(reasoning, tools);
}

function isNearlyFull(run: Run, model: Model, input: ModelInput): boolean {
  const { context } = model;
  if (!context) return false;
  const { tokenBound } = model.writer().write(input, run.session.id);
  const tokens = run.wire.replied
    ? (measuredTokens(run.wire, model, tokenBound, likelyTokens) ?? likelyTokens(tokenBound))
    : Math.max(likelyTokens(tokenBound), run.session.context?.tokens ?? 0);
  return tokens > context * COMPACT_AT;
}

/** The conversation still fits, so a summary that failed is no reason to fail the session. */
function putOffCompacting(run: Run, error: unknown): void {
  if (!(error instanceof Fault) || error.kind === 'storage' || run.signal.aborted) throw error;
  run.wire.compactsOnlyOnOverflow = true;
  run.record({ type: 'notice', level: 'warning', text: `Going on without compacting. ${error.message}` });
}

function replyOf(
  { id, decoded }: ModelAnswer,
  run: Run,
  model: Model,
  tools: readonly Tool[],
  secrets: Secrets,
): Reply {
  const calls = identifyCalls(decoded.calls, run).map((call) => forTool(withoutKeys(call, secrets), tools));
  const words = mapWords(decoded, (text) => secrets.redact(text));
  return { ...decoded, ...words, id, model: model.target.ref, calls };
}

/** Drops template tokens from the name, and notes how to show raw input as JSON to a model that takes none. */
function forTool(call: ToolCall, tools: readonly Tool[]): ToolCall {
  const tool = findTool(tools, call.name);
  const field = call.freeform ? tool?.freeform?.field : undefined;
  return { ...call, name: tool?.name ?? call.name, ...(field && { replay: { field } }) };
}

/** Running the call with a placeholder for the key would do something that nobody asked for. */
function withoutKeys(call: ToolCall, secrets: Secrets): ToolCall {
  const args = secrets.redact(call.args);
  return args === call.args ? call : { ...call, args, broken: "Its arguments hold one of the person's keys." };
}

/** Nine letters and digits: the one form that every provider takes. */
function mintWireId(): string {
  return randomUUID().replace('-', '').slice(0, 9);
}

/** Gives each call an id of ours, and keeps the provider's for the wire if no other call in the history has it. */
function identifyCalls(calls: readonly WireCall[], { wire, conversation }: Run): ToolCall[] {
  wire.usedIds ??= new Set(
    conversation.flatMap((event) => (event.type === 'reply' ? event.reply.calls.map(({ wireId }) => wireId) : [])),
  );
  const { usedIds } = wire;
  return calls.map(({ providerId, ...call }) => {
    const wireId = providerId && !usedIds.has(providerId) ? providerId : mintWireId();
    usedIds.add(wireId);
    return { id: newId('call'), wireId, ...call };
  });
}
