import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { planText } from '#shared/plan-text.ts';
import type { Plan } from '#shared/requests.ts';
import type { Host } from '../../base/host.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';

export function submitPlanTool(host: Pick<Host, 'answers'>): Tool {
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
      const adopt = (adopted: Plan, output: string) => (): string => {
        run.record({ type: 'plan', plan: adopted, callId });
        return output;
      };
      if (host.answers !== 'everything') {
        return adopt(
          plan,
          'The plan is recorded. Nobody can review it now: carry it out if the request was for the work, and stop if it was for a plan.',
        );
      }
      const answer = await run.ask({ kind: 'plan', plan }, { callId });
      if (answer?.kind !== 'accept') {
        const reason = answer?.kind === 'deny' && answer.reason ? ` They said: ${answer.reason}` : '';
        return { outcome: 'denied', output: `The user did not accept the plan, so do not carry it out.${reason}` };
      }
      if (isDeepStrictEqual(answer.plan, plan)) return adopt(plan, 'The user accepted the plan. Carry it out.');
      return adopt(
        answer.plan,
        `The user edited the plan and accepted it. Carry out their version:\n\n${planText(answer.plan)}`,
      );
    },
  });
}
