import type { Core } from '../core.ts';
import { settledAnswer } from './answer.ts';
import { brief } from './briefing.ts';
import { refuseCalls, runCalls } from './call-scheduler.ts';
import { LastTurn } from './last-turn.ts';
import { stopIfRepeating } from './repetition.ts';
import type { Ending, Run } from './run.ts';

/** Our own runner. It keeps no state of its own that matters, so it can take up any stored conversation. */
export async function agentLoop(core: Core, run: Run): Promise<Ending> {
  const prompt = await brief(core, run);
  const lastTurn = new LastTurn(core, run);
  for (;;) {
    const answer = settledAnswer(core, run);
    if (answer !== undefined) return { kind: 'done', text: answer };

    await run.proceed();
    const answerOnly = lastTurn.takeMessages();
    const reply = await core.models.reply(run, { ...prompt, answerOnly });

    if (answerOnly && reply.calls.length > 0) {
      refuseCalls(run, reply, 'Not run: this was the last turn, which is for reporting only.');
      return { kind: 'done', text: reply.text };
    }
    await runCalls(core, run, reply, prompt.tools);
    lastTurn.count(reply);
    stopIfRepeating(run.conversation);
  }
}
