import { setMaxListeners } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { type ConversationEvent, type EventBody, isConversation, type SessionEvent } from '#shared/events.ts';
import type { Message, MessageBody } from '#shared/messages.ts';
import type { Publish } from '#shared/push.ts';
import type { Answer, RequestBody } from '#shared/requests.ts';
import type { Session } from '#shared/session.ts';
import type { PermissionMode, Settings } from '#shared/settings.ts';
import { type Pause, type Status, THINKING } from '#shared/status.ts';
import type { Host } from '../base/host.ts';
import { newId } from '../base/ids.ts';
import type { Secrets } from '../base/secrets.ts';
import { Signal } from '../base/signal.ts';
import { refuseIfWrappingUp } from '../calls/tool.ts';
import type { Config } from '../config/config.ts';
import type { Store } from '../store/store.ts';

import { DraftWriter } from './draft.ts';

import { modeOf } from './mode.ts';
import { steeredNotice } from './notices.ts';
import type { Pauses } from './pauses.ts';
import { lanesFor, type Pool } from './pool.ts';
import type { Requests } from './requests.ts';
import type { Agent, Run } from './run.ts';

const LIMIT_RETRY_MS = 60_000;
const LOOK_AGAIN_MS = 250;

export interface RunDeps {
  host: Pick<Host, 'env' | 'mode' | 'log'>;
  publish: Publish;
  secrets: Secrets;
  store: Store;
  config: Config;
  pool: Pool;
  pauses: Pauses;
  requests: Requests;
}

type Post = (sessionId: string, body: MessageBody) => void;

const PULSE_EVERY_MS = 1000;

export class LiveRun implements Run {
  readonly id: string;
  agent: Agent;
  compactFirst?: Run['compactFirst'];
  readonly wire = {};
  spawned?: Run['spawned'];
  readonly draft: DraftWriter;
  readonly mail = new Signal();
  readonly nudge = new Signal();
  readonly #deps: RunDeps;
  readonly #post: Post;
  readonly #warned = new Set<string>();
  readonly #stop = new AbortController();
  /** What the run is standing by for. Calls can overlap, so there may be several. */
  readonly #waits: Status[] = [];
  #doing: Status = THINKING;
  #slot: Promise<() => void> | undefined;
  #release: (() => void) | undefined;
  #conversation: ConversationEvent[] | undefined;
  #pulsedAt = 0;

  constructor(deps: RunDeps, sessionId: string, agent: Agent, post: Post) {
    this.#deps = deps;
    this.#post = post;
    this.agent = agent;
    this.id = sessionId;
    this.draft = new DraftWriter(deps, sessionId);
    setMaxListeners(0, this.signal);
  }

  get session(): Session {
    return this.#deps.store.get(this.id);
  }

  get settings(): Settings {
    return this.#deps.config.settings(this.session.project);
  }

  get mode(): PermissionMode {
    return modeOf(this.#deps, this.session);
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  get conversation(): readonly ConversationEvent[] {
    this.#conversation ??= this.#deps.store.log.conversation(this.id);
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

  /** A lead is never queued, nor an external agent's own subagent. A child that has begun goes before those that have not. */
  async takeSlot(priority = 0): Promise<void> {
    const { parentId, project, external } = this.session;
    if (parentId && !external?.nested) {
      this.#slot ??= this.#deps.pool.take(lanesFor(this.#deps.config, project, this.agent), this.signal, priority);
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
    const { store } = this.#deps;
    store.transact(() => {
      store.append(this.id, ...events);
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
    this.#deps.publish({ type: 'pulse', sessionId: this.id, at });
  }

  warnOnce(key: string, text: string): void {
    if (this.#warned.has(key)) return;
    this.#warned.add(key);
    this.record({ type: 'notice', level: 'warning', text });
  }

  post(message: MessageBody): void {
    this.#post(this.id, message);
  }

  takeMessages(only: (message: Message) => boolean = () => true): Message[] {
    const { store } = this.#deps;
    const messages = store.inbox.list(this.id).filter(only);
    if (messages.length === 0) return messages;
    store.transact(() => {
      for (const message of messages) {
        store.inbox.remove(this.id, message.id);
        store.append(this.id, { type: 'message', message });
        const { session } = this;
        if (message.from === 'person' && session.parentId)
          this.#post(session.parentId, steeredNotice(session, message.text));
      }
    });
    return messages;
  }

  hasMail(): boolean {
    return this.#deps.store.inbox.callsForRun(this.id);
  }

  async nextMail(): Promise<void> {
    await this.mail.next(this.signal);
  }

  onNudge(listener: () => void): () => void {
    return this.nudge.listen(listener);
  }

  async ask(
    body: RequestBody,
    { callId, lapse }: { callId?: string; lapse?: AbortSignal } = {},
  ): Promise<Answer | undefined> {
    refuseIfWrappingUp(this);
    const request = { ...body, id: newId('q'), at: Date.now(), callId };
    const wrapUp = new AbortController();
    const stopListening = this.mail.listen(() => this.session.wrappingUp && wrapUp.abort());
    const until = AbortSignal.any([this.signal, wrapUp.signal, ...(lapse ? [lapse] : [])]);
    const answer = await this.standBy({ kind: 'needs-you' }, () =>
      this.#deps.requests.ask(this.id, request, until),
    ).finally(stopListening);
    if (!answer) refuseIfWrappingUp(this);
    return answer;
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
    const { pauses } = this.#deps;
    const { treeId } = this.session;
    for (let pause = pauses.of(treeId); pause; pause = pauses.of(treeId)) {
      await this.standBy({ kind: 'paused', ...pause }, () => pauses.over(treeId, this.signal));
    }
  }

  async pauseTree(pause: Pause): Promise<void> {
    this.signal.throwIfAborted();
    if (pause.reason === 'rate-limit' && !(await this.#outlastOthers(pause))) return;
    this.#deps.pauses.impose(this.session.treeId, pause);
    await this.proceed();
  }

  /** Others in the tree may use a model that is not limited. False if it is time to try again before they are through. */
  async #outlastOthers({ cause, until = Date.now() + LIMIT_RETRY_MS }: Pause): Promise<boolean> {
    const { store } = this.#deps;
    const isBusy = ({ id, status }: Session): boolean =>
      id !== this.id && (status.kind === 'working' || status.kind === 'queued');
    const othersBusy = (): boolean => store.subtree(this.session.treeId).some(isBusy);
    if (!othersBusy()) return true;
    return this.standBy({ kind: 'retrying', at: until, attempt: 2, cause }, async () => {
      while (othersBusy()) {
        const nudged = await this.nudge.next(AbortSignal.timeout(LOOK_AGAIN_MS));
        if (nudged || this.signal.aborted || Date.now() >= until) return false;
      }
      return true;
    });
  }

  #showStatus(): void {
    if (this.signal.aborted) return;
    const status = this.#waits.at(-1) ?? (this.#slot && !this.#release ? { kind: 'queued' } : this.#doing);
    if (!isDeepStrictEqual(status, this.session.status)) this.record({ type: 'status', status });
  }
}
