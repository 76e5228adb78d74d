import type { Reply } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import type { ConversationEvent } from '#shared/events.ts';
import type { Store } from '../store/store.ts';
import { isNewTask } from './last-turn.ts';
import { BROKEN_OFF, CALL_AS_TEXT, CUT_OFF } from './notices.ts';
import type { Run } from './run.ts';
import { holdsCall } from './text-calls.ts';

const MAX_CONTINUATIONS = 3;
const MAX_CALLS_AS_TEXT = 3;

/** The replies that make up the latest answer, which are several if the length limit or a crash cut it. */
function piecesOf(conversation: readonly ConversationEvent[]): Reply[] {
  const pieces: Reply[] = [];
  let newsSince = false;
  for (let at = conversation.length - 1; at >= 0; at--) {
    const event = conversation[at];
    if (event?.type === 'compacted') continue;
    if (event?.type === 'message' && (event.message.from === 'engine' || event.message.from === 'child'))
      newsSince = true;
    else if (event?.type === 'reply' && event.reply.calls.length === 0 && (event.reply.cut || !newsSince))
      pieces.unshift(event.reply);
    else break;
  }
  return pieces;
}

/** The length limit cuts in mid-word. After an interruption a model starts a new sentence. */
function joined(pieces: Reply[]): string {
  return pieces.map(({ text }, at) => (pieces[at - 1]?.cut === 'interrupted' ? `\n\n${text}` : text)).join('');
}

/** How many replies in a row, up to the latest, held a call as text. */
function callsAsText(conversation: readonly ConversationEvent[]): number {
  let count = 1;
  for (const event of conversation.toReversed()) {
    if (event.type === 'result' || (event.type === 'message' && isNewTask(event.message))) break;
    if (event.type === 'message' && event.message.from === 'engine' && event.message.topic === CALL_AS_TEXT.topic)
      count++;
  }
  return count;
}

function askForRealCall(run: Run): void {
  const count = callsAsText(run.conversation);
  if (count >= MAX_CALLS_AS_TEXT && !run.hasMail()) {
    throw new Fault(
      `The model wrote a tool call as text ${count} times in a row, so it never ran. Check that the server parses tool calls for this model, or choose another model.`,
    );
  }
  run.warnOnce('call as text', 'The model wrote a tool call as text, so it did not run.');
  run.post(CALL_AS_TEXT);
}

/** The session's answer, if it has given one and nothing calls for another step. A broken-off answer is asked to go on. */
export function settledAnswer(run: Run, tools: readonly { name: string }[]): string | undefined {
  const last = run.conversation.findLast(({ type }) => type !== 'compacted');
  // A summary alone is work to go on with, but a session whose only message was withdrawn has nothing to answer.
  if (!last) return run.conversation.length > 0 || run.hasMail() ? undefined : '';
  if (last.type !== 'reply' || last.reply.calls.length > 0) return undefined;
  const pieces = piecesOf(run.conversation);
  // Some models write the call inside their thinking, and then say nothing.
  const said = joined(pieces).trim() || last.reply.reasoning;
  if (!last.reply.cut && holdsCall(said, tools)) askForRealCall(run);
  if (run.hasMail()) return undefined;
  if (!last.reply.cut) return joined(pieces);
  const tooLong = pieces.filter(({ cut }) => cut === 'length').length;
  if (last.reply.cut === 'length' && tooLong > MAX_CONTINUATIONS) {
    throw new Fault(`The answer was cut off by the model's output limit ${tooLong} times in a row.`);
  }
  run.post(last.reply.cut === 'length' ? CUT_OFF : BROKEN_OFF);
  return undefined;
}

/** The last thing that the session said, if that was an answer or the start of one. */
export function lastAnswer(store: Store, sessionId: string): string {
  return joined(piecesOf(store.log.conversation(sessionId)));
}
