import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';

/** OpenAI takes 128 tools in all, and models choose badly long before that. */
const MAX_LISTED_TOOLS = 64;
/** About 20,000 tokens, paid for in every request. */
const MAX_LISTED_CHARS = 80_000;
const MATCHES_SHOWN = 5;

function declarationOf({ name, description, parameters }: Tool): string {
  return JSON.stringify({ name, description, parameters });
}

/** A word in the name counts for more than one in the description, and a rare word for more than a common one. */
function search(tools: Tool[], query: string): Tool[] {
  const exact = tools.filter(({ name }) => query.split(/[^\w-]+/).includes(name));
  if (exact.length > 0) return exact;
  const scores = new Map<Tool, number>();
  for (const word of new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))) {
    const stem = word.replace(/(?<=...)s$/, '');
    const has = (text: string): boolean => text.toLowerCase().includes(stem);
    const hits = tools.filter(({ name, description }) => has(name) || has(description));
    for (const tool of hits) scores.set(tool, (scores.get(tool) ?? 0) + (has(tool.name) ? 3 : 1) / hits.length);
  }
  return [...scores].sort(([, a], [, b]) => b - a).map(([tool]) => tool);
}

function find(tools: Tool[], query: string | null | undefined): string {
  const names = (some: Tool[]): string => some.map(({ name }) => name).join(', ');
  if (!query) return names(tools);
  const found = search(tools, query);
  if (found.length === 0) return `No tool matches. There are: ${names(tools)}`;
  const more = found.slice(MATCHES_SHOWN, MAX_LISTED_TOOLS);
  const lines = found.slice(0, MATCHES_SHOWN).map(declarationOf);
  return [...lines, ...(more.length > 0 ? [`Other matches: ${names(more)}`] : [])].join('\n');
}

/**
 * The servers' tools as they are or, if they are too many to send, hidden behind two that find and call them.
 * Adding found tools to the request instead would miss the provider's cache each time.
 */
export function withLookup(tools: Tool[], servers: string[]): Tool[] {
  if (tools.length <= MAX_LISTED_TOOLS && tools.map(declarationOf).join().length <= MAX_LISTED_CHARS) return tools;
  const findTools = defineTool({
    name: 'mcp_find_tools',
    description: `Search the ${tools.length} tools of the MCP servers (${servers.join(', ')}), and get the best matches with their arguments. Then use mcp_call_tool.`,
    kind: 'search',
    offered: 'always',
    input: z.object({ query: z.string().nullish().describe('Keywords or exact names. Leave out to list all names.') }),
    label: ({ query }) => (query ? `Looking for MCP tools: ${query}` : 'Listing the MCP tools'),
    run: ({ query }) => find(tools, query),
  });
  const callTool = defineTool({
    name: 'mcp_call_tool',
    description: 'Call a tool that mcp_find_tools has found.',
    kind: 'other',
    offered: 'always',
    input: z.object({ name: z.string(), arguments: z.record(z.string(), z.json()).nullish() }),
    parameters: {
      type: 'object',
      properties: { name: { type: 'string' }, arguments: { type: 'object' } },
      required: ['name'],
    },
    aliases: { name: ['tool', 'tool_name'], arguments: ['args', 'input', 'parameters'] },
    redirect: (input) =>
      tools.some(({ name }) => name === input.name) ? { tool: input.name, args: input.arguments ?? {} } : undefined,
    label: ({ name }) => `Calling ${name}`,
    run: ({ name }) => {
      throw new Fault(`There is no MCP tool "${name}". Get its exact name from mcp_find_tools.`);
    },
  });
  return [findTools, callTool, ...tools.map((tool): Tool => ({ ...tool, offered: 'unlisted' }))];
}
