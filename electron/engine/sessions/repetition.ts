import type { ToolCall } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { ConversationEvent } from '#shared/events.ts';

const LIMIT = 5;

type Step = (ToolCall & { output?: string })[];

/** The latest steps, newest first. A message is news, so it starts the count again. */
function* latestSteps(conversation: readonly ConversationEvent[]): Generator<Step> {
  const outputs = new Map<string, string>();
  for (let at = conversation.length - 1; at >= 0; at--) {
    const event = conversation[at];
    if (event?.type === 'message') return;
    if (event?.type === 'result') outputs.set(event.callId, event.result.output);
    if (event?.type === 'reply') yield event.reply.calls.map((call) => ({ ...call, output: outputs.get(call.id) }));
  }
}

function same(a: Step, b: Step): boolean {
  return (
    a.length === b.length &&
    a.every(({ name, args, output }, at) => name === b[at]?.name && args === b[at].args && output === b[at].output)
  );
}

export function stopIfRepeating(conversation: readonly ConversationEvent[]): void {
  let latest: Step | undefined;
  let times = 0;
  for (const step of latestSteps(conversation)) {
    latest ??= step;
    if (step.length === 0 || !same(step, latest)) return;
    if (++times < LIMIT) continue;
    const names = [...new Set(step.map(({ name }) => name))].join(', ');
    throw new Fault(`Stopped a loop: it repeated the same ${names} call with the same result ${LIMIT} times in a row.`);
  }
}
