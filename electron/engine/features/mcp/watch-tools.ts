import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import { catalog, listAll } from './catalog.ts';
import type { Topic } from './feeds.ts';
import { nameOf } from './prompts.ts';
import type { Server } from './server.ts';
import { findServer } from './servers.ts';
import { MAX_EVENTS, type Watches } from './watches.ts';

const EVENTS = {
  method: 'events/list',
  field: 'events',
  item: z.object({
    name: z.string(),
    description: z.string().optional(),
    delivery: z.array(z.string()),
    inputSchema: z.unknown().optional(),
  }),
};

const watchInput = z
  .object({
    server: z.string(),
    event: z.string().nullish().describe('An event type from mcp_list_events.'),
    arguments: z.record(z.string(), z.unknown()).nullish().describe("As the event type's inputSchema describes."),
    uri: z.string().nullish().describe('A resource to watch for updates, in place of an event type.'),
  })
  .refine(({ event, uri }) => !event !== !uri, 'Give either `event` or `uri`.');

async function topicOf(server: Server, input: z.infer<typeof watchInput>, signal: AbortSignal): Promise<Topic> {
  if (input.uri) {
    if (!server.capabilities.resources?.subscribe)
      throw new Fault(`"${server.name}" does not announce resource updates.`);
    return { kind: 'resource', uri: input.uri };
  }
  const types = await listAll(server, EVENTS, signal);
  const type = types.find(({ name }) => name === input.event);
  if (!type) {
    const names = types.map(({ name }) => name).join(', ') || 'none';
    throw new Fault(`"${server.name}" has no event type "${input.event}". It has: ${names}.`);
  }
  const kind = (['push', 'poll'] as const).find((mode) => type.delivery.includes(mode));
  if (!kind) throw new Fault(`"${type.name}" comes by neither push nor poll, and Coppice cannot receive webhooks.`);
  return { kind, name: type.name, arguments: input.arguments ?? {} };
}

export function watchTools(servers: () => Server[], watches: Watches): Tool[] {
  const list = defineTool({
    name: 'mcp_list_events',
    description: 'List the event types that one MCP server, or each, lets you watch.',
    kind: 'search',
    input: z.object({ server: z.string().nullish() }),
    label: ({ server }) => `Listing the events of ${server ?? 'the MCP servers'}`,
    run: ({ server: name }, { run }) =>
      catalog(name ? [findServer(servers(), name)] : servers(), async (server) =>
        (await listAll(server, EVENTS, run.signal)).map((type) => JSON.stringify(type)),
      ),
  });
  const watch = defineTool({
    name: 'mcp_watch',
    description: `Watch an MCP server's events, or updates of one of its resources. Each arrives as a message that wakes you, so end your turn and do not poll. A watch ends after ${MAX_EVENTS} events; end it with mcp_unwatch once it has served.`,
    kind: 'other',
    input: watchInput,
    label: ({ server, event, uri }) => `Watching ${event || uri} on ${server}`,
    access: ({ server, event, uri, arguments: filter }) => {
      const what = event ? `${event} ${JSON.stringify(filter ?? {})}` : uri;
      return [{ kind: 'opaque', subject: `${findServer(servers(), server).name}: watch ${what}` }];
    },
    run: async (input, { run }) => {
      const topic = await topicOf(findServer(servers(), input.server), input, run.signal);
      const added = await watches.add(run.session.id, input.server, topic, run.signal);
      return `Watching ${nameOf(added)} as ${added.id}.`;
    },
  });
  const unwatch = defineTool({
    name: 'mcp_unwatch',
    description: 'End one of your MCP watches, or all of them.',
    kind: 'other',
    input: z.object({ id: z.string().nullish() }),
    label: () => 'Ending a watch',
    run: ({ id }, { run }) => {
      const own = watches.of(run.session.id);
      const ended = own.filter((each) => !id || each.id === id);
      if (ended.length === 0) {
        throw new Fault(`There is no such watch. Yours are: ${own.map((each) => each.id).join(', ') || 'none'}.`);
      }
      for (const each of ended) watches.remove(each.id);
      return `Stopped watching ${ended.map(nameOf).join(', ')}.`;
    },
  });
  return [list, watch, unwatch];
}
