import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import { Fault } from '#shared/errors.ts';
import type { Core } from '../core.ts';
import type { Run } from '../sessions/run.ts';
import type { Link } from './link.ts';
import { permit } from './permit.ts';
import { blocksOf } from './prompts.ts';
import { Recorder } from './recorder.ts';
import { STEERING } from './steering-capability.ts';

/** How long a cancelled agent has to say so, before its process is ended. */
const CANCEL_MS = 3000;

const SHORTFALLS: Partial<Record<acp.StopReason, string>> = {
  max_tokens: 'It stopped at its limit of tokens.',
  max_turn_requests: 'It stopped at its limit of requests.',
  refusal: 'It refused to go on.',
  cancelled: 'It cancelled its own turn.',
};

export interface Counterpart {
  link: Link;
  sessionId: string;
  can: acp.AgentCapabilities;
}

/** Delivers the inbox as one prompt, and returns the answer: none if the turn was broken off to pass on a message. */
export async function takeTurn(
  core: Core,
  run: Run,
  { link, sessionId, can }: Counterpart,
  preface: acp.ContentBlock[],
): Promise<string | undefined> {
  const recorder = new Recorder(core, run);
  link.listener = {
    update: (update) => recorder.hear(update),
    permit: (request) => permit(core, run, recorder, request),
  };
  const send = (before: acp.ContentBlock[] = []): Promise<acp.PromptResponse> => {
    const prompt = [...before, ...blocksOf(run.takeMessages(), can.promptCapabilities?.image ?? false)];
    return link.request('session/prompt', { sessionId, prompt }, run.settings.stream.outputSeconds);
  };

  let answered = send(preface);
  let response: acp.PromptResponse | undefined;
  let brokenOff = false;
  try {
    while (!response) {
      response = (await Promise.race([answered, run.nextMail()])) ?? undefined;
      if (run.signal.aborted) {
        await link.cancel(sessionId);
        await Promise.race([answered, sleep(CANCEL_MS, undefined, { ref: false })]);
        run.signal.throwIfAborted();
      }
      if (response || brokenOff || !core.store.inbox.holdsInstruction(run.session.id)) continue;
      // ACP has no way to speak in mid-turn, so most agents are steered by cancelling and prompting again.
      brokenOff = !can._meta?.[STEERING];
      if (brokenOff) await link.cancel(sessionId);
      else answered = Promise.all([answered, send()]).then(([, last]) => last);
    }
    // Its last updates may still be on the way to our handler.
    await nextTurn();
  } catch (error) {
    recorder.finish('interrupted');
    throw error;
  } finally {
    link.listener = undefined;
  }

  const shortfall = SHORTFALLS[response.stopReason];
  const words = recorder.finish(shortfall ? 'interrupted' : undefined);
  if (brokenOff && response.stopReason === 'cancelled') return undefined;
  if (shortfall) throw new Fault(shortfall);
  return words;
}
