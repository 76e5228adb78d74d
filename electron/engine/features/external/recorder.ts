import type * as acp from '@agentclientprotocol/sdk';
import type { CallResult, ToolCall } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { EventBody } from '#shared/events.ts';
import { THINKING } from '#shared/status.ts';
import { newId } from '../../base/ids.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Run } from '../../sessions/run.ts';
import { account, pauseIfSpent, type SpendingDeps } from './spending.ts';
import { kindOf, labelOf, resultOf } from './tool-calls.ts';

const MAX_TEXT_CHARS = 4_000_000;
const NEVER_BEGAN: CallResult = { outcome: 'stopped', output: 'The turn ended before this call was allowed.' };
const NEVER_ENDED: CallResult = {
  outcome: 'unknown',
  output: 'The agent did not say how this call ended: outcome unknown.',
};

export interface RecorderDeps extends SpendingDeps {
  secrets: Secrets;
}

interface Tracked {
  id: string;
  state: acp.ToolCallUpdate;
  /** A call that is only `announced` is kept from the transcript, because its title and input often come later. */
  stage: 'announced' | 'proposed' | 'running' | 'ended';
}

/** Writes an external agent's turn into the transcript, as the same events that our own loop makes. */
export class Recorder {
  /** `last` until the agent says anything after the refusal. */
  refusal: 'none' | 'earlier' | 'last' = 'none';
  readonly #deps: RecorderDeps;
  readonly #run: Run;
  readonly #calls = new Map<string, Tracked>();
  #draft = { id: newId('r'), text: '', reasoning: '' };
  #messageId: string | undefined;
  #lastWords = '';

  constructor(deps: RecorderDeps, run: Run) {
    this.#deps = deps;
    this.#run = run;
  }

  hear(update: acp.SessionUpdate): void {
    this.#run.pulse();
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        if (update.messageId && update.messageId !== this.#messageId && this.#draft.text) this.#commitReply([]);
        this.#messageId = update.messageId ?? this.#messageId;
        this.#stream('text', update.content);
        break;
      case 'agent_thought_chunk':
        this.#stream('reasoning', update.content);
        break;
      case 'tool_call':
      case 'tool_call_update':
        this.#track(update);
        break;
      case 'plan': {
        const steps = update.entries.map(({ content }) => content);
        // Agents send the whole plan again whenever they tick off a step.
        if (steps.length === 0 || steps.join() === this.#run.session.plan?.steps.join()) break;
        this.#record({ type: 'plan', plan: { summary: `The plan of ${this.#run.agent.name}`, steps, risks: [] } });
        break;
      }
      case 'usage_update':
        account(this.#run, update);
        pauseIfSpent(this.#deps, this.#run);
        break;
    }
  }

  /** The call that a permission request is about, put in the transcript if it was not there. */
  propose(update: acp.ToolCallUpdate): Pick<Tracked, 'id' | 'state'> {
    this.#forgetIfEnded(update);
    const call = this.#merge(update);
    this.#enter(call);
    return call;
  }

  allow(update: acp.ToolCallUpdate): void {
    this.#begin(this.#merge({ toolCallId: update.toolCallId }));
    this.#showDoing();
  }

  deny(update: acp.ToolCallUpdate, output: string): void {
    this.#end(this.#merge({ toolCallId: update.toolCallId }), { outcome: 'denied', output });
    this.refusal = 'last';
    this.#showDoing();
  }

  /** Closes the turn's open calls and commits its last words. Returns what it last said. */
  finish(cut?: 'interrupted'): string {
    for (const call of this.#calls.values())
      if (call.stage !== 'announced') this.#end(call, call.stage === 'running' ? NEVER_ENDED : NEVER_BEGAN);
    if (this.#draft.text || this.#draft.reasoning) this.#commitReply([], cut);
    return this.#deps.secrets.redact(this.#lastWords);
  }

  #stream(field: 'text' | 'reasoning', content: acp.ContentBlock): void {
    if (content.type !== 'text') return;
    const text = this.#draft[field] ? content.text : content.text.replace(/^\n+/, '');
    this.#draft[field] += text;
    if (field === 'text' && text.trim() && this.refusal === 'last') this.refusal = 'earlier';
    if (this.#draft[field].length > MAX_TEXT_CHARS)
      throw new Fault(`It sent a message of more than ${MAX_TEXT_CHARS.toLocaleString('en')} characters.`);
    this.#run.stream(this.#draft.id, { [field]: this.#deps.secrets.redact(text) });
  }

  #merge(update: acp.ToolCallUpdate): Tracked {
    const call = this.#calls.get(update.toolCallId) ?? { id: newId('c'), state: update, stage: 'announced' };
    call.state = { ...call.state, ...Object.fromEntries(Object.entries(update).filter(([, value]) => value != null)) };
    this.#calls.set(update.toolCallId, call);
    return call;
  }

  /** Models reuse ids, and some agents pass them on. */
  #forgetIfEnded({ toolCallId }: acp.ToolCallUpdate): void {
    if (this.#calls.get(toolCallId)?.stage === 'ended') this.#calls.delete(toolCallId);
  }

  #track(update: acp.ToolCallUpdate & Pick<acp.SessionUpdate, 'sessionUpdate'>): void {
    if (update.sessionUpdate === 'tool_call') this.#forgetIfEnded(update);
    const call = this.#merge(update);
    const { status = 'pending' } = call.state;
    if (status !== 'pending') this.#begin(call);
    if (status === 'completed' || status === 'failed') this.#end(call, resultOf(call.state, this.#run.session.cwd));
    this.#showDoing();
  }

  #showDoing(): void {
    const open = [...this.#calls.values()].findLast(({ stage }) => stage !== 'ended');
    this.#run.show(
      open ? { kind: 'working', phase: 'tool', activity: this.#deps.secrets.redact(labelOf(open.state)) } : THINKING,
    );
  }

  #enter(call: Tracked): void {
    if (call.stage !== 'announced') return;
    call.stage = 'proposed';
    const { toolCallId, name, kind, rawInput } = call.state;
    this.#commitReply([
      { id: call.id, wireId: toolCallId, name: name ?? kind ?? 'tool', args: JSON.stringify(rawInput ?? {}) },
    ]);
  }

  #begin(call: Tracked): void {
    this.#enter(call);
    if (call.stage !== 'proposed') return;
    call.stage = 'running';
    this.#record({ type: 'call', callId: call.id, kind: kindOf(call.state), label: labelOf(call.state) });
  }

  #end(call: Tracked, result: CallResult): void {
    if (call.stage === 'ended') return;
    call.stage = 'ended';
    this.#record({ type: 'result', callId: call.id, result });
  }

  #commitReply(calls: ToolCall[], cut?: 'interrupted'): void {
    this.#record({ type: 'reply', reply: { ...this.#draft, model: this.#run.agent.name, calls, cut } });
    if (this.#draft.text.trim()) this.#lastWords = this.#draft.text;
    this.#draft = { id: newId('r'), text: '', reasoning: '' };
  }

  #record(event: EventBody): void {
    this.#run.record(this.#deps.secrets.redactAll(event));
  }
}
