import { join } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import type { McpSource } from '#shared/api/workbench.ts';
import { type McpServerSettings, mcpServerSchema } from '#shared/settings.ts';
import { isDirectory } from '../base/paths.ts';
import { MAX_SETTINGS_BYTES } from './settings-file.ts';
import { readSmallFile } from './text-file.ts';

export interface Definition {
  name: string;
  source: McpSource;
  settings: McpServerSettings;
}

export interface Definitions {
  servers: Definition[];
  problems: string[];
}

export const MCP_FILE = '.mcp.json';
const table = z.record(z.string(), z.unknown());

/** A folder of that name is the sandbox's placeholder. */
export function readMcpFile(project: string): Buffer | undefined {
  const path = join(project, MCP_FILE);
  return isDirectory(path) ? undefined : readSmallFile(path, MAX_SETTINGS_BYTES);
}

/** One bad entry never blocks the rest. */
export function parseMcpJson(text: string): Definitions {
  const errors: ParseError[] = [];
  const file = table.safeParse(parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {});
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    return {
      servers: [],
      problems: [`${MCP_FILE}, line ${line}: not valid JSON (${printParseErrorCode(error.error)}).`],
    };
  }
  const entries = table.safeParse(file.data?.mcpServers ?? file.data?.servers ?? file.data);
  if (!entries.success) return { servers: [], problems: [`${MCP_FILE} must hold an object of servers by name.`] };

  const found: Definitions = { servers: [], problems: [] };
  for (const [name, entry] of Object.entries(entries.data)) {
    const fields = table.safeParse(entry).data;
    if (name === '$schema' || fields?.disabled === true) continue;
    const settings = mcpServerSchema.safeParse(entry);
    if (fields?.type === 'sse') {
      found.problems.push(`${MCP_FILE}: "${name}" uses the retired SSE transport. Give its streamable HTTP address.`);
    } else if (settings.success) {
      found.servers.push({ name, source: MCP_FILE, settings: settings.data });
    } else {
      found.problems.push(
        `${MCP_FILE}: "${name}" needs a "command" or a "url", with only text in its "args", "env" and "headers".`,
      );
    }
  }
  return found;
}
