import type { Reply } from '#shared/calls.ts';
import { messageOf } from '#shared/errors.ts';
import type { Tool } from '../calls/tool.ts';
import { Failure } from '../providers/wire/failure.ts';
import type { Models } from './model/models.ts';
import type { Prompt } from './model/reply.ts';
import type { Run } from './run.ts';

const BY_POSITION = /\b(?:function_?declarations|tools)(?:\[|\.|["'], ?)(\d+)/gi;
const ABOUT_SCHEMAS = /schema|grammar/i;

/**
 * The tools from outside Coppice that a provider's refusal blames: one by its name or its place in the request or,
 * where it objects to a schema without saying whose, all of them.
 */
function refusedTools(error: unknown, sent: readonly Tool[]): Tool[] {
  const failure = error instanceof Error ? error.cause : undefined;
  if (!(failure instanceof Failure) || failure.kind !== 'refused') return [];
  const words = new Set(failure.said.split(/[^\w-]+/));
  // Gemini writes `tools[0].function_declarations[7]`.
  const position = [...failure.said.matchAll(BY_POSITION)].at(-1)?.[1];
  const blamed = sent.find(({ name, foreignSchema }) => foreignSchema && words.has(name)) ?? sent[Number(position)];
  const suspects = blamed ? [blamed] : ABOUT_SCHEMAS.test(failure.said) ? sent : [];
  return suspects.filter(({ foreignSchema }) => foreignSchema);
}

/** Gets a reply with the `listed` tools on offer, and takes from that set those that the provider refuses. */
export async function replyOffering(models: Models, run: Run, prompt: Prompt, listed: Set<Tool>): Promise<Reply> {
  for (;;) {
    const tools = [...listed];
    try {
      return await models.reply(run, { ...prompt, tools });
    } catch (error) {
      const refused = refusedTools(error, tools);
      if (refused.length === 0) throw error;
      for (const tool of refused) listed.delete(tool);
      const names = refused.map(({ name }) => name).join(', ');
      run.warnOnce(names, `Going on without ${names}. ${messageOf(error)}`);
    }
  }
}
