import type { Config } from '../config/config.ts';
import type { Agent } from './agents.ts';
import type { Lane } from './pool.ts';

/** All projects share one lane, except that a project which sets a width of its own gets a lane of its own. */
export function projectLane(config: Config, project?: string): Lane {
  const { concurrency: width } = config.settings(project).subagents;
  return { key: width === config.settings().subagents.concurrency ? 'shared' : `project:${project}`, width };
}

/** The agent's own limit comes first, so that a child held back by it blocks no place in the pool. */
export function lanesFor(config: Config, project: string, agent: Agent): Lane[] {
  const own = agent.concurrency ? [{ key: `agent:${agent.name}`, width: agent.concurrency }] : [];
  return [...own, projectLane(config, project)];
}
