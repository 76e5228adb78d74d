// Session updates that need nothing but their arguments.
import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { CheckRun } from '#shared/landing.ts';
import type { Message } from '#shared/messages.ts';
import { textContent } from './content.ts';

export function chunk(
  sessionUpdate: 'agent_message_chunk' | 'agent_thought_chunk' | 'user_message_chunk',
  text: string,
  messageId?: string,
): SessionUpdate[] {
  return text ? [{ sessionUpdate, messageId, content: { type: 'text', text } }] : [];
}

export function personChunks({ id, text, images = [] }: Message & { from: 'person' }): SessionUpdate[] {
  return [
    ...chunk('user_message_chunk', text, id),
    ...images.map(
      ({ mediaType, base64 }): SessionUpdate => ({
        sessionUpdate: 'user_message_chunk',
        messageId: id,
        content: { type: 'image', mimeType: mediaType, data: base64 },
      }),
    ),
  ];
}

export function checkCall(toolCallId: string, { command, passed, output }: CheckRun): SessionUpdate {
  return {
    sessionUpdate: 'tool_call',
    toolCallId,
    title: `Check ${passed ? 'passed' : 'failed'}: ${command}`,
    kind: 'execute',
    status: passed ? 'completed' : 'failed',
    content: output ? [textContent(output)] : [],
  };
}
