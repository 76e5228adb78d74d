import { randomUUID } from 'node:crypto';
import type { ToolCall } from '#shared/calls.ts';
import type { ConversationEvent } from '#shared/events.ts';
import { newId } from '../../base/ids.ts';
import type { WireCall } from '../../providers/wire/decoder.ts';

/** Nine letters and digits: the one form that every provider takes. */
function mintWireId(): string {
  return randomUUID().replace('-', '').slice(0, 9);
}

/** Gives each call an id of ours, and keeps the provider's for the wire if no other call in the history has it. */
export function identifyCalls(calls: readonly WireCall[], conversation: readonly ConversationEvent[]): ToolCall[] {
  const free = new Set(calls.map(({ providerId }) => providerId).filter(Boolean));
  for (const event of conversation) {
    if (event.type === 'reply') for (const { wireId } of event.reply.calls) free.delete(wireId);
  }
  return calls.map(({ providerId, ...call }) => ({
    id: newId('call'),
    wireId: free.delete(providerId) ? providerId : mintWireId(),
    ...call,
  }));
}
