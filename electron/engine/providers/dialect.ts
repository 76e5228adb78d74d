import { createHash } from 'node:crypto';
import type { Reply, ToolCall } from '#shared/calls.ts';
import type { Image } from '#shared/messages.ts';
import type { Effort } from '#shared/settings.ts';
import { type Block, blocksOf } from './blocks.ts';
import type { ToolDescription, Turn } from './input.ts';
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
  /** The request has tools, and the model must not call them. */
  forbidsCalls: boolean;
  effort: Effort | undefined;
  maxOutput: number | undefined;
  /** Requests with the same key share a prefix. */
  cacheKey: string;
  /** The request carries cache marks. */
  marked: boolean;
}

/** One API for talking to a chat model. What is `marked` ends a prefix that the provider should cache. */
export interface Dialect {
  path: string;
  /** The field of a request that holds the history. */
  list: string;
  /** The field that holds the system prompt, unless that begins the history. */
  systemField?: string;
  /** Whether the provider caches only what is marked. */
  needsMarks(style: Style): boolean;
  /** The output limit to send when none is given, for an API that requires one. */
  defaultMaxOutput?(style: Style): number;
  system(shared: string, own: string, marked: boolean): object[];
  turn(turn: Turn, style: Style, marked: boolean): object[];
  tool(tool: ToolDescription, style: Style, marked: boolean): object;
  /** The rest of the request. */
  options(options: RequestOptions, style: Style): object;
  headers?(effort: Effort | undefined, style: Style): Record<string, string>;
  decoder(hear: OutputListener): Decoder;
}

export const CACHE_MARK = { cache_control: { type: 'ephemeral' } };

export function markLast(blocks: object[], marked: boolean): object[] {
  return marked && blocks.length > 0 ? blocks.with(-1, { ...blocks.at(-1), ...CACHE_MARK }) : blocks;
}

/** The system prompt as text blocks, with the mark after the part that siblings share. */
export function systemBlocks(shared: string, own: string, marked: boolean): object[] {
  const block = (text: string): object[] => (text.trim() ? [{ type: 'text', text }] : []);
  return [...markLast(block(shared), marked), ...block(own)];
}

export function systemMessage(shared: string, own: string): object[] {
  return [{ role: 'system', content: [shared, own].filter(Boolean).join('\n\n') }];
}

export function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}

/** A reply as it goes back: replay data only to the model that made it, and never without content. */
export function sentBlocks(reply: Reply, { target }: Style): Block<ToolCall>[] {
  const own = reply.model === target.ref;
  const blocks = blocksOf(reply).flatMap((block): Block<ToolCall>[] => {
    if (block.type === 'call') return [block];
    if (block.type === 'thinking') return own && block.replay ? [block] : [];
    return block.text.trim() ? [{ ...block, replay: own ? block.replay : undefined }] : [];
  });
  if (reply.cut === 'interrupted') return [...blocks, { type: 'text', text: INTERRUPTED }];
  return blocks.some(({ type }) => type !== 'thinking') ? blocks : [...blocks, { type: 'text', text: NO_WORDS }];
}

/** The call's id, or where the provider would refuse that, nine letters and digits that stand for it. */
export function idMatching(pattern: RegExp, { wireId }: ToolCall): string {
  return pattern.test(wireId) ? wireId : createHash('sha256').update(wireId).digest('hex').slice(0, 9);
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
