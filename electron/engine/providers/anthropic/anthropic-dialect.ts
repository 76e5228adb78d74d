import type { CallResult, ToolCall } from '#shared/calls.ts';
import type { Image } from '#shared/messages.ts';
import type { Effort } from '#shared/settings.ts';
import type { Block } from '../blocks.ts';
import {
  CACHE_MARK,
  type Dialect,
  idMatching,
  jsonArguments,
  markLast,
  type Style,
  sentBlocks,
  systemBlocks,
  wireName,
} from '../dialect.ts';
import type { ReplyTurn } from '../input.ts';
import { NO_OUTPUT, NO_WORDS } from '../prompts.ts';
import { isClaude, type Target } from '../target.ts';
import { parametersOf } from '../tool-schemas.ts';
import { objectOf, parseJson } from '../wire/loose.ts';
import { AnthropicDecoder } from './anthropic-decoder.ts';

const CALL_ID = /^[\w-]+$/;
/** For models that think within a number of tokens. */
const BUDGETS = { minimal: 1024, low: 2048, medium: 8192, high: 16_384, xhigh: 24_576, max: 32_768 };
const BETAS = { adaptive: 'thinking-binding-controls-2026-08-01', budget: 'interleaved-thinking-2025-05-14' };

/** 4.5 for `claude-sonnet-4-5`. A Claude without a number counts as the newest, and any other model as 0. */
function versionOf(target: Target): number {
  if (!isClaude(target)) return 0;
  const [, major, minor = 0] = /(?:claude|opus|sonnet|haiku|fable|mythos)-(\d)(?:[.-](\d))?\b/i.exec(target.id) ?? [];
  return major ? Number(`${major}.${minor}`) : Infinity;
}

/** From version 5 on a model thinks unasked, and most cannot be stopped from it. */
function thinkingMode(effort: Effort | undefined, { target, quirks }: Style): keyof typeof BETAS | undefined {
  if (quirks.has('reasoning_effort') || quirks.has('thinking_late')) return undefined;
  const version = versionOf(target);
  const asked = effort !== undefined && effort !== 'none';
  if (version >= 4.6 !== quirks.has('thinking_type')) return asked || version >= 5 ? 'adaptive' : undefined;
  return asked ? 'budget' : undefined;
}

function takesBetas({ target, quirks }: Style): boolean {
  return isClaude(target) && !quirks.has('betas');
}

function thinkingOptions(effort: Effort | undefined, maxOutput: number, style: Style): object {
  const mode = thinkingMode(effort, style);
  if (mode === 'adaptive') {
    const thinking = {
      type: 'adaptive',
      display: style.quirks.has('thinking_display') ? undefined : 'summarized',
      // Thinking is bound to all that came before it, so a compaction or a changed prompt would have it refused.
      block_binding: takesBetas(style) ? { prefix_mismatch_behavior: 'drop_block' } : undefined,
    };
    return {
      thinking,
      output_config: effort && { effort: effort === 'none' || effort === 'minimal' ? 'low' : effort },
    };
  }
  if (!mode || !effort || effort === 'none') return {};
  // The budget counts towards the output limit, and must leave room for the answer.
  const budget = Math.min(BUDGETS[effort], Math.floor(maxOutput * 0.75));
  return budget < BUDGETS.minimal ? {} : { thinking: { type: 'enabled', budget_tokens: budget } };
}

function defaultMaxOutput({ target }: Style): number {
  return versionOf(target) >= 4.5 ? 64_000 : 32_000;
}

/** A blank text block is refused, and so is empty content. */
function contentOf(text: string, images: readonly Image[] | undefined, whenEmpty: string): object[] {
  const pictures = (images ?? []).map(({ mediaType, base64 }) => ({
    type: 'image',
    source: { type: 'base64', media_type: mediaType, data: base64 },
  }));
  if (text.trim()) return [{ type: 'text', text }, ...pictures];
  return pictures.length > 0 ? pictures : [{ type: 'text', text: whenEmpty }];
}

function replyBlock(block: Block<ToolCall>, { quirks }: Style): object[] {
  if (block.type === 'call') {
    const { call } = block;
    const input = objectOf(parseJson(jsonArguments(call)));
    return [{ type: 'tool_use', id: idMatching(CALL_ID, call), name: wireName(call), input }];
  }
  if (block.type === 'text') return [{ type: 'text', text: block.text }];
  const { signature, data } = objectOf(quirks.has('reasoning') ? undefined : block.replay);
  if (data) return [{ type: 'redacted_thinking', data }];
  return signature === undefined ? [] : [{ type: 'thinking', thinking: block.text, signature }];
}

function resultBlock(call: ToolCall, result: CallResult | undefined): object {
  return {
    type: 'tool_result',
    tool_use_id: idMatching(CALL_ID, call),
    content: contentOf(result?.output ?? '', result?.images, NO_OUTPUT),
    is_error: (result?.outcome === 'error' && !result.images?.length) || undefined,
  };
}

function replyMessages({ reply, results }: ReplyTurn, style: Style, marked: boolean): object[] {
  const said = { role: 'assistant', content: sentBlocks(reply, style).flatMap((block) => replyBlock(block, style)) };
  const answers = reply.calls.map((call, at) => resultBlock(call, results[at]));
  return answers.length > 0 ? [said, { role: 'user', content: markLast(answers, marked) }] : [said];
}

/** Anthropic's Messages API. It joins neighbouring messages of one role itself. */
export const anthropicDialect: Dialect = {
  path: '/messages',
  list: 'messages',
  systemField: 'system',
  needsMarks: () => true,
  defaultMaxOutput,
  system: systemBlocks,
  turn: (turn, style, marked) =>
    turn.role === 'user'
      ? [{ role: 'user', content: markLast(contentOf(turn.text, turn.images, NO_WORDS), marked) }]
      : replyMessages(turn, style, marked),
  tool: (tool, _style, marked) => ({
    name: tool.name,
    description: tool.description,
    input_schema: parametersOf(tool),
    ...(marked ? CACHE_MARK : {}),
  }),
  options: ({ forbidsCalls, effort, maxOutput }, style) => {
    const limit = maxOutput ?? defaultMaxOutput(style);
    return {
      stream: true,
      max_tokens: limit,
      tool_choice: forbidsCalls ? { type: 'none' } : undefined,
      ...thinkingOptions(effort, limit, style),
    };
  },
  headers: (effort, style): Record<string, string> => {
    const mode = thinkingMode(effort, style);
    return mode && takesBetas(style) ? { 'anthropic-beta': BETAS[mode] } : {};
  },
  decoder: (hear) => new AnthropicDecoder(hear),
};
