import type { EventBody, SessionEvent } from '#shared/events.ts';
import type { Fact, Session } from '#shared/session.ts';

/** A feature's own durable state: JSON values by key. One that names a session is deleted with it. */
export interface Shelf<Value> {
  get(key: string): Value | undefined;
  put(key: string, value: Value, sessionId?: string): void;
  /** False if it was not there, as when another process took it first. */
  delete(key: string): boolean;
  /** Oldest first: all of them, or one session's. */
  list(sessionId?: string): Value[];
}

export interface Store {
  /** One transaction, which may nest and must not span an await. Its events are published after it commits. */
  transact<Value>(work: () => Value): Value;
  append(sessionId: string, ...events: EventBody[]): void;
  set(sessionId: string, ...facts: Fact[]): void;
  find(sessionId: string): Session | undefined;
  /** Throws a `Fault` if there is none. */
  get(sessionId: string): Session;
  /** In the order they were started. */
  children(sessionId: string): Session[];
  /** The session and all its descendants, in the order they were started. */
  subtree(sessionId: string): Session[];
  all(): Session[];
  /** The session's events of these types, oldest first. */
  events<Type extends EventBody['type']>(sessionId: string, ...types: Type[]): Extract<SessionEvent, { type: Type }>[];
  shelf<Value>(name: string): Shelf<Value>;
  /** Hears each event after its commit. Returns the function that ends the subscription. */
  onEvent(listener: (event: SessionEvent) => void): () => void;
}
