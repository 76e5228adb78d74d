import { createStore } from 'zustand/vanilla';
import type { Page } from '#shared/api/sessions.ts';
import { messageOf } from '#shared/errors.ts';
import type { SessionEvent } from '#shared/events.ts';
import { applyDelta, type Draft, type DraftDelta } from '#shared/push.ts';
import { type DraftOutline, type Entry, foldEntries } from '#shared/transcript.ts';

export interface FeedState {
  entries: readonly Entry[];
  /** The indexes of the first and the last event that `entries` were made from. */
  first: number;
  last: number;
  /** The loaded stretch has reached the session's end, so new events join it. */
  live: boolean;
  /** Counts the times that the stretch was replaced by another; 0 until the first page has come. */
  epoch: number;
  draft?: Draft;
  outline?: DraftOutline;
  error?: string;
}

export interface FeedSource {
  page(where: { before?: number; after?: number; around?: number }): Promise<Page>;
  /** How many events the session is known to have. */
  eventCount(): number;
}

/** An unbroken stretch of one session's transcript, which grows at either end and never has a hole. */
export class Feed {
  readonly store = createStore<FeedState>(() => ({ entries: [], first: 0, last: -1, live: false, epoch: 0 }));
  readonly #source: FeedSource;
  /** Pages load one at a time, each from where the one before left the stretch. */
  #queue: Promise<void> = Promise.resolve();
  readonly #waiting = new Set<'earlier' | 'later'>();
  #lastReplyId: string | undefined;

  constructor(source: FeedSource) {
    this.#source = source;
  }

  /** Makes sure that the event at `index` is loaded, or without one, the session's end. */
  show(index?: number): Promise<void> {
    return this.#enqueue(async () => {
      const { first, last, live } = this.store.getState();
      if (index === undefined ? !live : index < first || index > last) await this.#replace(index);
    });
  }

  /** Keeps only the last page. */
  trim(): Promise<void> {
    return this.#enqueue(() => this.#replace(undefined));
  }

  earlier(): void {
    this.#extend('earlier', async () => {
      const { first } = this.store.getState();
      if (first === 0) return;
      const { events } = await this.#source.page({ before: first });
      this.store.setState(({ entries }) => ({
        entries: [...foldEntries([], events), ...entries],
        first: events[0]?.index ?? 0,
      }));
    });
  }

  later(): void {
    this.#extend('later', async () => {
      const page = await this.#source.page({ after: this.store.getState().last });
      this.#append(page.events);
      this.#arrive(page);
    });
  }

  /** Takes the events of a commit, unless there is a gap before them. */
  hear(events: readonly SessionEvent[]): void {
    if (this.store.getState().live) this.#append(events);
  }

  /** Fetches the events that were missed, if there are any. */
  catchUp(): void {
    if (this.store.getState().live && this.#behind()) this.later();
  }

  /** The page was cut off, so the draft may be over and any number of events missed. */
  reconnect(): void {
    this.hearDraft(undefined);
    const { live, epoch } = this.store.getState();
    if (live) this.later();
    else if (epoch === 0) void this.show();
  }

  hearDraft(delta: DraftDelta | undefined): void {
    const { draft, live } = this.store.getState();
    if (!live) return;
    const known = draft?.id === delta?.id ? draft : undefined;
    if (!delta) this.store.setState({ draft: undefined, outline: undefined });
    else if (delta.textAt > (known?.text.length ?? 0) || delta.reasoningAt > (known?.reasoning.length ?? 0))
      this.later();
    else this.#draft(delta);
  }

  async #replace(around: number | undefined): Promise<void> {
    const page = await this.#source.page({ around });
    const first = page.events[0]?.index ?? 0;
    const last = page.events.at(-1)?.index ?? -1;
    this.#noteReply(page.events);
    this.store.setState(({ epoch }) => ({
      entries: foldEntries([], page.events),
      first,
      last,
      live: around === undefined,
      epoch: epoch + 1,
      draft: undefined,
      outline: undefined,
    }));
    this.#arrive(page);
  }

  #arrive({ draft, events }: Page): void {
    if (events.length === 0 || !this.#behind()) this.store.setState({ live: true });
    else this.catchUp();
    if (draft && this.store.getState().live) this.#draft({ ...draft, textAt: 0, reasoningAt: 0 });
  }

  #append(events: readonly SessionEvent[]): void {
    const { entries, last, draft } = this.store.getState();
    const fresh = events.filter(({ index }) => index > last);
    if (fresh[0]?.index !== last + 1) return;
    this.#noteReply(fresh);
    const finished = draft?.id === this.#lastReplyId ? { draft: undefined, outline: undefined } : {};
    this.store.setState({ entries: foldEntries(entries, fresh), last: last + fresh.length, ...finished });
  }

  #noteReply(events: readonly SessionEvent[]): void {
    this.#lastReplyId = events.findLast((event) => event.type === 'reply')?.reply.id ?? this.#lastReplyId;
  }

  #draft(delta: DraftDelta): void {
    // A page can overtake the pushes that were batched before it.
    if (delta.id === this.#lastReplyId) return;
    this.store.setState((state) => {
      const draft = applyDelta(state.draft, delta);
      return { draft, outline: outlineOf(draft, state.outline) };
    });
  }

  #behind(): boolean {
    return this.store.getState().last + 1 < this.#source.eventCount();
  }

  #extend(end: 'earlier' | 'later', load: () => Promise<void>): void {
    if (this.#waiting.has(end)) return;
    this.#waiting.add(end);
    void this.#enqueue(() => {
      this.#waiting.delete(end);
      return load();
    });
  }

  #enqueue(load: () => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(load).then(
      () => this.store.setState({ error: undefined }),
      (error: unknown) => this.store.setState({ error: messageOf(error) }),
    );
    return this.#queue;
  }
}

function outlineOf({ id, text, reasoning, receiving }: Draft, before: DraftOutline | undefined): DraftOutline {
  const [thinks, speaks] = [/\S/.test(reasoning), /\S/.test(text)];
  if (before?.id !== id) return { id, at: Date.now(), thinks, speaks, receiving };
  const same = before.thinks === thinks && before.speaks === speaks && before.receiving === receiving;
  return same ? before : { ...before, thinks, speaks, receiving };
}
