import { Fault } from '#shared/errors.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import { credentialsIn } from '../config/credentials.ts';
import { expandVariables } from '../config/variables.ts';
import type { Core } from '../core.ts';

/** The result holds keys, which become known secrets, and must never be saved or shown. */
export function usableSettings(core: Core, written: ExternalAgentSettings): ExternalAgentSettings {
  const expand = (text: string): string => expandVariables(core, text);
  const env = Object.fromEntries(Object.entries(written.env).map(([name, value]) => [name, expand(value)]));
  const settings = { ...written, command: expand(written.command), args: written.args.map(expand), env };
  for (const key of credentialsIn(settings)) core.secrets.add(key);
  return settings;
}

/** Makes all agents' keys known before any program starts, or it would inherit those of agents that have not run yet. */
export function hideKeys(core: Core, project: string | undefined): void {
  for (const settings of Object.values(core.config.settings(project).externalAgents)) {
    try {
      usableSettings(core, settings);
    } catch (error) {
      // A variable that is not set fails its own agent, when that starts.
      if (!(error instanceof Fault)) throw error;
    }
  }
}
