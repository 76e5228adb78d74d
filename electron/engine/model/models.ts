import type { Reply } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { Core } from '../core.ts';
import type { Run } from '../sessions/run.ts';
import type { Tool } from '../tools/tool.ts';

export interface Prompt {
  system: string;
  tools: readonly Tool[];
  /** Asks for words only. The tools stay in the request, so that its prefix does not change. */
  answerOnly?: boolean;
}

/** Everything between a session and its provider: history, compaction, budget, retries, streaming and usage. */
export interface Models {
  /** Throws a `Fault` of kind `settings` unless `model` (default: the project's) can be run within the project's budget. */
  check(project: string, model?: string): Promise<void>;
  /** Gets the next reply to `run.conversation`, and commits it with its usage. Throws a `Fault` when it gives up. */
  reply(run: Run, prompt: Prompt): Promise<Reply>;
  /** Puts a yes-or-no question about `evidence` to a chat or decision model, at the session's cost. */
  judge(run: Run, ask: { model?: string; question: string; evidence: string }): Promise<{ yes: boolean; why: string }>;
}

export function createModels(_core: Core): Models {
  const missing = (): Promise<never> => Promise.reject(new Fault('No model client is built in.'));
  return { check: async () => {}, reply: missing, judge: missing };
}
