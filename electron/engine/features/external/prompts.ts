// What an external agent is told.
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { ConversationEvent } from '#shared/events.ts';
import type { Message } from '#shared/messages.ts';
import { truncate } from '../../base/truncate.ts';
import { type Denial, ExplainedDenial } from '../../calls/tool.ts';
import { messageText } from '../../sessions/message-text.ts';
import { CARRY_ON } from '../../sessions/notices.ts';

const RECAP_CHARS = 40_000;

export function blocksOf(messages: Message[], takesImages: boolean): ContentBlock[] {
  const images = messages.flatMap((message) => (message.from === 'person' && message.images) || []);
  const missed =
    images.length > 0 && !takesImages ? ['[The user attached images, which cannot be passed on to you.]'] : [];
  return [
    { type: 'text', text: [...messages.map(messageText), ...missed].join('\n\n') },
    ...(takesImages ? images : []).map(
      ({ mediaType, base64 }) => ({ type: 'image', mimeType: mediaType, data: base64 }) as const,
    ),
  ];
}

/** ACP has no room for a reason. The person's own words are a prompt at once, and any other goes along with the next. */
export function refusedNotice(label: string, denial: Denial): typeof CARRY_ON {
  const text = `About your call "${label}": ${denial.message}`;
  const quiet = !(denial instanceof ExplainedDenial);
  return { from: 'engine', topic: 'denied', quiet, title: 'Told why a call was refused', text };
}

export function isExplainedRefusal(message: Message): boolean {
  return message.from === 'engine' && message.topic === 'denied' && !message.quiet;
}

export const GO_ON_WITHOUT: typeof CARRY_ON = {
  from: 'engine',
  topic: 'carry-on',
  title: 'Asked to go on without that call',
  text: 'Only that call was refused, not your task. Go on without it, or say what is done and what you cannot do.',
};

/** The agent may have gone down before it had read the task, so that is said again. */
export function carryOn(conversation: readonly ConversationEvent[]): typeof CARRY_ON {
  const tasks = conversation.flatMap((event) =>
    event.type === 'message' && (event.message.from === 'person' || event.message.from === 'parent')
      ? event.message.text
      : [],
  );
  return { ...CARRY_ON, text: `${CARRY_ON.text} The last thing that you were asked was:\n\n${tasks.at(-1) ?? ''}` };
}

/** For an agent that could not take up its earlier session. */
export function recapOf(conversation: readonly ConversationEvent[]): ContentBlock[] {
  const lines = conversation.flatMap((event) => {
    if (event.type === 'message') return `You were told: ${messageText(event.message)}`;
    return event.type === 'reply' && event.reply.text ? `You said: ${event.reply.text}` : [];
  });
  const text = lines.join('\n\n');
  const kept = truncate(text, RECAP_CHARS);
  return text
    ? [{ type: 'text', text: `This session has a past that you cannot see. In brief:\n\n${kept}\n\nNow:` }]
    : [];
}
