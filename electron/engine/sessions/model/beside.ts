import { Fault } from '#shared/errors.ts';
import type { Model } from '../../providers/model.ts';
import type { Run } from '../run.ts';
import { exchange, type Services } from './exchange.ts';

export interface SideQuestion {
  system: string;
  text: string;
  maxOutput: number;
  timeoutMs: number;
}

/** The run as a side question sees it: that shows nothing, and gives up where the run would wait, retry or pause. */
function sideOf(run: Run, timeoutMs: number): Run {
  const signal = AbortSignal.any([run.signal, AbortSignal.timeout(timeoutMs)]);
  const giveUp = (): never => {
    throw new Fault('It would have had to wait.');
  };
  const own: Partial<Run> = {
    signal,
    wire: {},
    show: (status) => (status.kind === 'retrying' || status.held ? giveUp() : undefined),
    proceed: async () => (run.session.pause ? giveUp() : signal.throwIfAborted()),
    pauseTree: giveUp,
    dropDraft: () => {},
  };
  return new Proxy(run, {
    get: (target, key) => {
      const value: unknown = Reflect.get(key in own ? own : target, key);
      return typeof value === 'function' ? value.bind(target) : value;
    },
  });
}

/** Asks for a few words while the run goes on, at its cost and within its budget. */
export async function askBeside(services: Services, run: Run, model: Model, question: SideQuestion): Promise<string> {
  const { system, text, maxOutput, timeoutMs } = question;
  const input = { system, tools: [], turns: [{ role: 'user', text } as const] };
  const request = { activity: 'Asking', input, maxOutput };
  const { decoded, usage, commit } = await exchange(services, sideOf(run, timeoutMs), model, request);
  commit({ type: 'usage', usage });
  return decoded.text.trim();
}
