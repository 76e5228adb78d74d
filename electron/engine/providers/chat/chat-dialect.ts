import type { ChatCompletionContentPart, ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import type { Reply } from '#shared/calls.ts';
import type { Image } from '#shared/messages.ts';
import { type Dialect, dataUrl, jsonArguments, replyText, type Style, wireName } from '../dialect.ts';
import type { ReplyTurn } from '../input.ts';
import { IMAGE_LEFT_OUT, NO_OUTPUT, RESULT_IMAGES } from '../prompts.ts';
import { isOpenAi } from '../target.ts';
import { parametersOf } from '../tool-schemas.ts';
import { objectOf, stringOf } from '../wire/loose.ts';
import { ChatDecoder, IN_TAGS } from './chat-decoder.ts';

function userMessage(text: string, images: readonly Image[], { quirks }: Style): ChatCompletionMessageParam {
  if (images.length === 0) return { role: 'user', content: text };
  if (quirks.has('images')) return { role: 'user', content: `${text}\n${IMAGE_LEFT_OUT}` };
  const parts = images.map(
    (image): ChatCompletionContentPart => ({ type: 'image_url', image_url: { url: dataUrl(image) } }),
  );
  return { role: 'user', content: text ? [{ type: 'text', text }, ...parts] : parts };
}

/** The reply's words, and its reasoning in the form it came in. */
function wordsOf(reply: Reply, { target, quirks }: Style): object {
  const content = replyText(reply);
  const replay = objectOf(reply.model === target.ref ? reply.replay : undefined);
  const field = stringOf(replay.field);
  if (field === IN_TAGS) return { content: `<think>${reply.reasoning}</think>\n\n${content}` };
  return {
    content: content || null,
    ...(field && !quirks.has('reasoning') ? { [field]: reply.reasoning } : {}),
    ...(replay.details && !quirks.has('reasoning_details') ? { reasoning_details: replay.details } : {}),
  };
}

function replyMessages({ reply, results }: ReplyTurn, style: Style): object[] {
  const signed = reply.model === style.target.ref && !style.quirks.has('extra_content');
  const calls = reply.calls.map((call) => ({
    id: call.wireId,
    type: 'function',
    function: { name: wireName(call), arguments: jsonArguments(call) },
    ...(signed && call.replay && !call.freeform ? { extra_content: call.replay } : {}),
  }));
  // A tool message can hold only text.
  const images = results.flatMap((result) => result.images ?? []);
  return [
    { role: 'assistant', ...wordsOf(reply, style), ...(calls.length > 0 ? { tool_calls: calls } : {}) },
    ...calls.map(({ id }, at) => ({ role: 'tool', tool_call_id: id, content: results[at]?.output || NO_OUTPUT })),
    ...(images.length > 0 ? [userMessage(RESULT_IMAGES, images, style)] : []),
  ];
}

export const chatDialect: Dialect = {
  path: '/chat/completions',
  list: 'messages',
  system: (content) => ({ role: 'system', content }),
  turn: (turn, style) =>
    turn.role === 'user' ? [userMessage(turn.text, turn.images ?? [], style)] : replyMessages(turn, style),
  tool: (tool) => ({
    type: 'function',
    function: { name: tool.name, description: tool.description, parameters: parametersOf(tool) },
  }),
  options: ({ hasTools, answerOnly, effort, maxOutput }, { target, quirks }) => ({
    stream: true,
    stream_options: quirks.has('stream_options') ? undefined : { include_usage: true },
    tool_choice: hasTools && answerOnly && !quirks.has('tool_choice') ? 'none' : undefined,
    reasoning_effort: effort,
    [isOpenAi(target.provider) || quirks.has('max_tokens') ? 'max_completion_tokens' : 'max_tokens']: maxOutput,
  }),
  decoder: (hear) => new ChatDecoder(hear),
};
