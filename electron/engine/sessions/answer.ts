import { Fault } from '#shared/errors.ts';
import type { ConversationEvent } from '#shared/events.ts';
import type { Store } from '../store/store.ts';
import { CARRY_ON, CUT_OFF } from './notices.ts';
import type { Run } from './run.ts';

const MAX_CONTINUATIONS = 3;

/** The pieces of the latest answer, which are several if the length limit cut it. */
function piecesOf(conversation: readonly ConversationEvent[]): string[] {
  const pieces: string[] = [];
  for (let at = conversation.length - 1; at >= 0; at--) {
    const event = conversation[at];
    if (event?.type === 'reply' && event.reply.calls.length === 0) pieces.unshift(event.reply.text);
    else if (event?.type === 'compacted') continue;
    else if (event?.type !== 'message' || event.message.from !== 'engine' || event.message.topic !== CUT_OFF.topic)
      break;
  }
  return pieces;
}

/** The session's answer, if it has given one and nothing calls for another step. A broken-off answer is asked to go on. */
export function settledAnswer(run: Run): string | undefined {
  const last = run.conversation.findLast(({ type }) => type !== 'compacted');
  // A summary alone is work to go on with, but a session whose only message was withdrawn has nothing to answer.
  if (!last) return run.conversation.length > 0 || run.hasMail() ? undefined : '';
  if (last.type !== 'reply' || last.reply.calls.length > 0 || run.hasMail()) return undefined;
  const pieces = piecesOf(run.conversation);
  if (!last.reply.cut) return pieces.join('');
  if (pieces.length > MAX_CONTINUATIONS) {
    throw new Fault(`The answer was cut off by the model's output limit ${pieces.length} times in a row.`);
  }
  run.post(last.reply.cut === 'length' ? CUT_OFF : CARRY_ON);
  return undefined;
}

/** The last thing that the session said, if that was an answer. */
export function lastAnswer(store: Store, sessionId: string): string {
  return piecesOf(store.log.conversation(sessionId)).join('');
}
