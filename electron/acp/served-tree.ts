import type * as acp from '@agentclientprotocol/sdk';
import { Fault } from '#shared/errors.ts';
import type { Push } from '#shared/push.ts';
import type { Engine } from '../engine/engine.ts';
import { treeOutcome } from '../engine/sessions/outcome.ts';
import { Approvals } from './approvals.ts';
import { messageOfPrompt } from './content.ts';
import { Narrator } from './narrator.ts';
import { chunk, retold } from './updates.ts';

/** One tree, as the ACP session that a client has opened. */
export class ServedTree {
  readonly #engine: Engine;
  readonly #client: acp.AgentContext;
  readonly #id: string;
  readonly #narrator: Narrator;
  readonly #approvals: Approvals;
  #sent: Promise<unknown> = Promise.resolve();
  #cancel = new AbortController();

  constructor(engine: Engine, client: acp.AgentContext, treeId: string) {
    this.#engine = engine;
    this.#client = client;
    this.#id = treeId;
    this.#narrator = new Narrator(engine.core, treeId);
    this.#approvals = new Approvals(engine, client);
    engine.subscribe((push) => this.#hear(push));
  }

  async replay(): Promise<void> {
    const { store } = this.#engine.core;
    for (const event of store.events(this.#id, 'message', 'reply', 'call', 'result', 'plan', 'card')) {
      if (event.type !== 'message') this.#send(this.#narrator.ofEvent(event));
      else if (event.message.from === 'person') this.#send(retold(event.message));
    }
    await this.#sent;
  }

  /** Editors refuse a slash command that they were not told of. Call it last in the request that opens the session. */
  async offerCommands(): Promise<void> {
    const { project } = this.#engine.core.store.get(this.#id);
    const availableCommands = (await this.#engine.call('library.commands', { project })).map(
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

  async cancel(): Promise<void> {
    this.#cancel.abort();
    this.#cancel = new AbortController();
    await this.#engine.call('sessions.stop', { sessionId: this.#id, subtree: true });
  }

  async #finish(signal: AbortSignal): Promise<acp.StopReason> {
    const { core } = this.#engine;
    const outcome = await treeOutcome(core, this.#id, signal);
    if (outcome.kind === 'paused') {
      // An editor has no way to lift a pause, but its next prompt resumes an interrupted tree.
      await core.sessions.stop(this.#id, { subtree: true, cause: outcome.pause.cause, as: 'interrupted' });
      throw new Fault(outcome.pause.cause);
    }
    const { root, commands } = outcome;
    if (root.status.kind === 'failed') throw new Fault(root.status.cause);
    if (commands.length > 0)
      this.#send(chunk('agent_message_chunk', `\n\nStill running in the background: ${commands.join('; ')}`));
    return root.status.kind === 'stopped' || root.status.kind === 'interrupted' ? 'cancelled' : 'end_turn';
  }

  #hear(push: Push): void {
    if (push.type === 'draft' && push.sessionId === this.#id && push.delta)
      this.#send(this.#narrator.ofDraft(push.delta));
    if (push.type !== 'commit') return;
    for (const event of push.events.filter(({ treeId }) => treeId === this.#id)) {
      this.#send(this.#narrator.ofEvent(event));
      if (event.type === 'answer') this.#approvals.settle(event.requestId);
      if (event.type === 'request' && event.request.kind === 'approval') {
        this.#approvals.ask(this.#engine.core.store.get(event.sessionId), event.request);
      }
    }
  }

  #send(updates: acp.SessionUpdate[]): void {
    // A failed write means that the connection has closed, which ends the process by itself.
    for (const update of updates)
      this.#sent = this.#client.notify('session/update', { sessionId: this.#id, update }).catch(() => {});
  }
}
