import type { ResponseInputItem, Tool as WireTool } from 'openai/resources/responses/responses';
import type { CallResult, Reply, ToolCall } from '#shared/calls.ts';
import type { Image } from '#shared/messages.ts';
import { type Dialect, dataUrl, jsonArguments, type Style, sentBlocks, systemMessage, wireName } from '../dialect.ts';
import type { ModelInput, ToolDescription } from '../input.ts';
import { NO_OUTPUT } from '../prompts.ts';
import { parametersOf } from '../tool-schemas.ts';
import { objectOf } from '../wire/loose.ts';
import { ResponsesDecoder } from './responses-decoder.ts';

const TAKES_CUSTOM_TOOLS = /(^|\/)gpt-[5-9]/;
const REASONS = /(^|\/)(gpt-[5-9]|o\d|codex)/;

type Content =
  string | ({ type: 'input_text'; text: string } | { type: 'input_image'; image_url: string; detail: 'auto' })[];

function takesFreeform({ target, quirks }: Style): boolean {
  return TAKES_CUSTOM_TOOLS.test(target.id) && !quirks.has('freeform');
}

function contentOf(text: string, images: readonly Image[] | undefined): Content {
  if (!images?.length) return text;
  const parts = images.map((image) => ({ type: 'input_image', image_url: dataUrl(image), detail: 'auto' }) as const);
  return [{ type: 'input_text', text }, ...parts];
}

function callItem(call: ToolCall, style: Style): ResponseInputItem {
  const named = { call_id: call.wireId, name: wireName(call) };
  return call.freeform && takesFreeform(style)
    ? { type: 'custom_tool_call', ...named, input: call.broken ? '' : call.args }
    : { type: 'function_call', ...named, arguments: jsonArguments(call) };
}

function resultItem(call: ToolCall, result: CallResult | undefined, style: Style): ResponseInputItem {
  const answer = { call_id: call.wireId, output: contentOf(result?.output || NO_OUTPUT, result?.images) };
  return call.freeform && takesFreeform(style)
    ? { type: 'custom_tool_call_output', ...answer }
    : { type: 'function_call_output', ...answer };
}

function replyItems(reply: Reply, style: Style): object[] {
  return sentBlocks(reply, style).flatMap((block): object[] => {
    if (block.type === 'call') return [callItem(block.call, style)];
    const replay = objectOf(block.replay);
    // OpenAI does without the type, but llama.cpp does not.
    if (block.type === 'text')
      return [{ type: 'message', role: 'assistant', content: block.text, phase: replay.phase }];
    return replay.type === 'reasoning' && !style.quirks.has('reasoning') ? [replay] : [];
  });
}

function toolOf(tool: ToolDescription, style: Style): WireTool {
  const { name, description, freeform } = tool;
  if (!freeform || !takesFreeform(style)) {
    // Strict schemas, the default here, allow no optional argument.
    return { type: 'function', name, description, parameters: { ...parametersOf(tool) }, strict: false };
  }
  return {
    type: 'custom',
    name,
    description: freeform.description ?? description,
    format: freeform.grammar ? { type: 'grammar', syntax: 'lark', definition: freeform.grammar } : undefined,
  };
}

function reasoningOf(effort: ModelInput['effort'], { target, quirks }: Style): object | undefined {
  const summary = (effort || REASONS.test(target.id)) && !quirks.has('reasoning_summary') ? 'auto' : undefined;
  return effort || summary ? { effort, summary } : undefined;
}

export const responsesDialect: Dialect = {
  path: '/responses',
  list: 'input',
  needsMarks: () => false,
  system: systemMessage,
  turn: (turn, style) =>
    turn.role === 'user'
      ? [{ role: 'user', content: contentOf(turn.text, turn.images) }]
      : [
          ...replyItems(turn.reply, style),
          ...turn.reply.calls.map((call, at) => resultItem(call, turn.results[at], style)),
        ],
  tool: toolOf,
  options: ({ forbidsCalls, effort, maxOutput, cacheKey }, style) => ({
    stream: true,
    store: false,
    include: style.quirks.has('include') ? undefined : ['reasoning.encrypted_content'],
    reasoning: reasoningOf(effort, style),
    tool_choice: forbidsCalls ? 'none' : undefined,
    prompt_cache_key: style.quirks.has('prompt_cache_key') ? undefined : cacheKey,
    max_output_tokens: maxOutput,
  }),
  decoder: (hear) => new ResponsesDecoder(hear),
};
