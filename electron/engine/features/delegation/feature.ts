import type { Host } from '../../base/host.ts';
import type { Config } from '../../config/config.ts';
import type { RootDeps } from '../../sessions/roots.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Feature } from '../feature.ts';
import { askUserTool } from './ask-user.ts';
import { planBackstop } from './plan-backstop.ts';
import { stopAgentTool } from './stop-agent.ts';
import { subagentTool } from './subagent.ts';
import { submitPlanTool } from './submit-plan.ts';
import { waitAgentsTool } from './wait-agents.ts';

interface Deps extends RootDeps {
  host: Pick<Host, 'answers'>;
  config: Config;
  sessions: Sessions;
}

export function delegationFeature(deps: Deps): Feature {
  const { host, store, config, agents } = deps;
  const [subagent, waitAgents] = [subagentTool(deps), waitAgentsTool(deps)];
  const [submitPlan, askUser] = [submitPlanTool(host), askUserTool(host)];
  const all = [subagent, waitAgents, stopAgentTool(deps), submitPlan, askUser];
  return {
    tools: () => all,
    waitingTools: [waitAgents.name, submitPlan.name, askUser.name],
    prompt: async ({ project }, tools) => {
      if (!tools.includes(subagent)) return undefined;
      const lines = (await agents.list(project)).map(({ name, description }) => `- ${name}: ${description}`);
      const { perTurn } = config.settings(project).subagents;
      return `# Agents you can start (at most ${perTurn} in one reply)\n${lines.join('\n')}`;
    },
    onIdle: (run) => planBackstop(store, run),
  };
}
