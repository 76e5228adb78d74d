import { Fault } from '#shared/errors.ts';
import type { McpServerSettings } from '#shared/settings.ts';
import { credentialsIn } from '../../config/credentials.ts';
import { expandVariables } from '../../config/variables.ts';
import type { Core } from '../../core.ts';
import type { Definition } from './definitions.ts';

function expandSettings(core: Core, settings: McpServerSettings): McpServerSettings {
  const expand = (text: string): string => expandVariables(core, text);
  const expandAll = (strings: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(strings).map(([name, value]) => [name, expand(value)]));
  if ('url' in settings) return { ...settings, url: expand(settings.url), headers: expandAll(settings.headers) };
  const { command, args, env } = settings;
  return { ...settings, command: expand(command), args: args.map(expand), env: expandAll(env) };
}

/** The result holds keys, which become known secrets, and must never be saved or shown. */
export function usableSettings(core: Core, { source, settings: written }: Definition): McpServerSettings {
  const settings = source === 'editor' ? written : expandSettings(core, written);
  for (const key of credentialsIn(settings)) core.secrets.add(key);
  return settings;
}

/** Makes all of a project's keys known before any server starts, or the first would inherit those of the rest. */
export function hideKeys(core: Core, project: string | undefined, definitions: Definition[]): void {
  for (const { apiKeyEnv } of Object.values(core.config.settings(project).providers)) {
    if (apiKeyEnv) core.secrets.add(core.host.env[apiKeyEnv]);
  }
  for (const definition of definitions) {
    try {
      usableSettings(core, definition);
    } catch (error) {
      // A variable that is not set fails its own server, when that starts.
      if (!(error instanceof Fault)) throw error;
    }
  }
}
