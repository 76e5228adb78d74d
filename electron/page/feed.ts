import type { SessionEvent } from '#shared/events.ts';
import type { DraftDelta, Push } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';

const FRAME_MS = 16;
/** Agents' output never pauses, and drawing it on every frame would keep key presses waiting. */
const OUTPUT_MS = 50;
const MAX_HELD = 20;

/** Turns the engine's pushes into at most one batch a frame for the page, with only what the page shows. */
export class Feed {
  readonly #send: (pushes: Push[]) => void;
  #listening = false;
  #watched = new Set<string>();
  /** By delay. The first to end sends everything. */
  readonly #timers = new Map<number, NodeJS.Timeout>();
  readonly #sessions = new Map<string, Session>();
  #events: SessionEvent[] = [];
  #removed: string[] = [];
  /** Of these, only the newest under each key matters. */
  readonly #latest = new Map<string, Push>();
  #others: Push[] = [];

  constructor(send: (pushes: Push[]) => void) {
    this.#send = send;
  }

  listen(): void {
    this.#listening = true;
    this.flush();
  }

  /** The page is gone. The next one fetches the state anew. */
  reset(): void {
    this.#take();
    this.#listening = false;
    this.#watched.clear();
  }

  watch(sessionIds: string[]): void {
    this.#watched = new Set(sessionIds);
  }

  add(push: Push): void {
    if (!this.#listening) {
      // These cannot be fetched later, so they wait for a page.
      const once = push.type === 'alert' || push.type === 'command' || push.type === 'open';
      if (once) this.#others = [...this.#others, push].slice(-MAX_HELD);
      return;
    }
    this.#merge(push);
    const delay = push.type === 'commit' || push.type === 'draft' || push.type === 'pulse' ? OUTPUT_MS : FRAME_MS;
    if (!this.#timers.has(delay))
      this.#timers.set(
        delay,
        setTimeout(() => this.flush(), delay),
      );
  }

  flush(): void {
    const pushes = this.#listening ? this.#take() : [];
    if (pushes.length > 0) this.#send(pushes);
  }

  #merge(push: Push): void {
    switch (push.type) {
      case 'commit':
        for (const session of push.sessions) this.#sessions.set(session.id, session);
        for (const event of push.events) if (this.#watched.has(event.sessionId)) this.#events.push(event);
        for (const id of push.removed) {
          this.#sessions.delete(id);
          this.#removed.push(id);
        }
        return;
      case 'draft': {
        if (!this.#watched.has(push.sessionId)) return;
        const key = `draft ${push.sessionId}`;
        const earlier = this.#latest.get(key);
        const before = earlier?.type === 'draft' ? earlier.delta : undefined;
        this.#latest.set(key, before && push.delta ? { ...push, delta: joinDeltas(before, push.delta) } : push);
        return;
      }
      case 'pulse':
        this.#latest.set(`pulse ${push.sessionId}`, push);
        return;
      case 'stale':
        this.#latest.set(`stale ${push.topic}`, push);
        return;
      default:
        this.#others.push(push);
    }
  }

  #take(): Push[] {
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
    const commit = { sessions: [...this.#sessions.values()], events: this.#events, removed: this.#removed };
    const changed = Object.values(commit).some((list) => list.length > 0);
    // The commit goes first, since the rest may name a session that it brings.
    const pushes: Push[] = [
      ...(changed ? [{ type: 'commit' as const, ...commit }] : []),
      ...this.#latest.values(),
      ...this.#others,
    ];
    this.#sessions.clear();
    this.#latest.clear();
    this.#events = [];
    this.#removed = [];
    this.#others = [];
    return pushes;
  }
}

function joinDeltas(first: DraftDelta, next: DraftDelta): DraftDelta {
  if (first.id !== next.id) return next;
  return {
    ...first,
    text: first.text + next.text.slice(Math.max(0, first.textAt + first.text.length - next.textAt)),
    reasoning:
      first.reasoning +
      next.reasoning.slice(Math.max(0, first.reasoningAt + first.reasoning.length - next.reasoningAt)),
    receiving: next.receiving,
  };
}
