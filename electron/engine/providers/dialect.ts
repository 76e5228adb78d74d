import type { Reply, ToolCall } from '#shared/calls.ts';
import type { Image } from '#shared/messages.ts';
import type { ModelInput, ToolDescription, Turn } from './input.ts';
import { INTERRUPTED, NO_WORDS } from './prompts.ts';
import type { Quirk } from './quirks.ts';
import type { Target } from './target.ts';
import type { Decoder, OutputListener } from './wire/decoder.ts';
import { objectOf, stringOf } from './wire/loose.ts';

/** All that decides how a turn or a tool is written. */
export interface Style {
  target: Target;
  quirks: ReadonlySet<Quirk>;
}

export interface RequestOptions {
  hasTools: boolean;
  answerOnly: boolean;
  effort: ModelInput['effort'];
  maxOutput: number | undefined;
  /** Requests with the same key share a prefix. */
  cacheKey: string;
}

/** One API for talking to a chat model. */
export interface Dialect {
  path: string;
  /** The field of a request that holds the history. */
  list: string;
  system(text: string): object;
  turn(turn: Turn, style: Style): object[];
  tool(tool: ToolDescription, style: Style): object;
  /** The rest of the request. */
  options(options: RequestOptions, style: Style): object;
  decoder(hear: OutputListener): Decoder;
}

export function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}

export function replyText({ text, calls, cut }: Reply): string {
  if (cut === 'interrupted') return `${text}\n${INTERRUPTED}`.trimStart();
  if (text.trim()) return text;
  return calls.length > 0 ? '' : NO_WORDS;
}

/** A name that a model garbled would have every later request refused. */
export function wireName({ name }: ToolCall): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64);
}

/** Broken arguments would have every later request refused, and so would raw text where JSON is due. */
export function jsonArguments({ args, broken, freeform, replay }: ToolCall): string {
  if (broken) return '{}';
  return freeform ? JSON.stringify({ [stringOf(objectOf(replay).field) || 'input']: args }) : args;
}
