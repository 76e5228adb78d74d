import { Fault } from '#shared/errors.ts';
import type { Core } from '../core.ts';
import type { Agent } from './agents.ts';
import { EXPLORER_PROMPT, GENERAL_PROMPT, LEAD_PROMPT, PLANNER_PROMPT } from './prompts.ts';

const READ_TOOLS = ['read_file', 'list_files', 'search_code', 'directory_tree'];

export const LEAD: Agent = { name: 'lead', description: 'Works on your request, and delegates.', prompt: LEAD_PROMPT };

const BUILT_IN: Agent[] = [
  {
    name: 'explorer',
    description: 'Answers a question about the code, with path:line findings. Read-only.',
    prompt: EXPLORER_PROMPT,
    tools: READ_TOOLS,
  },
  {
    name: 'planner',
    description: 'Works out how to make a change: a summary, ordered steps that name real files, and risks. Read-only.',
    prompt: PLANNER_PROMPT,
    tools: READ_TOOLS,
  },
  {
    name: 'general',
    description: 'Does a self-contained piece of work with all of your tools, and reports how it was checked.',
    prompt: GENERAL_PROMPT,
  },
];

/** The agents that can be started in a project. Built-in names cannot be taken over, so an explorer is always read-only. */
export async function agentsOf(core: Core, project: string): Promise<Agent[]> {
  const added = await Promise.all(core.features.map((feature) => feature.agents?.(project) ?? []));
  const byName = new Map(added.flat().map((agent) => [agent.name, agent]));
  for (const { name } of [LEAD, ...BUILT_IN]) byName.delete(name);
  return [...BUILT_IN, ...byName.values()];
}

export async function findAgent(core: Core, project: string, name: string): Promise<Agent> {
  const agents = await agentsOf(core, project);
  const agent = agents.find((candidate) => candidate.name === name);
  if (agent) return agent;
  throw new Fault(`There is no agent "${name}". The agents are: ${agents.map((one) => one.name).join(', ')}.`, 'usage');
}

export async function agentOf(core: Core, session: { project: string; agent: string }): Promise<Agent> {
  return session.agent === LEAD.name ? LEAD : findAgent(core, session.project, session.agent);
}
