// A server's prompts, as the slash commands `/SERVER:PROMPT`.
import { z } from 'zod';
import type { PromptCommand } from '#shared/api/library.ts';
import { Fault, rethrowBug } from '#shared/errors.ts';
import { listAll } from './catalog.ts';
import { resultOf } from './content.ts';
import type { Server } from './server.ts';
import { blockSchema, parseAnswer } from './wire.ts';

const LIST_MS = 30_000;

const promptSchema = z.object({
  name: z.string(),
  description: z.string().catch(''),
  arguments: z.array(z.object({ name: z.string(), required: z.boolean().optional() })).catch([]),
});
type Prompt = z.infer<typeof promptSchema>;
const filledSchema = z.object({ messages: z.array(z.object({ content: blockSchema })) });

const typable = (name: string): string => name.replace(/[\s/]+/g, '-');
const hintOf = (prompt: Prompt): string =>
  prompt.arguments.map(({ name, required }) => (required ? `<${name}>` : `[${name}]`)).join(' ');

async function promptsOf(server: Server): Promise<Prompt[]> {
  await server.start();
  if (!server.trouble() && !server.capabilities.prompts) return [];
  return listAll(
    server,
    { method: 'prompts/list', field: 'prompts', item: promptSchema },
    AbortSignal.timeout(LIST_MS),
  );
}

/** A server that fails shows its trouble elsewhere, and hides no other's commands. */
export async function slashCommands(servers: readonly Server[]): Promise<PromptCommand[]> {
  const commandsOf = async (server: Server): Promise<PromptCommand[]> =>
    ((await promptsOf(server).catch(rethrowBug)) ?? []).map((prompt) => ({
      name: typable(`${server.name}:${prompt.name}`),
      description: prompt.description,
      argumentHint: hintOf(prompt),
    }));
  return (await Promise.all(servers.map(commandsOf))).flat();
}

/** Each argument takes a word or a quoted phrase, and the last one the rest. */
function argumentsOf(prompt: Prompt, command: string, typed: string): Record<string, string> {
  const given: Record<string, string> = {};
  let rest = typed.trim();
  for (const [at, { name, required }] of prompt.arguments.entries()) {
    const word = at === prompt.arguments.length - 1 ? rest : (/^("[^"]*"|\S*)/.exec(rest)?.[0] ?? '');
    rest = rest.slice(word.length).trim();
    if (word) given[name] = word.replace(/^"([^"]*)"$/, '$1');
    else if (required) throw new Fault(`/${command} needs ${name}: /${command} ${hintOf(prompt)}`, 'usage');
  }
  return given;
}

/** The prompt that `text` calls for, if it does. */
export async function expandPrompt(servers: () => readonly Server[], text: string): Promise<string | undefined> {
  const [, command, typed = ''] = /^\/([^\s/]+:[^\s/]+)(.*)$/s.exec(text.trim()) ?? [];
  const server = command && servers().find(({ name }) => command.startsWith(typable(`${name}:`)));
  const prompt = server && (await promptsOf(server)).find(({ name }) => typable(`${server.name}:${name}`) === command);
  if (!server || !prompt) return undefined;
  const params = { name: prompt.name, arguments: argumentsOf(prompt, command, typed) };
  const { messages } = parseAnswer(filledSchema, await server.request('prompts/get', params));
  const { output } = resultOf({ content: messages.map(({ content }) => content) });
  return prompt.arguments.length > 0 ? output : `${output}\n\n${typed.trim()}`.trim();
}
