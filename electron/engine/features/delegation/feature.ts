import type { Tool } from '../../calls/tool.ts';
import type { Core } from '../../core.ts';
import { agentsOf } from '../../sessions/agent-catalogue.ts';
import type { Feature } from '../feature.ts';
import { askUser } from './ask-user.ts';
import { planBackstop } from './plan-backstop.ts';
import { stopAgent } from './stop-agent.ts';
import { subagent } from './subagent.ts';
import { submitPlan } from './submit-plan.ts';
import { waitAgents } from './wait-agents.ts';

const TOOLS: Tool[] = [subagent, waitAgents, stopAgent, submitPlan, askUser];

export function delegationFeature(core: Core): Feature {
  return {
    tools: () => TOOLS,
    prompt: async ({ project }, tools) => {
      if (!tools.includes(subagent)) return undefined;
      const agents = (await agentsOf(core, project)).map(({ name, description }) => `- ${name}: ${description}`);
      const { perTurn } = core.config.settings(project).subagents;
      return `# Agents you can start (at most ${perTurn} in one reply)\n${agents.join('\n')}`;
    },
    onIdle: (run) => planBackstop(core, run),
  };
}
