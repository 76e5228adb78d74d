import type { Settled } from '#shared/api/sessions.ts';
import { Fault } from '#shared/errors.ts';
import { plural } from '#shared/plural.ts';
import type { Push } from '#shared/push.ts';
import { tasksAmong } from '#shared/tasks.ts';
import { Secrets } from '../engine/base/secrets.ts';
import { createEngine, type Engine } from '../engine/engine.ts';
import { headlessHost, interruption, untilSettled } from '../headless.ts';
import { parseRunArgs, type RunArgs } from './args.ts';
import { withReplay } from './reply-replay.ts';
import { printable, progressOf } from './run-progress.ts';
import { startJob } from './run-start.ts';
import { summaryLines } from './run-summary.ts';

/** `coppice run`. Returns the exit code, or throws the `Fault` that decides it. */
export async function run(argv: string[]): Promise<number> {
  const args = await parseRunArgs(argv);
  const interrupted = interruption();
  const secrets = new Secrets();
  const engine = await createEngine(
    headlessHost({ answers: 'nothing', mode: args.demo ? 'auto' : args.mode, trust: args.trust, secrets }),
  );
  const broken = new AbortController();
  // Ending in good order leaves the tree ready to be resumed, and no foreground command behind.
  process.on('uncaughtException', (error) => broken.abort(error));
  engine.subscribe((push) => push.type === 'alert' && broken.abort(new Fault(push.text, 'storage')));
  engine.subscribe((push) => relay(args, push));
  try {
    const treeId = await startJob({ call: engine.call, secrets, tell }, args);
    try {
      const settled = await untilSettled(engine, treeId, AbortSignal.any([interrupted, broken.signal]));
      return await conclude(engine, args, settled);
    } catch (error) {
      if (!interrupted.aborted) throw error;
      await engine.call('sessions.interrupt', { sessionId: treeId });
      tell('Interrupted. Go on with: coppice run --continue');
      return 130;
    } finally {
      for (const line of await summaryLines(engine.call, treeId)) tell(line);
    }
  } finally {
    await engine.close();
  }
}

function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

function relay({ json }: RunArgs, push: Push): void {
  if (push.type !== 'commit') return;
  for (const event of push.events) {
    if (json) process.stdout.write(`${JSON.stringify(withReplay(event))}\n`);
    const line = progressOf(event);
    if (!line) continue;
    const title = push.sessions.find(({ id }) => id === event.sessionId)?.title;
    tell(`[${event.sessionId === event.treeId ? 'lead' : title}] ${line}`);
  }
}

async function conclude({ call }: Engine, { json }: RunArgs, settled: Settled): Promise<number> {
  if (settled.kind === 'paused') {
    const { cause, until } = settled.pause;
    const when = until ? `after ${new Date(until).toLocaleString()}` : 'afterwards';
    throw new Fault(`${printable(cause)} To go on ${when}: coppice run --continue`);
  }
  const { root, commands } = settled;
  if (commands.length > 0) tell(`Still running in the background: ${commands.join('; ')}`);
  const answer = await call('transcript.answer', { sessionId: root.id });
  if (answer && !json) process.stdout.write(`${process.stdout.isTTY ? printable(answer) : answer}\n`);
  if (root.status.kind === 'failed' || root.status.kind === 'stopped') throw new Fault(printable(root.status.cause));
  if (root.status.kind === 'interrupted')
    throw new Fault('The session was interrupted. Go on with: coppice run --continue');
  if (root.goal?.state === 'open')
    throw new Fault('The goal was not judged, since subagents are still running commands.');
  const stuck = tasksAmong(await call('sessions.tree', { sessionId: root.id })).filter(
    ({ task }) => task.state === 'stuck',
  );
  if (stuck.length > 0) throw new Fault(`${plural(stuck.length, 'task is', 'tasks are')} stuck.`);
  return 0;
}
