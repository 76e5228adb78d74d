import type { Reply, ToolCall } from '#shared/calls.ts';
import { runCall } from '../calls/pipeline.ts';
import type { Tool } from '../calls/tool.ts';
import type { Core } from '../core.ts';
import { THINKING } from './live-run.ts';
import type { Run } from './run.ts';

/** Batches that run in turn, each with its calls at once: all delegations first, then the rest in the model's order. */
function schedule(calls: ToolCall[], tools: readonly Tool[]): ToolCall[][] {
  const delegations: ToolCall[] = [];
  const batches = [delegations];
  let reads: ToolCall[] | undefined;
  for (const call of calls) {
    const kind = tools.find(({ name }) => name === call.name)?.kind;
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

export async function runCalls(core: Core, run: Run, reply: Reply, tools: readonly Tool[]): Promise<void> {
  let open = reply.calls.length;
  // Going back to the model shares the last result's commit, which saves one of a step's four.
  const withResult = (): void => {
    if (--open === 0) run.show(THINKING);
  };
  for (const batch of schedule(reply.calls, tools)) {
    await run.proceed();
    // Every call is waited for, so that none writes its result after the run has ended.
    const ends = await Promise.allSettled(batch.map((call) => runCall(core, run, reply.id, call, tools, withResult)));
    for (const end of ends) if (end.status === 'rejected') throw end.reason;
  }
}

export function refuseCalls(run: Run, reply: Reply, output: string): void {
  run.record(
    ...reply.calls.map(({ id }) => ({ type: 'result', callId: id, result: { outcome: 'denied', output } }) as const),
  );
}
