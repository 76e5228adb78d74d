import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { planText } from '#shared/plan-text.ts';
import type { Plan } from '#shared/requests.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import { isPlanning, type PlanDeps, stopPlanning, workingMode } from './plan-mode.ts';

const STILL_PLANNING =
  'The mode is still plan, so end your turn: the work can begin once the user chooses another mode.';

const QUEUED = 'The user has queued the plan as tasks, which run without you. Do none of them, and end your turn.';

export function submitPlanTool(deps: PlanDeps): Tool {
  return defineTool({
    name: 'submit_plan',
    description: 'Show the user a plan, and wait for them to accept it, edit it or send it back.',
    kind: 'other',
    input: z.object({
      summary: z.string().trim().min(1).describe('One line.'),
      steps: z.array(z.string()).min(1).describe('In order, each naming the files that it changes.'),
      risks: z.array(z.string()).nullish(),
    }),
    label: () => 'Proposing a plan',
    run: async ({ summary, steps, risks }, { run, id: callId }) => {
      const plan: Plan = { summary, steps, risks: risks ?? [] };
      if (deps.host.answers !== 'everything') {
        return () => {
          run.record({ type: 'plan', plan, callId });
          if (isPlanning(deps, run.session)) return `The plan is recorded. ${STILL_PLANNING}`;
          return 'The plan is recorded. Nobody can review it now: carry it out if the request was for the work, and stop if it was for a plan.';
        };
      }
      const workIn = isPlanning(deps, run.session) ? workingMode(deps, run.session) : undefined;
      const answer = await run.ask({ kind: 'plan', plan, workIn }, { callId });
      if (answer?.kind !== 'accept') {
        const reason = answer?.kind === 'deny' && answer.reason ? ` They said: ${answer.reason}` : '';
        return { outcome: 'denied', output: `The user did not accept the plan, so do not carry it out.${reason}` };
      }
      return () => {
        run.record({ type: 'plan', plan: answer.plan, callId });
        if (answer.mode) stopPlanning(deps, run.session, answer.mode);
        if (answer.queued) return QUEUED;
        const edited = !isDeepStrictEqual(answer.plan, plan);
        const accepted = edited ? 'The user edited the plan and accepted it.' : 'The user accepted the plan.';
        const version = edited ? ` their version:\n\n${planText(answer.plan)}` : '';
        if (isPlanning(deps, run.session)) return `${accepted} ${STILL_PLANNING}${version && ` Keep to${version}`}`;
        const now = workIn ? ` The mode is now ${run.mode}, so the limits of the mode plan are lifted.` : '';
        return `${accepted}${now} ${version ? `Carry out${version}` : 'Carry it out.'}`;
      };
    },
  });
}
