import { z } from 'zod';
import { defineTool, type Tool } from '../../calls/tool.ts';
import { catalog, listAll } from './catalog.ts';
import { resultOf } from './content.ts';
import type { Server } from './server.ts';
import { findServer } from './servers.ts';
import { parseAnswer, readSchema, resourceSchema } from './wire.ts';

const LISTS = [
  { method: 'resources/list', field: 'resources', item: resourceSchema },
  { method: 'resources/templates/list', field: 'resourceTemplates', item: resourceSchema },
];

export function resourceTools(servers: () => Server[]): Tool[] {
  const list = defineTool({
    name: 'mcp_list_resources',
    description: 'List the resources and resource URI templates of one MCP server, or of all.',
    kind: 'search',
    input: z.object({ server: z.string().nullish() }),
    label: ({ server }) => `Listing the resources of ${server ?? 'the MCP servers'}`,
    run: ({ server: name }, { run }) =>
      catalog(
        name ? [findServer(servers(), name)] : servers().filter(({ capabilities }) => capabilities.resources),
        async (server) =>
          (await Promise.all(LISTS.map((each) => listAll(server, each, run.signal))))
            .flat()
            .map(
              (item) => `- ${[item.uri ?? item.uriTemplate, item.name, item.description].filter(Boolean).join(' · ')}`,
            ),
      ),
  });
  const read = defineTool({
    name: 'mcp_read_resource',
    description: 'Read a resource of an MCP server.',
    kind: 'read',
    input: z.object({ server: z.string(), uri: z.string() }),
    label: ({ server, uri }) => `Reading ${uri} from ${server}`,
    access: ({ server, uri }) => [{ kind: 'opaque', subject: `${findServer(servers(), server).name}: read ${uri}` }],
    run: async ({ server, uri }, { run }) => {
      const answer = await findServer(servers(), server).request('resources/read', { uri }, { signal: run.signal });
      const { contents } = parseAnswer(readSchema, answer);
      return resultOf({ content: contents.map((resource) => ({ type: 'resource', resource })) });
    },
  });
  return [list, read];
}
