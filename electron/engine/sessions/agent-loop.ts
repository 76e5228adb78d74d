import type { Reply, ToolCall } from '#shared/calls.ts';
import type { Session } from '#shared/session.ts';
import { THINKING } from '#shared/status.ts';
import { quoteOutput } from '../base/engine-voice.ts';
import type { Hooks } from '../base/hooks.ts';
import type { Secrets } from '../base/secrets.ts';
import { SYSTEM } from '../base/system.ts';
import { findTool } from '../calls/arguments.ts';
import type { Pipeline } from '../calls/pipeline.ts';
import type { Tool } from '../calls/tool.ts';
import { mayUse } from './agents.ts';
import { settledAnswer } from './answer.ts';
import type { SessionHooks } from './hooks.ts';
import { LastTurn } from './last-turn.ts';
import type { Models } from './model/models.ts';
import type { Prompt } from './model/reply.ts';
import { replyOffering } from './refused-tools.ts';
import { stopIfRepeating } from './repetition.ts';
import type { Ending, Run } from './run.ts';

interface Deps {
  secrets: Secrets;
  hooks: Hooks<SessionHooks>;
  models: Models;
  pipeline: Pipeline;
}

/** Our own runner. It keeps no state of its own that matters, so it can take up any stored conversation. */
export async function agentLoop(deps: Deps, run: Run): Promise<Ending> {
  const prompt = await promptOf(deps, run);
  const listed = new Set(prompt.tools.filter(({ offered }) => offered !== 'unlisted'));
  const lastTurn = new LastTurn(run);
  for (;;) {
    const answer = settledAnswer(run, prompt.tools);
    if (answer !== undefined) return { kind: 'done', text: answer };

    await run.proceed();
    const answerOnly = lastTurn.takeMessages();
    const reply = await replyOffering(deps.models, run, { ...prompt, answerOnly }, listed);

    if (answerOnly && reply.calls.length > 0) {
      refuseCalls(run, reply.calls, 'Not run: this was the last turn, which is for reporting only.');
      return { kind: 'done', text: reply.text };
    }
    await runCalls(deps, run, reply, prompt.tools);
    lastTurn.count(reply);
    stopIfRepeating(run.conversation);
  }
}

/** The system prompt and tools of a run. Only these tools can be run, whatever the model calls. */
async function promptOf({ hooks, secrets }: Deps, { session, agent }: Run): Promise<Prompt> {
  const offered = await hooks.before((feature) => feature.tools?.(session));
  const tools = offered.flat().filter((tool) => tool.offered === 'always' || mayUse(agent, tool.name));
  const sections = await hooks.before((feature) => feature.prompt?.(session, tools));
  const system = [agent.prompt, ...sections].filter(Boolean).join('\n\n');
  const own = await hooks.before((feature) => feature.ownPrompt?.(session, tools));
  return {
    system: quoteOutput(secrets.redact(system)),
    ownSystem: quoteOutput(secrets.redact([surroundings(session), ...own].filter(Boolean).join('\n'))),
    tools,
  };
}

/** The date is the session's first, because a prompt that changed at midnight would miss the provider's cache. */
function surroundings({ cwd, createdAt }: Session): string {
  const day = new Date(createdAt).toISOString().slice(0, 10);
  return `# Environment\nWorking folder: ${cwd}\nPlatform: ${SYSTEM.name}\nThis session began on ${day}.`;
}

async function runCalls({ pipeline }: Deps, run: Run, reply: Reply, tools: readonly Tool[]): Promise<void> {
  let open = reply.calls.length;
  // Going back to the model shares the last result's commit, which saves one of a step's four.
  const withResult = (): void => {
    if (--open === 0) run.show(THINKING);
  };
  for (const batch of schedule(reply.calls, tools)) {
    await run.proceed();
    // Every call is waited for, so that none writes its result after the run has ended.
    const ends = await Promise.allSettled(
      batch.map((made) => pipeline.run(run, { made, replyId: reply.id, tools, withResult })),
    );
    for (const end of ends) if (end.status === 'rejected') throw end.reason;
  }
}

/** Batches that run in turn, each with its calls at once: all delegations first, then the rest in the model's order. */
function schedule(calls: ToolCall[], tools: readonly Tool[]): ToolCall[][] {
  const delegations: ToolCall[] = [];
  const batches = [delegations];
  let reads: ToolCall[] | undefined;
  for (const call of calls) {
    const kind = findTool(tools, call.name)?.kind;
    if (kind === 'delegate') {
      delegations.push(call);
    } else if (kind !== 'read' && kind !== 'search') {
      batches.push([call]);
      reads = undefined;
    } else if (reads) {
      reads.push(call);
    } else {
      reads = [call];
      batches.push(reads);
    }
  }
  return batches.filter((batch) => batch.length > 0);
}

function refuseCalls(run: Run, calls: ToolCall[], output: string): void {
  run.record(
    ...calls.map(({ id }) => ({ type: 'result', callId: id, result: { outcome: 'denied', output } }) as const),
  );
}
