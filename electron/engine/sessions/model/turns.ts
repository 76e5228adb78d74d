import type { CallResult, Reply } from '#shared/calls.ts';
import type { ConversationEvent } from '#shared/events.ts';
import type { Turn, UserTurn } from '../../providers/input.ts';
import { CARRY_ON, NO_RESULT } from '../../providers/prompts.ts';
import { messageText } from '../message-text.ts';

export interface PlacedTurn {
  turn: Turn;
  event: ConversationEvent;
}

const made = new WeakMap<ConversationEvent, PlacedTurn>();
const carryOn: UserTurn = { role: 'user', text: CARRY_ON };
const lost: CallResult = { outcome: 'unknown', output: NO_RESULT };

function resultsOf(reply: Reply, conversation: readonly ConversationEvent[], from: number): CallResult[] {
  const found = new Map<string, CallResult>();
  for (let at = from; at < conversation.length && found.size < reply.calls.length; at++) {
    const event = conversation[at];
    if (event?.type === 'result' && reply.calls.some(({ id }) => id === event.callId)) {
      found.set(event.callId, event.result);
    }
  }
  return reply.calls.map(({ id }) => found.get(id) ?? lost);
}

function turnOf(event: ConversationEvent, conversation: readonly ConversationEvent[], at: number): Turn | undefined {
  switch (event.type) {
    case 'message': {
      const { message } = event;
      return {
        role: 'user',
        text: messageText(message),
        images: message.from === 'person' ? message.images : undefined,
      };
    }
    case 'reply':
      return { role: 'assistant', reply: event.reply, results: resultsOf(event.reply, conversation, at + 1) };
    case 'compacted':
      return { role: 'user', text: event.summary };
    case 'result':
      return undefined;
  }
}

/** The turns that the model reads, each with the event it came from. The latest summary comes first. */
export function placedTurns(conversation: readonly ConversationEvent[]): PlacedTurn[] {
  const summary = conversation.findLast((event) => event.type === 'compacted');
  const placed: PlacedTurn[] = [];
  for (const [at, event] of conversation.entries()) {
    if (event !== summary && (event.type === 'compacted' || event.index < (summary?.keepFrom ?? 0))) continue;
    let one = made.get(event);
    if (!one) {
      const turn = turnOf(event, conversation, at);
      if (!turn) continue;
      one = { turn, event };
      if (turn.role === 'user' || !turn.results.includes(lost)) made.set(event, one);
    }
    if (event === summary) placed.unshift(one);
    else placed.push(one);
  }
  return placed;
}

/** A history that providers take: it neither ends with the model's words nor has them twice in a row. */
export function turnsOf(conversation: readonly ConversationEvent[]): Turn[] {
  const placed = placedTurns(conversation);
  const turns: Turn[] = [];
  for (const [at, { turn }] of placed.entries()) {
    turns.push(turn);
    const unanswered = turn.role === 'assistant' && turn.results.length === 0 && placed[at + 1]?.turn.role !== 'user';
    if (unanswered) turns.push(carryOn);
  }
  return turns;
}
