import type { Json, StoredBlock } from '#shared/calls.ts';
import type { SessionEvent } from '#shared/events.ts';

const replayOf = (block: StoredBlock): Json | undefined => (block.type === 'thinking' ? block.replay : undefined);

function itemOf(block: StoredBlock): Json[] {
  if (block.type === 'call') return [{ call: block.index }];
  if (block.type === 'text') return [{ from: block.from, to: block.to, ...Object(block.replay) }];
  return block.replay ? [block.replay] : [];
}

/** Scripts written for version 0.1 find a reply's opaque reasoning data in `replay`, and not in its blocks. */
export function withReplay(event: SessionEvent): SessionEvent {
  if (event.type !== 'reply') return event;
  const { blocks = [] } = event.reply;
  const first = blocks.map(replayOf).find(Boolean);
  if (!first) return event;
  const replay = Object(first).type === 'reasoning' ? { items: blocks.flatMap(itemOf) } : first;
  return { ...event, reply: { ...event.reply, replay } };
}
