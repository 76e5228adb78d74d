import type { SessionNotification, SessionUpdate, StateUpdate } from '@agentclientprotocol/sdk';
import type { SessionEvent } from '#shared/events.ts';
import { EXACT_USAGE } from '#shared/external.ts';
import type { DraftDelta } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import { isActive, type Status } from '#shared/status.ts';
import type { Engine } from '../engine/engine.ts';
import { AcpEventMapper } from './event-mapper.ts';

function stateOf(status: Status): StateUpdate {
  if (isActive(status)) return { state: 'running' };
  if (status.kind === 'done') return { state: 'idle', stopReason: 'end_turn' };
  if (status.kind !== 'failed') return { state: 'idle', stopReason: 'cancelled' };
  return { state: 'idle', stopReason: 'error', error: { code: -32603, message: status.cause } } as StateUpdate;
}

/** Shows one tree to another Coppice as what it is: a session for each agent, with exactly what that has spent. */
export class FamilyMapper {
  readonly #call: Engine['call'];
  readonly #sessions: ReadonlyMap<string, Session>;
  readonly #mappers = new Map<string, AcpEventMapper>();
  /** Whether the client was last told that the subagent runs. */
  readonly #running = new Map<string, boolean>();
  /** The client draws a call that starts a subagent from the subagent itself. */
  readonly #starts = new Set<string>();

  constructor(call: Engine['call'], sessions: ReadonlyMap<string, Session>) {
    this.#call = call;
    this.#sessions = sessions;
  }

  ofDraft(sessionId: string, delta: DraftDelta): SessionNotification[] {
    return this.#mapperOf(sessionId)
      .ofDraft(delta)
      .map((update) => ({ sessionId, update }));
  }

  async ofEvent(event: SessionEvent): Promise<SessionNotification[]> {
    const { sessionId } = event;
    const session = this.#sessions.get(sessionId);
    if (!session) return [];
    const before = this.#announce(
      session,
      event.type === 'status' && isActive(event.status) ? event.status : undefined,
    );
    const after = event.type === 'status' ? this.#announce(session, event.status) : [];
    return [...before, ...(await this.#updates(session, event)).map((update) => ({ sessionId, update })), ...after];
  }

  #mapperOf(sessionId: string): AcpEventMapper {
    const mapper = this.#mappers.get(sessionId) ?? new AcpEventMapper(this.#call, sessionId, this.#sessions);
    this.#mappers.set(sessionId, mapper);
    return mapper;
  }

  /** Its ancestors come first, since a resumed tree wakes its children before their parents. */
  #announce({ id, parentId, title }: Session, status: Status | undefined): SessionNotification[] {
    const parent = this.#sessions.get(parentId ?? '');
    if (!parent || !status || this.#running.get(id) === isActive(status)) return [];
    this.#running.set(id, isActive(status));
    const update = { sessionUpdate: 'subagent_update', sessionId: id, title, state: stateOf(status) } as const;
    return [...(isActive(status) ? this.#announce(parent, status) : []), { sessionId: parent.id, update }];
  }

  async #updates({ id, parentId, usage, context }: Session, event: SessionEvent): Promise<SessionUpdate[]> {
    if (event.type === 'usage') {
      const _meta = { [EXACT_USAGE]: { usage, model: event.model } };
      return [{ sessionUpdate: 'usage_update', used: context?.tokens ?? 0, size: context?.limit ?? 0, _meta }];
    }
    if (event.type === 'message' && event.message.from === 'parent') {
      const content = [{ type: 'text', text: event.message.text } as const];
      return [
        {
          sessionUpdate: 'session_message',
          messageId: event.message.id,
          senderSessionId: parentId,
          recipientSessionId: id,
          content,
        },
      ];
    }
    if (event.type === 'reply')
      for (const { id, name } of event.reply.calls) if (name === 'subagent') this.#starts.add(id);
    if (event.type === 'result' && this.#starts.delete(event.callId) && event.result.outcome === 'ok') return [];
    if (event.type === 'call' && this.#starts.has(event.callId)) return [];
    const updates = await this.#mapperOf(id).ofEvent(event);
    return event.type === 'reply'
      ? updates.filter((update) => !('toolCallId' in update && this.#starts.has(update.toolCallId)))
      : updates;
  }
}
