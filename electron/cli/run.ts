import { Fault } from '#shared/errors.ts';
import type { Push } from '#shared/push.ts';
import { createEngine, type Engine } from '../engine/engine.ts';
import { lastAnswer } from '../engine/sessions/answer.ts';
import { type Outcome, treeOutcome } from '../engine/sessions/outcome.ts';
import { parseRunArgs, type RunArgs } from './args.ts';
import { headlessHost, interruption } from './headless-host.ts';
import { printable, progressOf, spendingOf } from './run-progress.ts';
import { startJob } from './run-start.ts';

/** `coppice run`. Returns the exit code, or throws the `Fault` that decides it. */
export async function run(argv: string[]): Promise<number> {
  const args = await parseRunArgs(argv);
  const interrupted = interruption();
  const engine = await createEngine(
    headlessHost({ answers: 'nothing', auto: args.auto || args.demo, trust: args.trust }),
  );
  const broken = new AbortController();
  // Ending in good order leaves the tree ready to be resumed, and no foreground command behind.
  process.on('uncaughtException', (error) => broken.abort(error));
  engine.subscribe((push) =>
    push.type === 'alert' ? broken.abort(new Fault(push.text, 'storage')) : relay(engine, args, push),
  );
  try {
    const treeId = await startJob(engine, args, tell);
    try {
      return conclude(
        engine,
        args,
        await treeOutcome(engine.core, treeId, AbortSignal.any([interrupted, broken.signal])),
      );
    } catch (error) {
      if (!interrupted.aborted) throw error;
      await engine.core.sessions.stop(treeId, { subtree: true, cause: 'Interrupted.', as: 'interrupted' });
      tell('Interrupted. Go on with: coppice run --continue');
      return 130;
    } finally {
      tell(`Session ${treeId}: ${spendingOf(engine.core.store.subtree(treeId))}`);
    }
  } finally {
    await engine.close();
  }
}

function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

function relay({ core }: Engine, { json }: RunArgs, push: Push): void {
  if (push.type !== 'commit') return;
  for (const event of push.events) {
    if (json) process.stdout.write(`${JSON.stringify(event)}\n`);
    const line = progressOf(event);
    if (line) tell(`[${event.sessionId === event.treeId ? 'lead' : core.store.find(event.sessionId)?.title}] ${line}`);
  }
}

function conclude({ core }: Engine, { json }: RunArgs, outcome: Outcome): number {
  if (outcome.kind === 'paused') {
    const { cause, until } = outcome.pause;
    const when = until ? `after ${new Date(until).toLocaleString()}` : 'afterwards';
    throw new Fault(`${printable(cause)} To go on ${when}: coppice run --continue`);
  }
  const { root, commands } = outcome;
  if (commands.length > 0) tell(`Still running in the background: ${commands.join('; ')}`);
  const answer = lastAnswer(core.store, root.id);
  if (answer && !json) process.stdout.write(`${process.stdout.isTTY ? printable(answer) : answer}\n`);
  if (root.status.kind === 'failed' || root.status.kind === 'stopped') throw new Fault(printable(root.status.cause));
  if (root.status.kind === 'interrupted')
    throw new Fault('The session was interrupted. Go on with: coppice run --continue');
  if (root.goal?.state === 'open') throw new Fault('The goal was not judged, since subagents still run commands.');
  return 0;
}
