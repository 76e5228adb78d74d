import { isDeepStrictEqual } from 'node:util';
import type { ToolCall } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { ConversationEvent } from '#shared/events.ts';
import { parseJson } from '../providers/wire/loose.ts';

const LIMIT = 5;

type Made = ToolCall & { output?: string };
type Step = Made[];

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

/** A long output names the file that it is saved in, and that is named for its call. */
function sameCall(a: Made, b: Made | undefined): boolean {
  if (a.name !== b?.name || a.output?.replaceAll(a.id, '') !== b.output?.replaceAll(b.id, '')) return false;
  return a.args === b.args || isDeepStrictEqual(parseJson(a.args) ?? a.args, parseJson(b.args) ?? b.args);
}

function same(a: Step, b: Step): boolean {
  return a === b || (a.length === b.length && a.every((call, at) => sameCall(call, b[at])));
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
