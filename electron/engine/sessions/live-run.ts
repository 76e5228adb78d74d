import { setMaxListeners } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { type ConversationEvent, type EventBody, isConversation, type SessionEvent } from '#shared/events.ts';
import type { Message } from '#shared/messages.ts';
import type { Answer, RequestBody } from '#shared/requests.ts';
import type { Session } from '#shared/session.ts';
import type { PermissionMode, Settings } from '#shared/settings.ts';
import type { Pause, Status } from '#shared/status.ts';
import { newId } from '../base/ids.ts';
import { Signal } from '../base/signal.ts';
import type { Core } from '../core.ts';
import { LEAD } from './agent-catalogue.ts';
import type { Agent } from './agents.ts';
import { DraftWriter } from './draft.ts';
import { lanesFor } from './lanes.ts';
import { modeOf } from './mode.ts';
import { steeredNotice } from './notices.ts';
import type { Pauses } from './pauses.ts';
import type { Pool } from './pool.ts';
import type { Requests } from './requests.ts';
import type { Run } from './run.ts';

export interface Commons {
  pool: Pool;
  pauses: Pauses;
  requests: Requests;
}

export const THINKING = { kind: 'working', phase: 'model', activity: 'Thinking' } as const satisfies Status;
const PULSE_EVERY_MS = 1000;

export class LiveRun implements Run {
  agent: Agent = LEAD;
  readonly draft: DraftWriter;
  readonly mail = new Signal();
  readonly nudge = new Signal();
  readonly #core: Core;
  readonly #commons: Commons;
  readonly #id: string;
  readonly #stop = new AbortController();
  /** What the run is standing by for. Calls can overlap, so there may be several. */
  readonly #waits: Status[] = [];
  #doing: Status = THINKING;
  #slot: Promise<() => void> | undefined;
  #release: (() => void) | undefined;
  #conversation: ConversationEvent[] | undefined;
  #pulsedAt = 0;

  constructor(core: Core, commons: Commons, sessionId: string) {
    this.#core = core;
    this.#commons = commons;
    this.#id = sessionId;
    this.draft = new DraftWriter(core, sessionId);
    setMaxListeners(0, this.signal);
  }

  get session(): Session {
    return this.#core.store.get(this.#id);
  }

  get settings(): Settings {
    return this.#core.config.settings(this.session.project);
  }

  get mode(): PermissionMode {
    return modeOf(this.#core, this.session);
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  get conversation(): readonly ConversationEvent[] {
    this.#conversation ??= this.#core.store.log.conversation(this.#id);
    return this.#conversation;
  }

  abort(): void {
    this.#stop.abort();
  }

  end(): void {
    this.#releaseSlot();
    this.abort();
    this.draft.end();
  }

  /** Keeps the conversation in step with what has been committed. */
  hear(event: SessionEvent): void {
    if (event.type === 'compacted') this.#conversation = undefined;
    else if (isConversation(event) && event.index > (this.#conversation?.at(-1)?.index ?? -1))
      this.#conversation?.push(event);
  }

  /** A lead is never queued. A child that has begun goes before those that have not. */
  async takeSlot(priority = 0): Promise<void> {
    const { parentId, project } = this.session;
    if (parentId) {
      this.#slot ??= this.#commons.pool.take(lanesFor(this.#core.config, project, this.agent), this.signal, priority);
      try {
        this.#showStatus();
      } finally {
        // The place has been asked for, so it must be taken up and given back even if the status cannot be stored.
        this.#release = await this.#slot;
      }
      if (this.#waits.length > 0) this.#releaseSlot();
    }
    this.#showStatus();
  }

  #releaseSlot(): void {
    if (!this.#release) return;
    this.#release();
    this.#release = this.#slot = undefined;
  }

  record(...events: EventBody[]): void {
    const { store } = this.#core;
    store.transact(() => {
      store.append(this.#id, ...events);
      if (events.some(({ type }) => type === 'reply')) this.draft.end();
    });
  }

  show(status: Status): void {
    this.#doing = status;
    this.#showStatus();
  }

  stream(id: string, more: { text?: string; reasoning?: string; receiving?: number }): void {
    this.draft.add(id, more);
    this.pulse();
  }

  dropDraft(): void {
    this.draft.end();
  }

  pulse(): void {
    const at = Date.now();
    if (at - this.#pulsedAt < PULSE_EVERY_MS) return;
    this.#pulsedAt = at;
    this.#core.publish({ type: 'pulse', sessionId: this.#id, at });
  }

  takeMessages(): Message[] {
    const { store, sessions } = this.#core;
    const messages = store.inbox.list(this.#id);
    if (messages.length === 0) return messages;
    store.transact(() => {
      for (const message of messages) {
        store.inbox.remove(this.#id, message.id);
        store.append(this.#id, { type: 'message', message });
        const { session } = this;
        if (message.from === 'person' && session.parentId)
          sessions.post(session.parentId, steeredNotice(session, message.text));
      }
    });
    return messages;
  }

  hasMail(): boolean {
    return this.#core.store.inbox.callsForRun(this.#id);
  }

  async nextMail(): Promise<void> {
    await this.mail.next(this.signal);
  }

  onNudge(listener: () => void): () => void {
    return this.nudge.listen(listener);
  }

  ask(
    body: RequestBody,
    { callId, lapse }: { callId?: string; lapse?: AbortSignal } = {},
  ): Promise<Answer | undefined> {
    const request = { ...body, id: newId('q'), at: Date.now(), callId };
    const until = AbortSignal.any(lapse ? [this.signal, lapse] : [this.signal]);
    return this.standBy({ kind: 'needs-you' }, () => this.#commons.requests.ask(this.#id, request, until));
  }

  async standBy<Value>(status: Status, work: () => Promise<Value>): Promise<Value> {
    this.signal.throwIfAborted();
    this.#waits.push(status);
    try {
      // A parent that kept its slot while waiting could starve the children it waits for.
      this.#releaseSlot();
      this.#showStatus();
      return await work();
    } finally {
      this.#waits.splice(this.#waits.indexOf(status), 1);
      this.signal.throwIfAborted();
      if (this.#waits.length === 0) await this.takeSlot(1);
    }
  }

  async proceed(): Promise<void> {
    this.signal.throwIfAborted();
    const { pauses } = this.#commons;
    const { treeId } = this.session;
    for (let pause = pauses.of(treeId); pause; pause = pauses.of(treeId)) {
      await this.standBy({ kind: 'paused', ...pause }, () => pauses.over(treeId, this.signal));
    }
  }

  async pauseTree(pause: Pause): Promise<void> {
    this.signal.throwIfAborted();
    this.#commons.pauses.impose(this.session.treeId, pause);
    await this.proceed();
  }

  #showStatus(): void {
    if (this.signal.aborted) return;
    const status = this.#waits.at(-1) ?? (this.#slot && !this.#release ? { kind: 'queued' } : this.#doing);
    if (!isDeepStrictEqual(status, this.session.status)) this.record({ type: 'status', status });
  }
}
