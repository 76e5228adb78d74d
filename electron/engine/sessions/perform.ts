import { Fault, messageOf } from '#shared/errors.ts';
import type { Core } from '../core.ts';
import { agentOf } from './agent-catalogue.ts';
import { agentLoop } from './agent-loop.ts';
import type { LiveRun } from './live-run.ts';
import type { Ending, Run } from './run.ts';

/** Takes a run from the queue to its ending, and hands that to `end` with no await between the last look at the inbox and it. */
export async function perform(core: Core, run: LiveRun, end: (ending: Ending) => void): Promise<void> {
  let ending: Ending;
  try {
    run.agent = await agentOf(core, run.session);
    await run.takeSlot();
    for (const feature of core.features) feature.hideKeys?.(run.session.project);
    for (const feature of core.features) if (feature.beforeRun) await feature.beforeRun(run);
    do {
      ending = await (run.agent.runner ? run.agent.runner(run) : agentLoop(core, run));
      ending = await review(core, run, ending);
    } while (ending.kind === 'done' && run.hasMail() && !run.signal.aborted);
  } catch (error) {
    if (!(error instanceof Fault || run.signal.aborted))
      core.host.log('error', `${error instanceof Error ? error.stack : error}`);
    ending = { kind: 'failed', text: '', cause: core.secrets.redact(messageOf(error)) };
  }
  end(ending);
}

/** Lets features have their say on an answer. One that posts a message keeps the run going, and the rest wait for the next answer. */
async function review(core: Core, run: Run, answered: Ending): Promise<Ending> {
  let ending = answered;
  for (const feature of core.features) {
    if (!feature.onIdle) continue;
    run.signal.throwIfAborted();
    if (ending.kind !== 'done' || run.hasMail()) break;
    ending = (await feature.onIdle(run, ending)) ?? ending;
  }
  return ending;
}
