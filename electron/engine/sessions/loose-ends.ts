import type { CallKind, CallResult, ToolCall } from '#shared/calls.ts';
import type { EventBody } from '#shared/events.ts';
import type { Store } from '../store/store.ts';
import { draftShelf } from './draft.ts';

/** Tools that only wait, so that cutting one off leaves nothing in doubt. */
const WAITING_TOOLS = new Set(['wait_agents', 'ask_user', 'submit_plan']);

function resultFor(call: ToolCall, startedAs: CallKind | undefined): CallResult {
  // A child is created in the transaction that stores its call's result, so without a result there is no child.
  const harmless =
    startedAs === 'read' || startedAs === 'search' || startedAs === 'delegate' || WAITING_TOOLS.has(call.name);
  if (!startedAs || harmless) {
    return {
      outcome: 'stopped',
      output: 'The session was interrupted, and this call had no effect. Make it again if you still need it.',
    };
  }
  return {
    outcome: 'unknown',
    output:
      'This call was cut off: outcome unknown. It may have had all, some or none of its effect, and it has not been run again. Check before you repeat it.',
  };
}

/** Leaves a broken-off session with a valid history: no open request, a result for every call, and its partial text kept. */
export function closeOpenCalls(store: Store, sessionId: string): void {
  const session = store.get(sessionId);
  const events = store.log.ofTypes(
    sessionId,
    ['reply', 'call', 'result'],
    store.log.last(sessionId, ['message'])?.index,
  );
  const open = new Map<string, { call: ToolCall; startedAs?: CallKind }>();
  for (const event of events) {
    if (event.type === 'reply') for (const call of event.reply.calls) open.set(call.id, { call });
    else if (event.type === 'result') open.delete(event.callId);
    else Object.assign(open.get(event.callId) ?? {}, { startedAs: event.kind });
  }

  const ends: EventBody[] = session.requests.map(({ id }) => ({ type: 'answer', requestId: id }));
  for (const { call, startedAs } of open.values())
    ends.push({ type: 'result', callId: call.id, result: resultFor(call, startedAs) });

  const drafts = draftShelf(store);
  const draft = drafts.get(sessionId);
  drafts.delete(sessionId);
  if (draft?.text) {
    const { id, text, reasoning } = draft;
    ends.push({ type: 'reply', reply: { id, text, reasoning, model: '', calls: [], cut: 'interrupted' } });
  }
  store.append(sessionId, ...ends);
}
