import { z } from 'zod';
import type { Host } from '../../base/host.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';

export function askUserTool(host: Pick<Host, 'answers'>): Tool {
  return defineTool({
    name: 'ask_user',
    description:
      'Ask the user one question, and wait for the answer. Use it only for a decision that you cannot settle from the code or the request.',
    kind: 'other',
    input: z.object({
      question: z.string().trim().min(1),
      options: z.array(z.string()).nullish().describe('Likely answers, best first. The user can also write their own.'),
    }),
    aliases: { options: ['choices'], ignored: ['header'] },
    label: () => 'Asking you',
    run: async ({ question, options }, { run, id: callId }) => {
      if (host.answers !== 'everything') {
        return 'Nobody is here to answer. Go on with your best judgement, and say what you assumed.';
      }
      const answer = await run.ask({ kind: 'question', question, options: options ?? [] }, { callId });
      if (answer?.kind === 'reply') return `The user answered: ${answer.text}`;
      const reason = answer?.kind === 'deny' && answer.reason ? ` They said: ${answer.reason}` : '';
      return { outcome: 'denied', output: `The user chose not to answer.${reason}` };
    },
  });
}
