import { setTimeout as sleep } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { STEERING } from '#shared/external.ts';
import type { Message } from '#shared/messages.ts';
import { newId } from '../../base/ids.ts';
import type { Run } from '../../sessions/run.ts';
import type { Connection } from './connection.ts';
import { marksFailure } from './dialects.ts';
import type { ExternalDeps } from './feature.ts';
import type { Heard } from './feed.ts';
import { Refusal } from './link.ts';
import { permit } from './permit.ts';
import { blocksOf, commandIn, isExplainedRefusal, nextPrompt, SHORTFALLS } from './prompts.ts';
import { Recorder } from './recorder.ts';
import { countTurn } from './spending.ts';

/** How long a stopped agent has to end its turn, before its process is ended. */
const CANCEL_MS = 3000;

const steers = z.object({ steering: z.object({ supported: z.literal(true) }) });
const injected = z.object({ outcome: z.literal('injected') });

export type TurnEnd =
  | { kind: 'answered'; text: string }
  /** For a message, a pause or another mode. */
  | { kind: 'broken-off' }
  /** Many agents take a refused call for the end of their turn, with the task half done. */
  | { kind: 'gave-up' };

/** One prompt to an external agent, from the inbox to its answer. */
export class Turn {
  readonly #deps: ExternalDeps;
  readonly #run: Run;
  readonly #agent: Connection;
  readonly #recorder: Recorder;
  /** Aborts when the turn is cancelled or over. ACP wants open permission requests answered then. */
  readonly #over = new AbortController();
  /** The slash command that the prompt is. */
  #command: string | undefined;
  #failed = false;

  constructor(deps: ExternalDeps, run: Run, agent: Connection) {
    this.#deps = deps;
    this.#run = run;
    this.#agent = agent;
    const lent = agent.lent?.tools.map(({ name }) => name) ?? [];
    this.#recorder = new Recorder(deps, run, { dialect: agent.dialect, lent });
  }

  async take(): Promise<TurnEnd> {
    const [deps, run, agent, recorder] = [this.#deps, this.#run, this.#agent, this.#recorder];
    const stopWatching = this.#watch();
    let [words, reason]: [string, acp.StopReason | undefined] = ['', undefined];
    try {
      const answered = this.#prompt();
      if (agent.lent) agent.lent.borrower = { run, recorder };
      agent.feed.attach({
        hear: (update) => this.#hear(update),
        permit: (request, withdrawn) =>
          permit(deps, run, recorder, request, AbortSignal.any([withdrawn, this.#over.signal])),
      });
      reason = await this.#converse(answered);
      await agent.subagents?.reported();
      agent.subagents?.takeReports(run);
    } finally {
      stopWatching();
      agent.feed.detach();
      if (agent.lent) agent.lent.borrower = undefined;
      if (reason === 'end_turn') agent.unwatched.push(...recorder.leftRunning());
      words = recorder.finish(reason === 'end_turn' && !this.#failed ? undefined : 'interrupted');
    }
    const brokenOff = this.#over.signal.aborted;
    this.#over.abort();
    if (this.#failed) throw new Fault(`Its model failed: ${words.trim() || 'it gave no cause.'}`);
    if (brokenOff && (reason === 'cancelled' || !words)) return { kind: 'broken-off' };
    const { refusal } = recorder;
    if (reason === 'cancelled' ? refusal !== 'none' : reason === 'end_turn' && refusal === 'last')
      return { kind: 'gave-up' };
    const shortfall = SHORTFALLS.get(reason);
    if (shortfall) throw new Fault(shortfall);
    return { kind: 'answered', text: words || this.#confirmCommand() };
  }

  /** A command such as `/compact` does its work without a word. */
  #confirmCommand(): string {
    if (!this.#command) return '';
    const text = `Ran ${this.#command}.`;
    this.#run.record({
      type: 'reply',
      reply: { id: newId('r'), model: this.#run.agent.name, text, reasoning: '', calls: [] },
    });
    return text;
  }

  #hear(update: Heard): void {
    if (update.sessionUpdate !== 'delegated' && marksFailure(update)) this.#failed = true;
    this.#recorder.hear(update);
    // An agent may put itself into planning, which is stricter than any mode of ours.
    const ofMode = update.sessionUpdate === 'current_mode_update' || update.sessionUpdate === 'config_option_update';
    if (ofMode && this.#agent.controls.mode?.current !== 'plan') this.#holdMode();
  }

  async #converse(first: Promise<acp.StopReason>): Promise<acp.StopReason> {
    const run = this.#run;
    let answered = first;
    let steering: Promise<unknown> | undefined;
    for (;;) {
      const reason = await Promise.race([answered, run.nextMail(), ...(steering ? [steering.then(() => {})] : [])]);
      if (run.signal.aborted) {
        if (!reason) this.#cancel();
        await Promise.race([answered, sleep(CANCEL_MS, undefined, { ref: false })]);
        run.signal.throwIfAborted();
      }
      await steering;
      steering = undefined;
      if (reason) return reason;
      this.#agent.subagents?.takeReports(run);
      const way = this.#over.signal.aborted ? undefined : this.#wayToSteer();
      if (way === 'prompt') answered = Promise.all([answered, this.#prompt()]).then(([, last]) => last);
      else if (way === 'inject') steering = this.#inject();
      else if (way === 'cancel') this.#cancel();
    }
  }

  /** ACP has no way to speak in mid-turn, so an agent with none of its own is cancelled and prompted again. */
  #wayToSteer(): 'prompt' | 'inject' | 'cancel' | undefined {
    const { inbox } = this.#deps.store;
    const { id } = this.#run.session;
    const waiting = inbox.list(id);
    const refused = waiting.some(isExplainedRefusal);
    // A slash command waits for the end of the turn, and nothing cuts one short.
    if (!refused && (!inbox.holdsInstruction(id) || this.#command || waiting.some(commandIn))) return undefined;
    const { agentCapabilities, _meta } = this.#agent.greeting ?? {};
    if (agentCapabilities?._meta?.[STEERING]) return 'prompt';
    // A refusal ends some agents' turn, and what was put into it would be lost.
    return steers.safeParse(_meta).success && !refused ? 'inject' : 'cancel';
  }

  /** The messages leave the inbox only once the agent has them. Otherwise they are its next prompt. */
  async #inject(): Promise<void> {
    const { link, remoteId: sessionId } = this.#agent;
    const messages = this.#deps.store.inbox.list(this.#run.session.id);
    const _meta = { steering: { idleBehavior: 'promptRequired' } };
    const steer = { sessionId, prompt: this.#blocksOf(messages), _meta };
    const answer = await link
      .extension('_session/steering', steer, this.#run.settings.stream.outputSeconds, this.#run.signal)
      // A broken link fails the prompt too, which tells why.
      .catch((error: unknown) => (error instanceof Fault ? undefined : Promise.reject(error)));
    if (!injected.safeParse(answer).success) return this.#cancel();
    this.#recorder.endReply();
    this.#run.takeMessages(({ id }) => messages.some((message) => message.id === id));
  }

  #blocksOf(messages: Message[]): acp.ContentBlock[] {
    return blocksOf(messages, this.#agent.greeting?.agentCapabilities?.promptCapabilities?.image ?? false);
  }

  async #prompt(): Promise<acp.StopReason> {
    const [run, agent] = [this.#run, this.#agent];
    const chosen = new Set(nextPrompt(this.#deps.store.inbox.list(run.session.id)).map(({ id }) => id));
    const messages = run.takeMessages(({ id }) => chosen.has(id));
    this.#command = messages.map(commandIn)[0];
    const prompt = [...(this.#command ? [] : agent.preface.splice(0)), ...this.#blocksOf(messages)];
    try {
      const params = { sessionId: agent.remoteId, prompt };
      const answer = await agent.link.request('session/prompt', params, run.settings.stream.outputSeconds);
      await countTurn(run, answer, agent);
      return answer.stopReason;
    } catch (error) {
      // Some agents answer a cancel with the error of the request that it aborted.
      if (error instanceof Refusal && this.#over.signal.aborted) return 'cancelled';
      throw error;
    }
  }

  /** Nor has ACP a pause. One for a rate limit is about our own provider, and leaves the agent to work on. */
  #watch(): () => void {
    const { store, config } = this.#deps;
    const { treeId } = this.#run.session;
    const subscriptions = [
      config.onChange(() => this.#holdMode()),
      store.onEvent((event) => {
        if (event.treeId !== treeId || event.type !== 'set') return;
        const { fact } = event;
        if (fact.key === 'mode' || fact.key === 'external') this.#holdMode();
        if (fact.key === 'pause' && fact.value && fact.value.reason !== 'rate-limit') this.#cancel();
      }),
    ];
    return () => {
      for (const unsubscribe of subscriptions) unsubscribe();
    };
  }

  /** If the mode cannot be changed in this turn, the next one begins by changing it or fails with the cause. */
  #holdMode(): void {
    const { controls, dialect } = this.#agent;
    controls.holdMode(this.#run, dialect).then(
      (changed) => changed && dialect.keepsModeForTurn && this.#cancel(),
      () => this.#cancel(),
    );
  }

  #cancel(): void {
    if (this.#over.signal.aborted) return;
    this.#agent.link.cancel(this.#agent.remoteId);
    this.#over.abort();
  }
}
