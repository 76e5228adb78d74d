import { isDeepStrictEqual } from 'node:util';
import type * as acp from '@agentclientprotocol/sdk';
import type { CallResult, StoredBlock, ToolCall } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { EventBody } from '#shared/events.ts';
import { isActive, THINKING } from '#shared/status.ts';
import { newId } from '../../base/ids.ts';
import type { Secrets } from '../../base/secrets.ts';
import { truncate } from '../../base/truncate.ts';
import type { Run } from '../../sessions/run.ts';
import { type Dialect, textsOf } from './dialects.ts';
import type { Heard } from './feed.ts';
import { textIn } from './prompts.ts';
import { account, pauseIfSpent, type SpendingDeps } from './spending.ts';
import { type CallSource, kindOf, labelOf, MAX_OUTPUT_CHARS, resultOf, terminalOf } from './tool-calls.ts';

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
  /** It waits for permission, although some agents call it running. */
  asking?: boolean;
  background?: boolean;
  printed: string;
}

interface Speaker {
  dialect: Dialect;
  /** Our tools that it may call. The pipeline records those calls, so what the agent says of them is left out. */
  lent: string[];
}

/** Writes an external agent's turn into the transcript, as the same events that our own loop makes. */
export class Recorder {
  /** `last` until the agent says anything after the refusal. */
  refusal: 'none' | 'earlier' | 'last' = 'none';
  readonly #deps: RecorderDeps;
  readonly #run: Run;
  readonly #speaker: Speaker;
  readonly #calls = new Map<string, Tracked>();
  #draft = { id: newId('r'), text: '', reasoning: '' };
  #messageId: string | undefined;
  #lastWords = '';
  /** Stands for the agent's latest request to its model, after each of which it tells its usage. */
  #step = newId('r');

  constructor(deps: RecorderDeps, run: Run, speaker: Speaker) {
    this.#deps = deps;
    this.#run = run;
    this.#speaker = speaker;
  }

  get source(): CallSource {
    const { cwd, external } = this.#run.session;
    return { ...this.#speaker.dialect, cwd, remote: external?.remoteFolder !== undefined };
  }

  hear(update: Heard): void {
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
      case 'plan':
        this.#notePlan(update.entries);
        break;
      case 'delegated':
        this.#delegate(update.sessionId, update.title);
        break;
      case 'subagent_update':
        this.showDoing(update.state?.state === 'idle' ? update.sessionId : undefined);
        break;
      case 'session_message':
        this.#relay(update);
        break;
      case 'usage_update':
        this.#step = newId('r');
        account(this.#run, update);
        pauseIfSpent(this.#deps, this.#run);
        break;
    }
  }

  /** The call that a permission request is about, put in the transcript if it was not there. */
  propose(update: acp.ToolCallUpdate): Pick<Tracked, 'id' | 'state'> {
    this.#forgetIfEnded(update);
    const call = this.#merge(update);
    // The plan with which an agent asks to leave its plan mode is its answer, if it may not.
    if (call.state.kind === 'switch_mode') this.#say(textsOf(call.state).join('\n'));
    this.#enter(call);
    call.asking = true;
    return call;
  }

  isLent(update: acp.ToolCallUpdate): boolean {
    const { dialect, lent } = this.#speaker;
    const tool = dialect.lentTool?.({ ...update, ...this.#calls.get(update.toolCallId)?.state });
    return tool !== undefined && lent.includes(tool);
  }

  /** Puts a call of one of our tools in the transcript, for the pipeline to run. */
  lend(name: string, args: object): { made: ToolCall; replyId: string } {
    const id = newId('c');
    const made = { id, wireId: id, name, args: JSON.stringify(args) };
    this.#commitReply([made]);
    return { made, replyId: this.#step };
  }

  /** The commands that run on although the turn has ended. */
  leftRunning(): string[] {
    return [...this.#calls.values()]
      .filter(({ state }) => state.kind === 'execute')
      .filter(({ stage, background }) => stage === 'running' || (stage === 'ended' && background))
      .map(({ state }) => labelOf(state));
  }

  /** Commits what it has said so far. */
  endReply(cut?: 'interrupted'): void {
    if (this.#draft.text || this.#draft.reasoning) this.#commitReply([], cut);
  }

  /** `ended` is the agent's id for a subagent whose session is only about to end. */
  showDoing(ended?: string): void {
    const open = [...this.#calls.values()].findLast(({ stage, state }) => stage !== 'ended' && !this.isLent(state));
    const waits = this.#deps.store
      .children(this.#run.session.id)
      .some(({ external, status }) => external?.nested && external.remoteSessionId !== ended && isActive(status));
    const activity = open ? this.#deps.secrets.redact(labelOf(open.state)) : waits && 'Working with its subagents';
    this.#run.show(activity ? { kind: 'working', phase: 'tool', activity } : THINKING);
  }

  allow(update: acp.ToolCallUpdate): void {
    const call = this.#merge({ toolCallId: update.toolCallId });
    call.asking = false;
    this.#begin(call);
    this.showDoing();
  }

  deny(update: acp.ToolCallUpdate, output: string): void {
    this.#end(this.#merge({ toolCallId: update.toolCallId }), { outcome: 'denied', output });
    if (this.#calls.get(update.toolCallId)?.state.kind !== 'switch_mode') this.refusal = 'last';
    this.showDoing();
  }

  /** Closes the turn's open calls and commits its last words. Returns what it last said. */
  finish(cut?: 'interrupted'): string {
    for (const call of this.#calls.values())
      if (call.stage !== 'announced')
        this.#end(call, call.stage === 'running' && !call.asking ? NEVER_ENDED : NEVER_BEGAN);
    this.endReply(cut);
    return this.#deps.secrets.redact(this.#lastWords);
  }

  #say(text: string): void {
    this.endReply();
    this.#stream('text', { type: 'text', text });
  }

  /** Agents send the whole plan again whenever they tick off a step. */
  #notePlan(entries: acp.PlanEntry[]): void {
    const [steps, progress] = [entries.map(({ content }) => content), entries.map(({ status }) => status)];
    const plan = { summary: `The plan of ${this.#run.agent.name}`, steps, risks: [], progress };
    if (steps.length > 0 && !isDeepStrictEqual(plan, this.#run.session.plan)) this.#record({ type: 'plan', plan });
  }

  #delegate(sessionId: string, title: string): void {
    const id = newId('c');
    const result = {
      outcome: 'ok',
      output: 'Started its own subagent.',
      detail: { kind: 'child', sessionId },
    } as const;
    this.#commitReply([{ id, wireId: id, name: 'subagent', args: JSON.stringify({ description: title }) }]);
    this.#record({ type: 'call', callId: id, kind: 'delegate', label: `Starting: ${title}` });
    this.#record({ type: 'result', callId: id, result });
  }

  /** What passes between a subagent and its parent. The parent's side of it is the link to the subagent, and its report. */
  #relay({ senderSessionId, recipientSessionId, content }: acp.SessionMessage): void {
    const { external, parentId = '' } = this.#run.session;
    if (!external?.nested || !content) return;
    const parent = this.#deps.store.get(parentId).external?.remoteSessionId;
    const text = textIn(content);
    if (recipientSessionId === parent) this.#say(text);
    if (senderSessionId !== parent) return;
    this.endReply();
    this.#record({ type: 'message', message: { id: newId('m'), from: 'parent', text } });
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
    const call = this.#calls.get(update.toolCallId) ?? {
      id: newId('c'),
      state: update,
      stage: 'announced',
      printed: '',
    };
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
    if (this.isLent(call.state)) return;
    call.printed = truncate(call.printed + terminalOf(update).output, MAX_OUTPUT_CHARS);
    call.background ||= this.#speaker.dialect.isBackground?.(call.state);
    const { status = 'pending' } = call.state;
    if (status !== 'pending') this.#begin(call);
    if (status === 'completed' || status === 'failed') this.#end(call, resultOf(call.state, this.source, call.printed));
    this.showDoing();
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
    call.background &&= result.outcome === 'ok';
    this.#record({ type: 'result', callId: call.id, result });
  }

  #commitReply(calls: ToolCall[], cut?: 'interrupted'): void {
    const { session, agent } = this.#run;
    const [sessionId, messageId, { text }] = [session.external?.remoteSessionId, this.#messageId, this.#draft];
    // A fork is made at the end of an answer, by the agent's own id for it.
    const blocks: StoredBlock[] | undefined =
      sessionId && messageId && text && calls.length === 0
        ? [{ type: 'text', from: 0, to: text.length, replay: { sessionId, messageId } }]
        : undefined;
    this.#record({ type: 'reply', reply: { ...this.#draft, model: agent.name, calls, cut, blocks } });
    if (this.#draft.text.trim()) this.#lastWords = this.#draft.text;
    this.#draft = { id: newId('r'), text: '', reasoning: '' };
  }

  #record(event: EventBody): void {
    this.#run.record(this.#deps.secrets.redactAll(event));
  }
}
