import type { ConversationEvent, EventBody } from '#shared/events.ts';
import type { Message } from '#shared/messages.ts';
import type { Answer, RequestBody } from '#shared/requests.ts';
import type { Session } from '#shared/session.ts';
import type { PermissionMode, Settings } from '#shared/settings.ts';
import type { Pause, Status } from '#shared/status.ts';
import type { Agent } from './agents.ts';

/** How a run ended. `text` is the answer, or else the partial work. */
export type Ending =
  | { kind: 'done'; text: string }
  | { kind: 'failed' | 'stopped'; text: string; cause: string }
  /** With a `cause`, this session alone was cut off, and its parent is told. */
  | { kind: 'interrupted'; text: string; cause?: string };

/** Works on a session until it has nothing more to do. Throwing fails the session. */
export type Runner = (run: Run) => Promise<Ending>;

/** One stretch of a session's work, from being woken to going idle: all that a runner or feature may do to it. */
export interface Run {
  /** Always the current summary. */
  readonly session: Session;
  readonly agent: Agent;
  /** The project's current settings. */
  readonly settings: Settings;
  /** The strictest mode from the root down to this session. */
  readonly mode: PermissionMode;
  /** Aborts on Stop. */
  readonly signal: AbortSignal;
  /** What the model's history is built from, in commit order: the last compaction, and all from its `keepFrom` on. */
  readonly conversation: readonly ConversationEvent[];

  /** Commits events of this session, as one transaction. */
  record(...events: EventBody[]): void;
  /** Says what the session is doing. Waiting for a slot, a person or children shows by itself. */
  show(status: Extract<Status, { kind: 'working' | 'retrying' }>): void;
  /** Adds to the streaming reply `id`; a new id discards the draft. Committing a `reply` ends it. */
  stream(id: string, more: { text?: string; reasoning?: string; receiving?: number }): void;
  /** Discards the draft of an attempt that failed. */
  dropDraft(): void;
  /** Notes a sign of life, which ends the silence that the tree shows. */
  pulse(): void;

  /** Delivers the inbox into the conversation, and returns what was in it. */
  takeMessages(): Message[];
  /** Whether the inbox holds something that calls for another step. */
  hasMail(): boolean;
  /** Resolves when the next message lands in the inbox, or on Stop. */
  nextMail(): Promise<void>;
  /** Hears the person ask to retry now. Returns the function that ends the subscription. */
  onNudge(listener: () => void): () => void;

  /** Waits for the person, without a slot. No answer means that `lapse` aborted. Rejects on Stop. */
  ask(request: RequestBody, options?: { callId?: string; lapse?: AbortSignal }): Promise<Answer | undefined>;
  /** Gives up the slot and shows `status` until `work` settles, then queues for a slot again. */
  standBy<Value>(status: Status, work: () => Promise<Value>): Promise<Value>;
  /** Throws on Stop, and waits while the tree is paused. Call it before each request and each call. */
  proceed(): Promise<void>;
  /** Pauses the whole tree, and waits until it is resumed. */
  pauseTree(pause: Pause): Promise<void>;
}
