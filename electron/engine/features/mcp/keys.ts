import type { Definition } from '../../config/mcp-json.ts';
import { hideKeysOf } from '../../config/program-keys.ts';
import type { Core } from '../../core.ts';

/** Makes all of a project's keys known before any server starts, or the first would inherit those of the rest. */
export function hideKeys(core: Core, project: string | undefined, definitions: Definition[]): void {
  for (const { apiKeyEnv } of Object.values(core.config.settings(project).providers)) {
    if (apiKeyEnv) core.secrets.add(core.host.env[apiKeyEnv]);
  }
  hideKeysOf(
    core,
    definitions.map(({ settings }) => settings),
  );
}
