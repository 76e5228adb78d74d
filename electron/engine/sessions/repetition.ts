import { isDeepStrictEqual } from 'node:util';
import type { ToolCall } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { ConversationEvent } from '#shared/events.ts';
import { parseJson } from '../providers/wire/loose.ts';

const LIMIT = 5;
/** The most steps that one turn of a loop is taken to have. */
const LONGEST_CYCLE = 12;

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

function same(a: Step = [], b: Step = []): boolean {
  return a.length > 0 && a.length === b.length && a.every((call, at) => sameCall(call, b[at]));
}

export function stopIfRepeating(conversation: readonly ConversationEvent[]): void {
  const earlier = latestSteps(conversation);
  const steps: Step[] = [];
  /** Reads back only as far as it must, which is little unless the latest step has been seen before. */
  const stepAt = (at: number): Step | undefined => {
    while (steps.length <= at) steps.push(earlier.next().value ?? []);
    return steps[at];
  };
  for (let length = 1; length <= LONGEST_CYCLE; length++) {
    let at = 0;
    while (at < length * (LIMIT - 1) && same(stepAt(at + length), stepAt(at))) at++;
    if (at < length * (LIMIT - 1)) continue;
    const cycle = steps.slice(0, length).reverse();
    const names = [...new Set(cycle.flat().map(({ name }) => name))].join(', ');
    const what =
      length === 1 ? `${names} call with the same result` : `${length} steps (${names}) with the same results`;
    throw new Fault(`Stopped a loop: it repeated the same ${what} ${LIMIT} times in a row.`);
  }
}
