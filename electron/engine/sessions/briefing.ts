import type { Session } from '#shared/session.ts';
import type { Core } from '../core.ts';
import { mayUse } from './agents.ts';
import type { Prompt } from './model/models.ts';
import type { Run } from './run.ts';

/** The date is the session's first, because a prompt that changed at midnight would miss the provider's cache. */
function surroundings({ cwd, createdAt }: Session): string {
  const day = new Date(createdAt).toISOString().slice(0, 10);
  return `# Environment\nWorking folder: ${cwd}\nPlatform: ${process.platform}\nThis session began on ${day}.`;
}

/** The system prompt and tools of a run. Only these tools can be run, whatever the model calls. */
export async function brief(core: Core, { session, agent }: Run): Promise<Prompt> {
  const offered = await Promise.all(core.features.map((feature) => feature.tools?.(session) ?? []));
  const tools = offered.flat().filter((tool) => mayUse(agent, tool.name));
  const sections = await Promise.all(core.features.map((feature) => feature.prompt?.(session, tools)));
  const system = [agent.prompt, ...sections, surroundings(session)].filter(Boolean).join('\n\n');
  return { system: core.secrets.redact(system), tools };
}
