import type { ConversationEvent } from '#shared/events.ts';
import type { Report } from '#shared/messages.ts';
import { PLAN_REMINDER } from '../../sessions/notices.ts';
import type { Run } from '../../sessions/run.ts';
import type { Store } from '../../store/store.ts';

function reportsIn(event: ConversationEvent): Report[] {
  if (event.type === 'message' && event.message.from === 'child') return [event.message.report];
  return event.type === 'result' && event.result.detail?.kind === 'reports' ? event.result.detail.reports : [];
}

/** A planner's work must reach the person as a plan. The lead gets one reminder; after that the text is shown as it is. */
export function planBackstop(store: Store, run: Run): undefined {
  const { id, parentId } = run.session;
  if (parentId) return;
  let reminded = false;
  for (const event of run.conversation.toReversed()) {
    if (event.type === 'reply' && event.reply.calls.some(({ name }) => name === 'submit_plan')) return;
    reminded ||=
      event.type === 'message' && event.message.from === 'engine' && event.message.topic === PLAN_REMINDER.topic;
    const plans = reportsIn(event).filter(({ agent, state }) => agent === 'planner' && state === 'final');
    if (plans.length === 0) continue;
    if (!reminded) return void run.post(PLAN_REMINDER);
    if (store.log.ofTypes(id, ['card'], event.index).some(({ card }) => card.kind === 'plan')) return;
    for (const { body, sessionId } of plans)
      run.record({ type: 'card', card: { kind: 'plan', text: body, sessionId } });
    return;
  }
}
