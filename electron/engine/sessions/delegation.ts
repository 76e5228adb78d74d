import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { askUser } from '../tools/ask-user.ts';
import { stopAgent } from '../tools/stop-agent.ts';
import { subagent } from '../tools/subagent.ts';
import { submitPlan } from '../tools/submit-plan.ts';
import type { Tool } from '../tools/tool.ts';
import { waitAgents } from '../tools/wait-agents.ts';
import { agentsOf } from './agent-catalogue.ts';
import { planBackstop } from './plan-backstop.ts';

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
