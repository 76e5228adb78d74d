import type { Reply } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import { NO_USAGE } from '#shared/usage.ts';
import type { Core } from '../core.ts';
import { newId } from '../ids.ts';
import type { Run } from '../sessions/run.ts';
import type { Tool } from '../tools/tool.ts';
import { chatDialect } from './chat/chat-dialect.ts';
import { identifyCalls } from './history/call-ids.ts';
import { turnsOf } from './history/turns.ts';
import { RequestWriter } from './request-writer.ts';
import { type InProcessProvider, Providers } from './target.ts';
import { refusal } from './wire/failure.ts';
import { nodeFetch } from './wire/node-fetch.ts';
import { FrameReader } from './wire/read-frames.ts';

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
  /** Adds a provider that lives in this process. It is never listed, and never chosen unless it is named. */
  register(provider: InProcessProvider): void;
}

export function createModels(core: Core): Models {
  const providers = new Providers(core);
  const fetch = nodeFetch(core.host.env);
  return {
    register: (provider) => providers.register(provider),
    check: async (project, model) => void providers.target(core.config.settings(project), model),
    judge: () => Promise.reject(new Fault('No judge is built in.')),
    async reply(run, prompt): Promise<Reply> {
      await run.proceed();
      run.show({ kind: 'working', phase: 'model', activity: 'Thinking' });
      const target = providers.target(run.settings, run.session.model ?? run.agent.model);
      const { provider } = target;
      const writer = new RequestWriter(chatDialect, { target, quirks: new Set() });
      const request = writer.write({ ...prompt, turns: turnsOf(run.conversation) }, run.session.id);
      const send = (await import('./wire/sdk-client.ts')).connect(provider, provider.fetch ?? fetch);
      const response = await send(chatDialect.path, request.body(), run.signal);
      const to = { provider: provider.name, url: provider.baseURL, model: target.id, hasKey: Boolean(provider.key) };
      if (!response.ok) throw new Fault(refusal(to, response.status, await response.text()).message);
      const id = newId('reply');
      const decoder = chatDialect.decoder((more) => run.stream(id, more));
      const frames = new FrameReader(decoder, to);
      const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) frames.push(read.value);
      frames.end();
      const decoded = decoder.finish();
      const reply = { ...decoded, id, model: target.ref, calls: identifyCalls(decoded.calls, run.conversation) };
      run.record(
        { type: 'reply', reply },
        { type: 'usage', usage: { ...NO_USAGE, ...decoder.counts, unpriced: true } },
      );
      return reply;
    },
  };
}
