import type { Config } from '../../config/config.ts';
import type { RootDeps } from '../../sessions/roots.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Feature } from '../feature.ts';
import { askUserTool } from './ask-user.ts';
import { planBackstop } from './plan-backstop.ts';
import { isPlanning, type PlanDeps, refuseWorktreeWhilePlanning } from './plan-mode.ts';
import { PLANNING, PLANNING_AS_LEAD } from './prompts.ts';
import { stopAgentTool } from './stop-agent.ts';
import { subagentTool } from './subagent.ts';
import { submitPlanTool } from './submit-plan.ts';
import { waitAgentsTool } from './wait-agents.ts';

interface Deps extends RootDeps {
  host: PlanDeps['host'];
  config: Config;
  sessions: Sessions;
}

export function delegationFeature(deps: Deps): Feature {
  const { host, store, config, agents } = deps;
  const [subagent, waitAgents] = [subagentTool(deps), waitAgentsTool(deps)];
  const [submitPlan, askUser] = [submitPlanTool(deps), askUserTool(host)];
  const all = [subagent, waitAgents, stopAgentTool(deps), submitPlan, askUser];

  async function agentsPrompt(project: string): Promise<string> {
    const lines = (await agents.list(project)).map(({ name, description }) => `- ${name}: ${description}`);
    const { perTurn } = config.settings(project).subagents;
    return `# Agents you can start (at most ${perTurn} in one reply)\n${lines.join('\n')}`;
  }

  return {
    tools: () => all,
    waitingTools: [waitAgents.name, submitPlan.name, askUser.name],
    prompt: async (session, tools) => {
      const planning = isPlanning(deps, session) && (session.parentId ? PLANNING : PLANNING_AS_LEAD);
      const starting = tools.includes(subagent) && (await agentsPrompt(session.project));
      return [starting, planning].filter(Boolean).join('\n\n') || undefined;
    },
    admit: (seed) => refuseWorktreeWhilePlanning(deps, seed),
    onIdle: (run) => planBackstop(store, run),
  };
}
