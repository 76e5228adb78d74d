import type { Reply } from '#shared/calls.ts';
import type { Usage } from '#shared/usage.ts';
import { isSelfHosted } from '../../providers/discovery/discover.ts';
import type { Model } from '../../providers/model.ts';
import { likelyTokens } from '../../providers/tokens.ts';

/** No server has a smaller context, so a lower count says that the server counts badly, not that it cuts. */
const SMALLEST_CONTEXT = 1024;
const LEAKED_CALL = /^\s*(<tool_call>|<function=|<function_calls>|\[TOOL_CALLS\]|<\|tool_call|<｜tool▁call)/m;

/** A server that drops part of a prompt says nothing, but counts only what it kept. */
export function truncationWarning(model: Model, usage: Usage, tokenBound: number): string | undefined {
  if (usage.estimated || usage.input < SMALLEST_CONTEXT || !isSelfHosted(model.target.provider)) return undefined;
  const sent = likelyTokens(tokenBound);
  const limit = model.discovered?.loaded ? model.discovered.context : undefined;
  const cut = usage.input < sent / 2 || (limit !== undefined && sent > limit * 1.2 && usage.input <= limit);
  if (!cut) return undefined;
  return `The server seems to have truncated the prompt: it counted ${usage.input.toLocaleString('en')} tokens of about ${sent.toLocaleString('en')}, so the model did not see all of it. Raise the context length of "${model.target.id}" on the server (for Ollama, OLLAMA_CONTEXT_LENGTH).`;
}

export function leakWarning({ text, calls }: Reply): string | undefined {
  if (calls.length > 0 || !LEAKED_CALL.test(text)) return undefined;
  return 'The model wrote a tool call as text, so it did not run. Check that the server parses tool calls for this model.';
}
