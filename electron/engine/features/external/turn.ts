import { setTimeout as sleep } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import { Fault } from '#shared/errors.ts';
import { STEERING } from '#shared/external.ts';
import type { Run } from '../../sessions/run.ts';
import { Refusal } from './link.ts';
import { type PermitDeps, permit } from './permit.ts';
import { blocksOf, isExplainedRefusal } from './prompts.ts';
import { Recorder } from './recorder.ts';
import type { RemoteSession } from './remote-session.ts';

/** How long a stopped agent has to end its turn, before its process is ended. */
const CANCEL_MS = 3000;

const SHORTFALLS: Partial<Record<acp.StopReason, string>> = {
  max_tokens: 'It stopped at its limit of tokens.',
  max_turn_requests: 'It stopped at its limit of requests.',
  refusal: 'It refused to go on.',
  cancelled: 'It cancelled its own turn.',
};

export type TurnEnd =
  | { kind: 'answered'; text: string }
  /** For a message or a pause. */
  | { kind: 'broken-off' }
  /** Many agents take a refused call for the end of their turn, with the task half done. */
  | { kind: 'gave-up' };

/** One prompt to an external agent, from the inbox to its answer. */
export class Turn {
  readonly #deps: PermitDeps;
  readonly #run: Run;
  readonly #agent: RemoteSession;
  /** Aborts when the turn is cancelled or over. ACP wants open permission requests answered then. */
  readonly #over = new AbortController();

  constructor(deps: PermitDeps, run: Run, agent: RemoteSession) {
    this.#deps = deps;
    this.#run = run;
    this.#agent = agent;
  }

  async take(preface: acp.ContentBlock[]): Promise<TurnEnd> {
    const [deps, run, { link }] = [this.#deps, this.#run, this.#agent];
    const recorder = new Recorder(deps, run);
    link.listener = {
      update: (update) => recorder.hear(update),
      permit: (request, withdrawn) =>
        permit(deps, run, recorder, request, AbortSignal.any([withdrawn, this.#over.signal])),
    };
    const stopWatching = this.#watchForPause();
    let [words, reason]: [string, acp.StopReason | undefined] = ['', undefined];
    try {
      reason = await this.#converse(preface);
    } finally {
      stopWatching();
      link.listener = undefined;
      words = recorder.finish(reason === 'end_turn' ? undefined : 'interrupted');
    }
    const brokenOff = this.#over.signal.aborted;
    this.#over.abort();
    if (brokenOff && (reason === 'cancelled' || !words)) return { kind: 'broken-off' };
    const { refusal } = recorder;
    if (reason === 'cancelled' ? refusal !== 'none' : reason === 'end_turn' && refusal === 'last')
      return { kind: 'gave-up' };
    const shortfall = SHORTFALLS[reason];
    if (shortfall) throw new Fault(shortfall);
    return { kind: 'answered', text: words };
  }

  async #converse(preface: acp.ContentBlock[]): Promise<acp.StopReason> {
    const run = this.#run;
    let answered = this.#prompt(preface);
    for (;;) {
      const reason = await Promise.race([answered, run.nextMail()]);
      if (run.signal.aborted) {
        if (!reason) this.#cancel();
        await Promise.race([answered, sleep(CANCEL_MS, undefined, { ref: false })]);
        run.signal.throwIfAborted();
      }
      if (reason) return reason;
      if (this.#over.signal.aborted || !this.#isSteered()) continue;
      // ACP has no way to speak in mid-turn, so most agents are steered by cancelling and prompting again.
      if (this.#agent.capabilities._meta?.[STEERING])
        answered = Promise.all([answered, this.#prompt([])]).then(([, last]) => last);
      else this.#cancel();
    }
  }

  #isSteered(): boolean {
    const { inbox } = this.#deps.store;
    const { id } = this.#run.session;
    return inbox.holdsInstruction(id) || inbox.list(id).some(isExplainedRefusal);
  }

  async #prompt(preface: acp.ContentBlock[]): Promise<acp.StopReason> {
    const { link, sessionId, capabilities } = this.#agent;
    const { outputSeconds } = this.#run.settings.stream;
    const prompt = [...preface, ...blocksOf(this.#run.takeMessages(), capabilities.promptCapabilities?.image ?? false)];
    try {
      return (await link.request('session/prompt', { sessionId, prompt }, outputSeconds)).stopReason;
    } catch (error) {
      // Some agents answer a cancel with the error of the request that it aborted.
      if (error instanceof Refusal && this.#over.signal.aborted) return 'cancelled';
      throw error;
    }
  }

  /** Nor has ACP a pause. One for a rate limit is about our own provider, and leaves the agent to work on. */
  #watchForPause(): () => void {
    const { treeId } = this.#run.session;
    return this.#deps.store.onEvent((event) => {
      if (event.treeId !== treeId || event.type !== 'set' || event.fact.key !== 'pause') return;
      if (event.fact.value && event.fact.value.reason !== 'rate-limit') this.#cancel();
    });
  }

  #cancel(): void {
    if (this.#over.signal.aborted) return;
    this.#agent.link.cancel(this.#agent.sessionId);
    this.#over.abort();
  }
}
