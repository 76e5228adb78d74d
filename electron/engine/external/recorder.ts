import type * as acp from '@agentclientprotocol/sdk';
import type { ToolCall } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { EventBody } from '#shared/events.ts';
import { NO_USAGE } from '#shared/usage.ts';
import type { Core } from '../core.ts';
import { newId } from '../ids.ts';
import { THINKING } from '../sessions/live-run.ts';
import type { Run } from '../sessions/run.ts';
import { kindOf, labelOf, resultOf } from './tool-calls.ts';

const MAX_TEXT_CHARS = 4_000_000;

interface Tracked {
  /** Ours, once the call is in the transcript. */
  id?: string;
  state: acp.ToolCallUpdate;
  ended: boolean;
}

/** Writes an external agent's turn into the transcript, as the same events that our own loop makes. */
export class Recorder {
  readonly #core: Core;
  readonly #run: Run;
  readonly #calls = new Map<string, Tracked>();
  #draft = { id: newId('r'), text: '', reasoning: '' };
  #lastWords = '';
  #priced = false;

  constructor(core: Core, run: Run) {
    this.#core = core;
    this.#run = run;
  }

  hear(update: acp.SessionUpdate): void {
    this.#run.pulse();
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk':
        if (update.content.type === 'text')
          this.#stream(update.sessionUpdate === 'agent_message_chunk' ? 'text' : 'reasoning', update.content.text);
        break;
      case 'tool_call':
      case 'tool_call_update':
        this.#track(update);
        break;
      case 'plan':
        this.#record({
          type: 'plan',
          plan: {
            summary: `${this.#run.agent.name}'s plan`,
            steps: update.entries.map(({ content }) => content),
            risks: [],
          },
        });
        break;
      case 'usage_update':
        this.#account(update);
        break;
    }
  }

  /** The call that a permission request is about, put in the transcript if it was not there. */
  callFor(update: acp.ToolCallUpdate): { id: string; state: acp.ToolCallUpdate } {
    const call = this.#merge(update);
    return { id: this.#enter(call), state: call.state };
  }

  /** Closes the turn's open calls and commits its last words. Returns what it last said. */
  finish(cut?: 'interrupted'): string {
    for (const { id, ended } of this.#calls.values()) {
      if (!id || ended) continue;
      this.#record({
        type: 'result',
        callId: id,
        result: { outcome: 'unknown', output: 'The agent did not say how this call ended: outcome unknown.' },
      });
    }
    this.#calls.clear();
    if (this.#draft.text || this.#draft.reasoning) this.#commitReply([], cut);
    if (!this.#priced) this.#record({ type: 'usage', usage: { ...NO_USAGE, unpriced: true } });
    return this.#core.secrets.redact(this.#lastWords);
  }

  #stream(field: 'text' | 'reasoning', text: string): void {
    this.#draft[field] += text;
    if (this.#draft[field].length > MAX_TEXT_CHARS)
      throw new Fault(`It sent a message of more than ${MAX_TEXT_CHARS} characters.`);
    this.#run.stream(this.#draft.id, { [field]: this.#core.secrets.redact(text) });
  }

  #merge(update: acp.ToolCallUpdate): Tracked {
    const call = this.#calls.get(update.toolCallId) ?? { state: update, ended: false };
    call.state = { ...call.state, ...Object.fromEntries(Object.entries(update).filter(([, value]) => value != null)) };
    this.#calls.set(update.toolCallId, call);
    return call;
  }

  /** A pending call is left out of the transcript for now, because its title and input often come later. */
  #track(update: acp.ToolCallUpdate): void {
    const call = this.#merge(update);
    const { status = 'pending' } = call.state;
    if (status !== 'pending' && !call.ended) {
      const callId = this.#enter(call);
      call.ended = status !== 'in_progress';
      if (call.ended) this.#record({ type: 'result', callId, result: resultOf(call.state, this.#run.session.cwd) });
    }
    const open = [...this.#calls.values()].findLast(({ ended }) => !ended);
    this.#run.show(
      open ? { kind: 'working', phase: 'tool', activity: this.#core.secrets.redact(labelOf(open.state)) } : THINKING,
    );
  }

  #enter(call: Tracked): string {
    if (call.id) return call.id;
    const { state } = call;
    call.id = newId('c');
    this.#commitReply([
      {
        id: call.id,
        wireId: state.toolCallId,
        name: state.name ?? state.kind ?? 'tool',
        args: JSON.stringify(state.rawInput ?? {}),
      },
    ]);
    this.#record({ type: 'call', callId: call.id, kind: kindOf(state), label: labelOf(state) });
    return call.id;
  }

  #commitReply(calls: ToolCall[], cut?: 'interrupted'): void {
    this.#record({ type: 'reply', reply: { ...this.#draft, model: this.#run.agent.name, calls, cut } });
    if (this.#draft.text.trim()) this.#lastWords = this.#draft.text;
    this.#draft = { id: newId('r'), text: '', reasoning: '' };
  }

  /** ACP gives the session's cost so far, and no count of the tokens spent. */
  #account({ used, size, cost }: acp.UsageUpdate): void {
    const known = cost?.currency === 'USD' && cost.amount > 0;
    this.#priced ||= known;
    const usd = known ? Math.max(0, cost.amount - this.#run.session.usage.usd) : 0;
    this.#record({ type: 'usage', usage: { ...NO_USAGE, usd }, context: { tokens: used, limit: size || undefined } });
  }

  #record(event: EventBody): void {
    this.#run.record(JSON.parse(this.#core.secrets.redact(JSON.stringify(event))));
  }
}
