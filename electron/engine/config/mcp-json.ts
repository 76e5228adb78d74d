import { join } from 'node:path';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import type { McpSource } from '#shared/api/workbench.ts';
import { pathText } from '#shared/json.ts';
import { type McpServerSettings, mcpServerSchema } from '#shared/settings.ts';
import { isDirectory } from '../base/paths.ts';
import { mistakesIn } from './parse-settings.ts';
import { readSmallFile } from './text-file.ts';
import { MAX_SETTINGS_BYTES } from './watched-file.ts';

export interface Definition {
  name: string;
  source: McpSource;
  settings: McpServerSettings;
}

export interface Definitions {
  servers: Definition[];
  problems: string[];
}

/** `ignored` are keys of its entries that Coppice does not support. */
type McpFile = Definitions & { ignored: string[] };

export const MCP_FILE = '.mcp.json';
const PROJECT_VARIABLE = /\$\{(?:CLAUDE_PROJECT_DIR(?::-[^}]*)?|workspaceFolder)\}/g;
const HARMLESS = /^(type|enabled|disabled|name|description|[_$/].*)$/;
const table = z.record(z.string(), z.unknown());

/** A folder of that name is the sandbox's placeholder. */
export function readMcpFile(project: string): Buffer | undefined {
  const path = join(project, MCP_FILE);
  return isDirectory(path) ? undefined : readSmallFile(path, MAX_SETTINGS_BYTES);
}

/** One bad entry never blocks the rest. */
export function parseMcpJson(text: string, project: string): McpFile {
  const errors: ParseError[] = [];
  const file = table.safeParse(parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {});
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    return {
      servers: [],
      ignored: [],
      problems: [`${MCP_FILE}, line ${line}: not valid JSON (${printParseErrorCode(error.error)}).`],
    };
  }
  const entries = table.safeParse(file.data?.mcpServers ?? file.data?.servers ?? file.data);
  if (!entries.success)
    return { servers: [], ignored: [], problems: [`${MCP_FILE} must hold an object of servers by name.`] };

  const found: McpFile = { servers: [], problems: [], ignored: [] };
  for (const [name, entry] of Object.entries(entries.data)) {
    const fields = table.safeParse(entry).data ?? {};
    if (name === '$schema' || fields.disabled === true || fields.enabled === false) continue;
    const settings = settingsOf(fields, project);
    if (typeof settings === 'string') {
      found.problems.push(`${MCP_FILE}: "${name}" ${settings}`);
      continue;
    }
    found.servers.push({ name, source: MCP_FILE, settings });
    found.ignored.push(
      ...Object.keys(fields)
        .filter((key) => !(key in settings || HARMLESS.test(key)))
        .map((key) => `${name}.${key}`),
    );
  }
  return found;
}

/** Text is the reason that the entry is refused. */
function settingsOf(fields: Record<string, unknown>, project: string): McpServerSettings | string {
  const { type, command, url, timeout } = fields;
  if (type === 'sse') return 'uses the retired SSE transport. Give its streamable HTTP address.';
  if (type === 'ws') return 'uses WebSocket, which is not supported. Give its streamable HTTP address.';
  if (command === undefined && url === undefined) return 'needs a "command" or a "url".';
  const entry: unknown = JSON.parse(
    // Claude Code counts milliseconds, and ignores less than a second of them.
    JSON.stringify({
      ...fields,
      timeout: typeof timeout === 'number' && timeout >= 1000 ? Math.min(timeout / 1000, 86_400) : timeout,
    }),
    (_key, value) => (typeof value === 'string' ? value.replace(PROJECT_VARIABLE, () => project) : value),
  );
  const [program, address] = mcpServerSchema.options;
  const { data, error } = (command === undefined ? address : program).safeParse(entry);
  const mistakes = mistakesIn(error?.issues ?? [], { mcpServers: entry }, ['mcpServers']);
  return data ?? `is skipped: ${mistakes.map(({ path, text }) => `${pathText(path.slice(1))} ${text}`).join(' ')}`;
}
