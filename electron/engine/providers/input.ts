// What a model is given, in no particular wire format.
import type { z } from 'zod';
import type { CallResult, Reply } from '#shared/calls.ts';
import type { Image } from '#shared/messages.ts';
import type { Effort } from '#shared/settings.ts';

export interface UserTurn {
  role: 'user';
  text: string;
  images?: readonly Image[];
}

/** A reply with exactly one result for each call, in call order. */
export interface ReplyTurn {
  role: 'assistant';
  reply: Reply;
  results: CallResult[];
}

/** A turn never changes, and is the same object at every step: its encoding is cached by identity. */
export type Turn = UserTurn | ReplyTurn;

/** What a model is told of a tool. */
export interface ToolDescription {
  name: string;
  description: string;
  input: z.ZodType;
  /** Sent in place of the schema derived from `input`. */
  parameters?: object;
  freeform?: { field: string; description?: string; grammar?: string };
}

export interface ModelInput {
  /** The part of the system prompt that sibling sessions have in common. */
  system: string;
  /** The rest of the system prompt. It comes last, so that siblings share a cached prefix. */
  ownSystem?: string;
  tools: readonly ToolDescription[];
  turns: readonly Turn[];
  /** Asks for words only. The tools stay in the request, so that its prefix does not change. */
  answerOnly?: boolean;
  /** Default: the provider's `reasoningEffort`. */
  effort?: Effort;
}
