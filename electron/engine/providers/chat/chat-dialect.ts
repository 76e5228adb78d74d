import type { Reply, ToolCall } from '#shared/calls.ts';
import type { Image } from '#shared/messages.ts';
import {
  CACHE_MARK,
  type Dialect,
  dataUrl,
  idMatching,
  jsonArguments,
  markLast,
  type Style,
  sentBlocks,
  systemBlocks,
  systemMessage,
  wireName,
} from '../dialect.ts';
import type { ReplyTurn } from '../input.ts';
import { NO_OUTPUT, RESULT_IMAGES } from '../prompts.ts';
import { isClaude, isOpenAi, isOpenRouter } from '../target.ts';
import { parametersOf } from '../tool-schemas.ts';
import { objectOf, stringOf } from '../wire/loose.ts';
import { ChatDecoder } from './chat-decoder.ts';
import { withTags } from './think-tags.ts';

/** What Gemini documents for calls that it did not make. */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

function userMessage(text: string, images: readonly Image[], marked: boolean): object {
  if (images.length === 0 && !(marked && text)) return { role: 'user', content: text };
  const parts = images.map((image) => ({ type: 'image_url', image_url: { url: dataUrl(image) } }));
  return { role: 'user', content: markLast(text ? [{ type: 'text', text }, ...parts] : parts, marked) };
}

/** The reply's words, and its reasoning in the form it came in. */
function wordsOf(reply: Reply, style: Style): object {
  const { quirks } = style;
  const blocks = sentBlocks(reply, style).filter((block) => block.type !== 'call');
  const content = blocks.flatMap(({ type, text }) => (type === 'text' ? [text] : [])).join('\n');
  const replay = objectOf(blocks.find(({ type }) => type === 'thinking')?.replay);
  const field = stringOf(replay.field);
  const tagged = withTags(field, reply.reasoning, content);
  return {
    content: (tagged ?? content) || null,
    ...(quirks.has('reasoning_required') ? { reasoning_content: '' } : {}),
    ...(field && tagged === undefined && !quirks.has('reasoning') ? { [field]: reply.reasoning } : {}),
    reasoning_details: quirks.has('reasoning_details') ? undefined : replay.details,
    thinking_blocks: quirks.has('reasoning') ? undefined : replay.signed,
  };
}

function callsOf({ calls, model }: Reply, { target, quirks }: Style): { id: string }[] {
  const own = model === target.ref && !quirks.has('extra_content');
  const signatureOf = ({ replay, freeform }: ToolCall): ToolCall['replay'] => (own && !freeform ? replay : undefined);
  return calls.map((call, at) => ({
    id: quirks.has('call_ids') ? idMatching(/^[a-z\d]{9}$/i, call) : call.wireId,
    type: 'function',
    function: { name: wireName(call), arguments: jsonArguments(call) },
    extra_content: signatureOf(call) ?? (at === 0 && quirks.has('signature_required') ? UNSIGNED : undefined),
  }));
}

function replyMessages({ reply, results }: ReplyTurn, style: Style, marked: boolean): object[] {
  const calls = callsOf(reply, style);
  // A tool message can hold only text.
  const images = results.flatMap((result) => result.images ?? []);
  const answers = calls.map(({ id }, at) => {
    const text = results[at]?.output || NO_OUTPUT;
    const last = marked && at === calls.length - 1 && images.length === 0;
    return { role: 'tool', tool_call_id: id, content: last ? [{ type: 'text', text, ...CACHE_MARK }] : text };
  });
  return [
    { role: 'assistant', ...wordsOf(reply, style), ...(calls.length > 0 ? { tool_calls: calls } : {}) },
    ...answers,
    ...(images.length > 0 ? [userMessage(RESULT_IMAGES, images, marked)] : []),
  ];
}

export const chatDialect: Dialect = {
  path: '/chat/completions',
  list: 'messages',
  needsMarks: ({ target }) => isClaude(target),
  system: (shared, own, marked) =>
    marked ? [{ role: 'system', content: systemBlocks(shared, own, true) }] : systemMessage(shared, own),
  turn: (turn, style, wanted) => {
    // OpenRouter marks the end of the history itself, when the request has a mark at its top.
    const marked = wanted && !isOpenRouter(style.target.provider);
    return turn.role === 'user'
      ? [userMessage(turn.text, turn.images ?? [], marked)]
      : replyMessages(turn, style, marked);
  },
  tool: (tool) => ({
    type: 'function',
    function: { name: tool.name, description: tool.description, parameters: parametersOf(tool) },
  }),
  options: ({ forbidsCalls, effort, maxOutput, marked }, { target, quirks }) => ({
    stream: true,
    stream_options: quirks.has('stream_options') ? undefined : { include_usage: true },
    tool_choice: forbidsCalls ? 'none' : undefined,
    reasoning_effort: effort,
    [isOpenAi(target.provider) || quirks.has('max_tokens') ? 'max_completion_tokens' : 'max_tokens']: maxOutput,
    ...(marked && isOpenRouter(target.provider) ? CACHE_MARK : {}),
  }),
  decoder: (hear) => new ChatDecoder(hear),
};
