import * as acp from '@agentclientprotocol/sdk';
import { Fault } from '#shared/errors.ts';
import type { SessionEvent } from '#shared/events.ts';
import { SHARE_SPENT } from '#shared/external.ts';
import type { Push } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import type { Soon } from '../engine/base/hooks.ts';
import type { Engine } from '../engine/engine.ts';
import { untilSettled } from '../headless.ts';
import { Approvals } from './approvals.ts';
import { messageOfPrompt } from './content.ts';
import { AcpEventMapper } from './event-mapper.ts';
import { FamilyMapper } from './family-mapper.ts';
import { chunk, personChunks } from './updates.ts';

const REPLAYED = new Set<SessionEvent['type']>(['reply', 'call', 'result', 'plan', 'card']);

/** One tree, as the ACP session that a client has opened. */
export class ServedTree {
  readonly #engine: Engine;
  readonly #client: acp.AgentContext;
  readonly #id: string;
  readonly #project: string;
  /** The tree's sessions as of the last commit that was heard. */
  readonly #sessions: Map<string, Session>;
  readonly #mapper: AcpEventMapper;
  /** In place of the other, where the client is a Coppice. */
  readonly #family: FamilyMapper | undefined;
  readonly #approvals: Approvals;
  #sent: Promise<unknown> = Promise.resolve();
  #cancel = new AbortController();

  constructor(engine: Engine, client: acp.AgentContext, root: Session, sessions: Session[], forCoppice: boolean) {
    this.#engine = engine;
    this.#client = client;
    this.#id = root.id;
    this.#project = root.project;
    this.#sessions = new Map(sessions.map((session) => [session.id, session]));
    this.#mapper = new AcpEventMapper(engine.call, root.id, this.#sessions);
    this.#approvals = new Approvals(engine, client, forCoppice);
    this.#family = forCoppice ? new FamilyMapper(engine.call, this.#sessions) : undefined;
    engine.subscribe((push) => this.#hear(push));
  }

  async replay(): Promise<void> {
    for (const event of await this.#engine.call('transcript.events', { sessionId: this.#id })) {
      if (REPLAYED.has(event.type)) this.#send(this.#mapper.ofEvent(event));
      else if (event.type === 'message' && event.message.from === 'person') this.#send(personChunks(event.message));
    }
    await this.#sent;
  }

  /** Editors refuse a slash command that they were not told of. Call it last in the request that opens the session. */
  async offerCommands(): Promise<void> {
    const availableCommands = (await this.#engine.call('library.commands', { project: this.#project })).map(
      ({ name, description, argumentHint: hint }) => ({ name, description, input: hint ? { hint } : undefined }),
    );
    // They drop an update that comes before the answer which names its session.
    setImmediate(() => this.#send([{ sessionUpdate: 'available_commands_update', availableCommands }]));
  }

  /** Ends when the whole tree is idle. A prompt that comes meanwhile steers it, and ends at the same time. */
  async prompt(blocks: acp.ContentBlock[]): Promise<acp.StopReason> {
    const { signal } = this.#cancel;
    try {
      await this.#engine.call('sessions.send', { sessionId: this.#id, ...messageOfPrompt(blocks) });
      return await this.#finish(signal);
    } catch (error) {
      if (!signal.aborted) throw error;
      await this.#engine.call('sessions.stop', { sessionId: this.#id, subtree: true });
      return 'cancelled';
    } finally {
      await this.#sent;
    }
  }

  holds(sessionId: string): boolean {
    return this.#sessions.has(sessionId);
  }

  async cancel(sessionId: string): Promise<void> {
    if (sessionId === this.#id) {
      this.#cancel.abort();
      this.#cancel = new AbortController();
    }
    await this.#engine.call('sessions.stop', { sessionId, subtree: true });
  }

  async #finish(signal: AbortSignal): Promise<acp.StopReason> {
    const settled = await untilSettled(this.#engine, this.#id, signal);
    if (settled.kind === 'paused') {
      // An editor has no way to lift a pause, but its next prompt resumes an interrupted tree.
      await this.#engine.call('sessions.interrupt', { sessionId: this.#id });
      const { reason, cause } = settled.pause;
      throw this.#family && reason === 'budget' ? new acp.RequestError(SHARE_SPENT, cause) : new Fault(cause);
    }
    const { root, commands } = settled;
    if (root.status.kind === 'failed') throw new Fault(root.status.cause);
    if (commands.length > 0)
      this.#send(chunk('agent_message_chunk', `\n\nStill running in the background: ${commands.join('; ')}`));
    return root.status.kind === 'stopped' || root.status.kind === 'interrupted' ? 'cancelled' : 'end_turn';
  }

  #hear(push: Push): void {
    const family = this.#family;
    if (push.type === 'draft' && push.delta && this.holds(push.sessionId)) {
      if (family) this.#notify(family.ofDraft(push.sessionId, push.delta));
      else if (push.sessionId === this.#id) this.#send(this.#mapper.ofDraft(push.delta));
    }
    if (push.type !== 'commit') return;
    for (const session of push.sessions) if (session.treeId === this.#id) this.#sessions.set(session.id, session);
    for (const id of push.removed) this.#sessions.delete(id);
    for (const event of push.events.filter(({ treeId }) => treeId === this.#id)) {
      if (family) this.#notify(family.ofEvent(event));
      else this.#send(this.#mapper.ofEvent(event));
      if (event.type === 'answer') this.#inTurn(() => this.#approvals.settle(event.requestId));
      const session = this.#sessions.get(event.sessionId);
      if (session && event.type === 'request' && event.request.kind === 'approval') {
        const { request } = event;
        this.#inTurn(() => this.#approvals.ask(session, request));
      }
    }
  }

  #send(updates: Soon<acp.SessionUpdate[]>): void {
    this.#notify(Promise.resolve(updates).then((all) => all.map((update) => ({ sessionId: this.#id, update }))));
  }

  #notify(notifications: Soon<acp.SessionNotification[]>): void {
    this.#inTurn(async () => {
      // A write fails only when the connection has closed, which ends the process by itself.
      await Promise.allSettled((await notifications).map((one) => this.#client.notify('session/update', one)));
    });
  }

  /** Some updates wait for the engine, and the client must still hear everything in the order of the events. */
  #inTurn(step: () => Soon<void>): void {
    this.#sent = this.#sent.then(step);
  }
}
