// The settings of an MCP server or an external agent, made ready for use.
import { Fault } from '#shared/errors.ts';
import type { McpServerSettings } from '#shared/settings.ts';
import { credentialsIn } from './credentials.ts';
import { expandVariables, type VariableDeps } from './variables.ts';

function expandSettings<Settings extends McpServerSettings>(deps: VariableDeps, settings: Settings): Settings {
  const expand = (text: string): string => expandVariables(deps, text);
  const expandAll = (strings: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(strings).map(([name, value]) => [name, expand(value)]));
  const written: McpServerSettings = settings;
  if ('url' in written) return { ...settings, url: expand(written.url), headers: expandAll(written.headers) };
  const { command, args, env } = written;
  return { ...settings, command: expand(command), args: args.map(expand), env: expandAll(env) };
}

/** The result holds keys, which become known secrets, and must never be saved or shown. `literal` fills in no variable. */
export function usableSettings<Settings extends McpServerSettings>(
  deps: VariableDeps,
  written: Settings,
  literal = false,
): Settings {
  const settings = literal ? written : expandSettings(deps, written);
  for (const key of credentialsIn(settings)) deps.secrets.add(key);
  return settings;
}

/** Makes their keys known before any of them starts, or another program would inherit those. */
export function hideKeysOf(deps: VariableDeps, all: McpServerSettings[]): void {
  for (const settings of all) {
    try {
      usableSettings(deps, settings);
    } catch (error) {
      // A variable that is not set fails its own server or agent, when that starts.
      if (!(error instanceof Fault)) throw error;
    }
  }
}
