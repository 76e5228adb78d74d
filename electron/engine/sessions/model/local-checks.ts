// What a server that the person runs does to a prompt without saying so: it cuts it short, or leaves out its tools.
import { Fault } from '#shared/errors.ts';
import type { Usage } from '#shared/usage.ts';
import { isSelfHosted } from '../../providers/discovery/discover.ts';
import type { LocalServer } from '../../providers/discovery/local-servers.ts';
import type { ModelInput } from '../../providers/input.ts';
import { likelyTokens } from '../../providers/limits.ts';
import type { Model } from '../../providers/model.ts';
import type { Registry } from '../../providers/registry.ts';
import type { Run } from '../run.ts';

/** No server has a smaller context, so a lower count says that the server counts badly, not that it cuts. */
const SMALLEST_CONTEXT = 1024;

const RAISE_CONTEXT: Record<LocalServer, string> = {
  'llama.cpp': 'To raise the context, start llama-server with a larger --ctx-size, such as 32768.',
  'LM Studio': 'To raise the context, load the model again in LM Studio with a larger Context Length, such as 32768.',
  Ollama:
    "To raise the context, set the context length in Ollama's settings, or start Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 32768.",
};

const RESTORE_TOOLS: Record<LocalServer, string> = {
  'llama.cpp': 'Choose another model, or start llama-server with a --chat-template-file that has tools.',
  'LM Studio': 'Choose a model that is trained for tool use.',
  Ollama: 'Choose a model that Ollama lists with "tools".',
};

export function howToRaiseContext({ discovered }: Model): string {
  return discovered?.server ? RAISE_CONTEXT[discovered.server] : '';
}

/** Learns how the server runs the model, and warns if the agent will have no tools. */
export async function prepareLocalModel(registry: Registry, run: Run, model: Model): Promise<void> {
  await registry.surveyIfLocal(model);
  const { server, loaded, dropsTools, kind } = model.discovered ?? {};
  const { ref } = model.target;
  if (!server || kind !== 'chat') return;
  if (dropsTools) {
    const text = `The chat template of "${ref}" has no place for tools, so the agent cannot use any. ${RESTORE_TOOLS[server]}`;
    run.warnOnce(`tools ${ref}`, text);
  }
  if (server === 'Ollama' && !loaded && !run.wire.replied) {
    run.show({ kind: 'working', phase: 'model', activity: 'Loading the model' });
    const timeout = AbortSignal.timeout(Math.ceil(run.settings.stream.outputSeconds * 1000));
    await registry.load(model, AbortSignal.any([run.signal, timeout]));
  }
}

/** Throws a `Fault` if the part of the prompt that no summary can shorten is larger than the loaded context. */
export function requireFit(registry: Registry, model: Model, input: ModelInput): void {
  const { context, discovered, target } = model;
  if (!context || !discovered?.loaded) return;
  const isFirst = input.turns.every(({ role }) => role === 'user');
  const tools = discovered.dropsTools ? [] : input.tools;
  const least = { ...input, tools, turns: isFirst ? input.turns.slice(-1) : [] };
  const tokens = likelyTokens(model.writer().write(least, '').tokenBound);
  if (tokens <= context) return;
  registry.expire(model);
  throw new Fault(
    `The prompt needs about ${tokens.toLocaleString('en')} tokens, but "${target.ref}" runs with a context of ${context.toLocaleString('en')}, so nothing was sent. ${howToRaiseContext(model)}`,
    'settings',
  );
}

/** A server that drops part of a prompt says nothing, but counts only what it kept. */
export function truncationWarning(model: Model, usage: Usage, tokenBound: number): string | undefined {
  if (usage.estimated || usage.input < SMALLEST_CONTEXT || !isSelfHosted(model.target.provider)) return undefined;
  if (model.discovered?.dropsTools) return undefined;
  const sent = likelyTokens(tokenBound);
  const limit = model.discovered?.loaded ? model.discovered.context : undefined;
  const full = limit !== undefined && sent > limit * 1.2 && usage.input <= limit;
  if (!full && usage.input >= sent / 2) return undefined;
  const cause = full
    ? `Its context is too small. ${howToRaiseContext(model)}`
    : `Either its context is too small, or the chat template of "${model.target.id}" leaves out the tools. ${howToRaiseContext(model)}`;
  return `The server seems to have truncated the prompt: it counted ${usage.input.toLocaleString('en')} tokens of about ${sent.toLocaleString('en')}, so the model did not see all of it. ${cause}`.trim();
}
