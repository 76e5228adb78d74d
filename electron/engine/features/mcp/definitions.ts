import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '#shared/errors.ts';
import { decodeText } from '../../base/text.ts';
import type { Config } from '../../config/config.ts';
import { type Definition, type Definitions, parseMcpJson, readMcpFile } from '../../config/mcp-json.ts';

/** The project's servers. Of two with one name, the project's settings win over `.mcp.json`, and that over the home. */
export function readDefinitions(config: Config, project: string | undefined): Definitions {
  const home = config.settings().mcpServers;
  const configured = Object.entries(config.settings(project).mcpServers).map(
    ([name, settings]): Definition => ({
      name,
      settings,
      source: isDeepStrictEqual(home[name], settings) ? 'home' : 'project',
    }),
  );
  const file = project === undefined ? { servers: [], problems: [] } : readFile(config, project);
  const ranked = [
    ...configured.filter(({ source }) => source === 'home'),
    ...file.servers,
    ...configured.filter(({ source }) => source === 'project'),
  ];
  return { servers: [...new Map(ranked.map((server) => [server.name, server])).values()], problems: file.problems };
}

function readFile(config: Config, project: string): Definitions {
  try {
    const bytes = config.trusted(project) && readMcpFile(project);
    if (!bytes) return { servers: [], problems: [] };
    const { servers, problems } = parseMcpJson(decodeText(bytes).text, project);
    const disabled = config.view(project).claudeFiles.flatMap(({ disabledServers }) => disabledServers);
    return { servers: servers.filter(({ name }) => !disabled.includes(name)), problems };
  } catch (error) {
    return { servers: [], problems: [messageOf(error)] };
  }
}
