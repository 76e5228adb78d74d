import type { Grant } from '#shared/api/settings.ts';
import { rethrowBug } from '#shared/errors.ts';
import { decodeText } from '../base/text.ts';
import { MCP_FILE, parseMcpJson, readMcpFile } from './mcp-json.ts';
import { targetOf } from './trust.ts';

/** What `.mcp.json` would start, read by the parser that starts it so that the two cannot disagree. */
export function readMcpGrants(folder: string): Grant[] {
  const unread: Grant = { path: [], place: MCP_FILE, what: 'Use any MCP server named in', subject: MCP_FILE };
  try {
    const bytes = readMcpFile(folder);
    if (!bytes) return [];
    const { servers, problems } = parseMcpJson(decodeText(bytes).text, folder);
    const grants = servers.map(({ name, settings }) => ({
      path: [],
      place: MCP_FILE,
      what: `Use the MCP server ${name}`,
      subject: targetOf(settings),
    }));
    return problems.length > 0 ? [...grants, unread] : grants;
  } catch (error) {
    rethrowBug(error);
    return [unread];
  }
}
