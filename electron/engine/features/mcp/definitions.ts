import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import type { McpSource } from '#shared/api/workbench.ts';
import { messageOf } from '#shared/errors.ts';
import { type McpServerSettings, mcpServerSchema } from '#shared/settings.ts';
import { decodeText } from '../../base/text.ts';
import type { Config } from '../../config/config.ts';
import { MAX_SETTINGS_BYTES } from '../../config/settings-file.ts';
import { readSmallFile } from '../../config/text-file.ts';

export interface Definition {
  name: string;
  source: McpSource;
  settings: McpServerSettings;
}

export interface Definitions {
  servers: Definition[];
  problems: string[];
}

const FILE = '.mcp.json';
const table = z.record(z.string(), z.unknown());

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
    const bytes = config.trusted(project) && readSmallFile(join(project, FILE), MAX_SETTINGS_BYTES);
    return bytes ? parseMcpJson(decodeText(bytes).text) : { servers: [], problems: [] };
  } catch (error) {
    return { servers: [], problems: [messageOf(error)] };
  }
}

/** One bad entry never blocks the rest. */
export function parseMcpJson(text: string): Definitions {
  const errors: ParseError[] = [];
  const file = table.safeParse(parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {});
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    return { servers: [], problems: [`${FILE}, line ${line}: not valid JSON (${printParseErrorCode(error.error)}).`] };
  }
  const entries = table.safeParse(file.data?.mcpServers ?? file.data?.servers ?? file.data);
  if (!entries.success) return { servers: [], problems: [`${FILE} must hold an object of servers by name.`] };

  const found: Definitions = { servers: [], problems: [] };
  for (const [name, entry] of Object.entries(entries.data)) {
    const fields = table.safeParse(entry).data;
    if (name === '$schema' || fields?.disabled === true) continue;
    const settings = mcpServerSchema.safeParse(entry);
    if (fields?.type === 'sse') {
      found.problems.push(`${FILE}: "${name}" uses the retired SSE transport. Give its streamable HTTP address.`);
    } else if (settings.success) {
      found.servers.push({ name, source: FILE, settings: settings.data });
    } else {
      found.problems.push(
        `${FILE}: "${name}" needs a "command" or a "url", with only text in its "args", "env" and "headers".`,
      );
    }
  }
  return found;
}
