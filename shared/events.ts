import type { ArtifactCard } from './artifacts.ts';
import type { CallKind, CallResult, Reply } from './calls.ts';
import type { LandingCard } from './landing.ts';
import type { Message } from './messages.ts';
import type { Answer, PersonRequest, Plan } from './requests.ts';
import type { Fact, SessionSeed } from './session.ts';
import type { Status } from './status.ts';
import type { ContextFill, Usage } from './usage.ts';

/** A feature's entry in the transcript, visible at every verbosity. */
export type Card = { kind: 'plan'; text: string; sessionId: string } | LandingCard | ArtifactCard;

export interface Spending {
  at: number;
  usage: Usage;
}

export type EventBody =
  | { type: 'created'; seed: SessionSeed }
  | { type: 'set'; fact: Fact }
  /** With `interrupted`, `lastAlive` is when the work ended: a crash is noticed later than it happened. */
  | { type: 'status'; status: Status; lastAlive?: number }
  /** A person's message waits in the inbox, until a `message` or `withdrawn` with its id. */
  | { type: 'queued'; messageId: string; text: string; images?: number }
  | { type: 'withdrawn'; messageId: string }
  | { type: 'message'; message: Message }
  | { type: 'reply'; reply: Reply }
  /** With `carried`, it is the sum of what deleted descendants spent at those earlier times. */
  | { type: 'usage'; usage: Usage; model?: string; context?: ContextFill; carried?: Spending[] }
  /** The call passed validation and permissions. `label` reads like "Reading src/app.ts". */
  | { type: 'call'; callId: string; kind: CallKind; label: string }
  | { type: 'result'; callId: string; result: CallResult }
  | { type: 'request'; request: PersonRequest }
  /** No answer means that the request lapsed, as when the session was stopped. */
  | { type: 'answer'; requestId: string; answer?: Answer }
  | { type: 'plan'; plan: Plan; callId?: string }
  /** For the person only: the model never reads it. */
  | { type: 'notice'; level: 'info' | 'warning' | 'error'; text: string }
  | { type: 'card'; card: Card }
  /** From here on the model reads `summary` in place of the events before index `keepFrom`. */
  | { type: 'compacted'; summary: string; keepFrom: number };

export interface Stamp {
  treeId: string;
  sessionId: string;
  /** Counts the tree's events from 1. */
  seq: number;
  /** Counts the session's events from 0, without gaps. */
  index: number;
  at: number;
}

export type SessionEvent = EventBody & Stamp;
export type EventOf<Type extends EventBody['type']> = Extract<SessionEvent, { type: Type }>;

/** The events that a model's history is built from. */
export type ConversationEvent = EventOf<'message' | 'reply' | 'result' | 'compacted'>;

export function isConversation(event: SessionEvent): event is ConversationEvent {
  return event.type === 'message' || event.type === 'reply' || event.type === 'result' || event.type === 'compacted';
}

export function spendingsOf({ at, usage, carried }: EventOf<'usage'>): Spending[] {
  return carried ?? [{ at, usage }];
}
