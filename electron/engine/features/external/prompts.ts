// What an external agent is told.
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { CallResult } from '#shared/calls.ts';
import type { ConversationEvent } from '#shared/events.ts';
import type { Message } from '#shared/messages.ts';
import { truncate } from '../../base/truncate.ts';
import { type Denial, ExplainedDenial } from '../../calls/tool.ts';
import { messageText } from '../../sessions/message-text.ts';
import { CARRY_ON } from '../../sessions/notices.ts';
import type { Agent } from '../../sessions/run.ts';

const RECAP_CHARS = 40_000;

/** By the reason for which a turn ended early. */
export const SHORTFALLS = new Map([
  ['max_tokens', 'It stopped at its limit of tokens.'],
  ['max_turn_requests', 'It stopped at its limit of requests.'],
  ['refusal', 'It refused to go on.'],
  ['cancelled', 'It cancelled its own turn.'],
]);

export function textIn(blocks: ContentBlock[]): string {
  return blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
}

/** The slash command that the person typed for the agent itself. */
export function commandIn(message: Message): string | undefined {
  const typed = message.from === 'person' && message.expanded === undefined;
  return typed ? /^\/[\w:$.-]+(?=\s|$)/.exec(message.text)?.[0] : undefined;
}

/** An agent knows a slash command only if it is the whole prompt, so one goes alone, in its turn. */
export function nextPrompt(inbox: Message[]): Message[] {
  const command = inbox.find(commandIn);
  if (!command) return inbox;
  const before = inbox.slice(0, inbox.indexOf(command));
  return before.every((message) => message.from === 'engine' && message.quiet) ? [command] : before;
}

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

export function backgroundNews(news: string): typeof CARRY_ON {
  const text = `${news} If that leaves you something to do, do it. Then say where your task stands.`;
  return { from: 'engine', topic: 'command', title: 'Told of its background work', text };
}

export function lendingInstructions(agents: Agent[], perTurn: number): string {
  return `You work inside Coppice, where the user watches you and all subagents. These tools hand work to other coding agents, which run in the background at the same time.
- Start them with subagent, at most ${perTurn} in one reply. A subagent sees nothing of this conversation, so give it the whole task.
- Give each that changes files isolation "worktree", and merge their work with land_changes, which runs the project's checks.
- Their reports reach you as your next message, so you can simply end your turn. Use wait_agents only when your next step needs them.

The agents that you can start:
${agents.map(({ name, description }) => `- ${name}: ${description}`).join('\n')}`;
}

export const STILL_GOING: CallResult = {
  outcome: 'ok',
  output:
    'This call is still at work, or waits for the user. Do not repeat it. End your turn: its result will be your next message.',
};

export const NO_TURN: CallResult = { outcome: 'error', output: 'Not run: your turn has ended.' };

export function lateResult(tool: string, { output }: CallResult): typeof CARRY_ON {
  const text = `Your call of ${tool} has ended, with this result:\n\n${output}`;
  return { from: 'engine', topic: 'command', title: `Given the result of ${tool}`, text };
}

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
