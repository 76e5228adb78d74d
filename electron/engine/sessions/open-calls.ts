import type { CallKind, CallResult, ToolCall } from '#shared/calls.ts';
import type { EventBody } from '#shared/events.ts';
import type { Hooks } from '../base/hooks.ts';
import type { Store } from '../store/store.ts';
import { savedDrafts } from './draft.ts';
import type { SessionHooks } from './hooks.ts';

function resultFor(startedAs: CallKind | undefined, onlyWaits: boolean): CallResult {
  // A child is created in the transaction that stores its call's result, so without a result there is no child.
  const harmless = startedAs === 'read' || startedAs === 'search' || startedAs === 'delegate' || onlyWaits;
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
export function closeOpenCalls(
  { store, hooks }: { store: Store; hooks: Hooks<SessionHooks> },
  sessionId: string,
): void {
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

  const waitingTools = hooks.now((feature) => feature.waitingTools).flat();
  const ends: EventBody[] = session.requests.map(({ id }) => ({ type: 'answer', requestId: id }));
  for (const { call, startedAs } of open.values())
    ends.push({ type: 'result', callId: call.id, result: resultFor(startedAs, waitingTools.includes(call.name)) });

  const drafts = savedDrafts(store);
  const draft = drafts.get(sessionId);
  drafts.delete(sessionId);
  if (draft?.text) {
    const { id, text, reasoning } = draft;
    ends.push({ type: 'reply', reply: { id, text, reasoning, model: '', calls: [], cut: 'interrupted' } });
  }
  store.append(sessionId, ...ends);
}
