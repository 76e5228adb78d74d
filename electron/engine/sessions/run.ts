import type { Message, MessageBody } from '#shared/messages.ts';
import type { Pause } from '#shared/status.ts';
import type { Caller } from '../calls/tool.ts';
import type { Model } from '../providers/model.ts';
import type { Quirk } from '../providers/quirks.ts';

export interface Agent {
  name: string;
  /** Tells a lead when to choose it. */
  description: string;
  /** Its part of the system prompt. */
  prompt: string;
  /** The only tools that it is offered and may run; a name can end in `*`. Without a list, all. */
  tools?: readonly string[];
  /** Tools that it is never offered and may not run, whatever `tools` says. */
  withheld?: readonly string[];
  /** Rules such as `Bash(git diff:*)`. A tool that is named in `only` may be used for nothing else. */
  parts?: { only: readonly string[]; denied: readonly string[] };
  model?: string;
  /** A family such as `sonnet`, for where a provider has one. */
  modelAlias?: string;
  /** Without one, it is run by our own loop. */
  runner?: Runner;
  /** It works on another machine. */
  remote?: boolean;
  /** How many of its sessions may work at once, within the pool. */
  concurrency?: number;
}

/** How a run ended. `text` is the answer, or else the partial work. */
export type Ending =
  | { kind: 'done'; text: string }
  | { kind: 'failed' | 'stopped'; text: string; cause: string }
  /** With a `cause`, this session alone was cut off, and its parent is told. */
  | { kind: 'interrupted'; text: string; cause?: string };

/** Works on a session until it has nothing more to do. Throwing fails the session. */
export type Runner = (run: Run) => Promise<Ending>;

/** What a run's requests have shown so far. */
export interface WireState {
  /** These may be the fault of one conversation, such as damaged reasoning. */
  quirks?: ReadonlySet<Quirk>;
  nextCapture?: { reply: number; failure: number };
  /** The provider's count for the last prompt, which leaves only what is new to be estimated. */
  measured?: { model: Model; tokens: number; tokenBound: number };
  replied?: boolean;
  /** The ids that calls have had on the wire. */
  usedIds?: Set<string>;
  /** The model chosen for the request under way, and those that it has given up on. */
  choice?: { model: Model; skipped: ReadonlySet<Model> };
  /** The model that stands in for the session's own. */
  fallback?: Model;
  /** A summary failed while the conversation still fitted. */
  compactsOnlyOnOverflow?: boolean;
}

/** One stretch of a session's work, from being woken to going idle: all that a runner or feature may do to it. */
export interface Run extends Caller {
  readonly agent: Agent;
  /** The person asked for the history to be summarised before the next request. */
  compactFirst?: { focus?: string };
  readonly wire: WireState;

  /** Adds to the streaming reply `id`; a new id discards the draft. Committing a `reply` ends it. */
  stream(id: string, more: { text?: string; reasoning?: string; receiving?: number }): void;
  /** Discards the draft of an attempt that failed. */
  dropDraft(): void;

  /** Puts a message in this session's own inbox. */
  post(message: MessageBody): void;
  /** Delivers the inbox into the conversation, or `only` some of it, and returns what was delivered. */
  takeMessages(only?: (message: Message) => boolean): Message[];
  /** Whether the inbox holds something that calls for another step. */
  hasMail(): boolean;
  /** Resolves when the next message lands in the inbox, or on Stop. */
  nextMail(): Promise<void>;
  /** Hears the person ask to retry now. Returns the function that ends the subscription. */
  onNudge(listener: () => void): () => void;

  /** Pauses the whole tree, and waits until it is resumed. A rate limit first lets the others finish their work. */
  pauseTree(pause: Pause): Promise<void>;
}
