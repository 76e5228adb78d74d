import { Fault } from '#shared/errors.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import type { Config } from '../../config/config.ts';
import { hideKeysOf } from '../../config/program-keys.ts';
import type { Agent } from '../../sessions/run.ts';
import type { ServingFeature } from '../feature.ts';
import type { ExternalDeps } from './runner.ts';

function agentFor(deps: ExternalDeps, name: string, settings: ExternalAgentSettings): Agent {
  const where = settings.cwd ? 'on another machine, in its own copy of the project' : 'in this project';
  return {
    name,
    description: `A separate coding agent that works ${where}, with its own model and tools.`,
    prompt: '',
    concurrency: settings.concurrency,
    runner: async (run) => (await import('./runner.ts')).runExternal(deps, run, settings),
  };
}

export function externalFeature(deps: ExternalDeps & { config: Config }): ServingFeature<'external'> {
  deps.secrets.addSource((project) => hideKeysOf(deps, Object.values(deps.config.settings(project).externalAgents)));
  return {
    agents: (project) =>
      Object.entries(deps.config.settings(project).externalAgents).map(([name, settings]) =>
        agentFor(deps, name, settings),
      ),
    admit: ({ project, agent, isolation }) => {
      if (isolation && deps.config.settings(project).externalAgents[agent]?.cwd) {
        throw new Fault(
          `${agent} runs on another machine, so it cannot have a worktree here. Ask it to push a branch.`,
          'usage',
        );
      }
    },

    handlers: { 'external.test': async ({ agent }) => (await import('./runner.ts')).greet(deps, agent) },
  };
}
