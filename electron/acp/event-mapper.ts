import type { SessionUpdate, ToolCallStatus } from '@agentclientprotocol/sdk';
import type { CallResult, Reply } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { SessionEvent } from '#shared/events.ts';
import type { DraftDelta } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import { isActive, type Status } from '#shared/status.ts';
import { totalUsage } from '#shared/usage.ts';
import type { Soon } from '../engine/base/hooks.ts';
import type { Engine } from '../engine/engine.ts';
import { toolCallOf } from './approvals.ts';
import { diffContent, TOOL_KINDS, textContent } from './content.ts';
import { checkCall, chunk } from './updates.ts';

function rawInputOf(args: string): unknown {
  try {
    return JSON.parse(args);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return args;
  }
}

/** Shows one tree to a client as one session: the root's words and calls, and each descendant as a call in progress. */
export class AcpEventMapper {
  readonly #call: Engine['call'];
  readonly #sessions: ReadonlyMap<string, Session>;
  readonly #treeId: string;
  /** The tool call that stands for each descendant. */
  readonly #callOf = new Map<string, string>();
  /** The root's `subagent` calls that await their result. */
  readonly #delegations = new Set<string>();
  /** Descendants' calls that the client was asked about, and so has to hear the end of. */
  readonly #asked = new Set<string>();
  #streamed = { id: '', text: 0, reasoning: 0 };

  constructor(call: Engine['call'], treeId: string, sessions: ReadonlyMap<string, Session>) {
    this.#call = call;
    this.#sessions = sessions;
    this.#treeId = treeId;
  }

  ofDraft({ id, text, reasoning, textAt, reasoningAt }: DraftDelta): SessionUpdate[] {
    this.#streamed = { id, text: textAt + text.length, reasoning: reasoningAt + reasoning.length };
    return [...chunk('agent_thought_chunk', reasoning, `${id}-thought`), ...chunk('agent_message_chunk', text, id)];
  }

  ofEvent(event: SessionEvent): Soon<SessionUpdate[]> {
    if (event.type === 'usage') return this.#usage();
    return event.sessionId === this.#treeId ? this.#ofRoot(event) : this.#ofDescendant(event);
  }

  #session(sessionId: string): Session {
    const session = this.#sessions.get(sessionId);
    if (!session) throw new Fault(`There is no session ${sessionId}.`, 'usage');
    return session;
  }

  #ofRoot(event: SessionEvent): Soon<SessionUpdate[]> {
    switch (event.type) {
      case 'reply':
        return this.#ofReply(event.reply);
      case 'call':
        if (event.kind === 'delegate') this.#delegations.add(event.callId);
        return [
          {
            sessionUpdate: 'tool_call_update',
            toolCallId: event.callId,
            title: event.label,
            kind: TOOL_KINDS[event.kind],
            status: 'in_progress',
          },
        ];
      case 'result': {
        const { callId, result } = event;
        const child =
          this.#delegations.delete(callId) &&
          result.detail?.kind === 'child' &&
          this.#sessions.get(result.detail.sessionId);
        if (!child)
          return [{ sessionUpdate: 'tool_call_update', toolCallId: callId, ...this.#endOf(event.sessionId, result) }];
        // A follow-up takes over from the call that stood for the child until now.
        const earlier = this.#callOf.get(child.id);
        this.#callOf.set(child.id, callId);
        const handedOver = earlier
          ? [{ sessionUpdate: 'tool_call_update', toolCallId: earlier, status: 'completed' } as const]
          : [];
        return this.#progress(child.id, child.status).then((progress) => [...handedOver, ...progress]);
      }
      case 'plan':
        return [
          {
            sessionUpdate: 'plan',
            entries: event.plan.steps.map((content) => ({ content, priority: 'medium', status: 'pending' })),
          },
        ];
      case 'card':
        if (event.card.kind === 'checks')
          return event.card.runs.map((run, at) => checkCall(`check-${event.index}-${at}`, run));
        return event.card.kind === 'plan' ? chunk('agent_message_chunk', `\n\n${event.card.text}\n\n`) : [];
      case 'notice':
        return chunk('agent_thought_chunk', `\n\n${event.text}\n\n`);
      case 'status':
        return event.status.kind === 'retrying'
          ? chunk('agent_thought_chunk', `\n\nRetrying: ${event.status.cause}\n\n`)
          : [];
      default:
        return [];
    }
  }

  #ofReply({ id, text, reasoning, calls }: Reply): SessionUpdate[] {
    const streamed = this.#streamed.id === id ? this.#streamed : { text: 0, reasoning: 0 };
    return [
      ...chunk('agent_thought_chunk', reasoning.slice(streamed.reasoning), `${id}-thought`),
      ...chunk('agent_message_chunk', text.slice(streamed.text), id),
      ...calls.map(
        (call) =>
          ({
            sessionUpdate: 'tool_call',
            toolCallId: call.id,
            title: call.name,
            status: 'pending',
            rawInput: rawInputOf(call.args),
          }) as const,
      ),
    ];
  }

  #ofDescendant(event: SessionEvent): Soon<SessionUpdate[]> {
    const { sessionId } = event;
    if (event.type === 'status') return this.#progress(sessionId, event.status);
    if (event.type === 'created' && event.seed.parentId !== this.#treeId) {
      this.#callOf.set(sessionId, sessionId);
      return [
        {
          sessionUpdate: 'tool_call',
          toolCallId: sessionId,
          title: event.seed.title,
          kind: 'think',
          status: 'pending',
        },
      ];
    }
    if (event.type === 'request' && event.request.kind === 'approval') {
      const toolCall = toolCallOf(this.#session(sessionId), event.request);
      this.#asked.add(toolCall.toolCallId);
      return [{ sessionUpdate: 'tool_call', ...toolCall }];
    }
    if (event.type === 'result' && this.#asked.delete(event.callId))
      return [{ sessionUpdate: 'tool_call_update', toolCallId: event.callId, ...this.#endOf(sessionId, event.result) }];
    // Whoever made them, edits are what a person in an editor wants to see.
    if (event.type !== 'result' || event.result.detail?.kind !== 'diffs') return [];
    const title = `${this.#session(sessionId).title}: ${event.result.detail.diffs.map(({ path }) => path).join(', ')}`;
    return [
      {
        sessionUpdate: 'tool_call',
        toolCallId: event.callId,
        title,
        kind: 'edit',
        ...this.#endOf(sessionId, event.result),
      },
    ];
  }

  #endOf(
    sessionId: string,
    { outcome, output, detail }: CallResult,
  ): { status: ToolCallStatus; content: ReturnType<typeof diffContent> } {
    const { cwd } = this.#session(sessionId);
    return {
      status: outcome === 'ok' ? 'completed' : 'failed',
      content:
        detail?.kind === 'diffs' ? detail.diffs.flatMap((diff) => diffContent(cwd, diff)) : [textContent(output)],
    };
  }

  async #progress(sessionId: string, status: Status): Promise<SessionUpdate[]> {
    const toolCallId = this.#callOf.get(sessionId);
    if (!toolCallId) return [];
    const { title, checks } = this.#session(sessionId);
    const checked = status.kind === 'done' && checks && !checks.stale ? ` (checks ${checks.state})` : '';
    const doing =
      status.kind === 'working' ? status.activity : 'cause' in status ? `${status.kind}: ${status.cause}` : status.kind;
    return [
      {
        sessionUpdate: 'tool_call_update',
        toolCallId,
        title: `${title}${checked}`,
        status: isActive(status) ? 'in_progress' : status.kind === 'done' ? 'completed' : 'failed',
        content: [textContent(status.kind === 'done' ? await this.#call('transcript.answer', { sessionId }) : doing)],
      },
    ];
  }

  #usage(): SessionUpdate[] {
    const { context } = this.#session(this.#treeId);
    if (!context?.limit) return [];
    const { usd, unpriced } = totalUsage([...this.#sessions.values()]);
    return [
      {
        sessionUpdate: 'usage_update',
        used: context.tokens,
        size: context.limit,
        cost: unpriced ? null : { amount: usd, currency: 'USD' },
      },
    ];
  }
}
