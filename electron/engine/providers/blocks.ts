// A reply is an ordered list of blocks. It is stored as its text, its reasoning and its calls, which the blocks point into.
import type { Json, Reply, StoredBlock, ToolCall } from '#shared/calls.ts';
import { listOf, objectOf } from './wire/loose.ts';

export interface WordsBlock {
  type: 'text' | 'thinking';
  text: string;
  /** Opaque provider data, such as a signature. */
  replay?: Json;
}

export type Block<Call> = WordsBlock | { type: 'call'; call: Call };

interface Flattened<Call> {
  text: string;
  reasoning: string;
  calls: Call[];
  blocks: StoredBlock[];
}

export function flatten<Call>(blocks: readonly Block<Call>[]): Flattened<Call> {
  const flat: Flattened<Call> = { text: '', reasoning: '', calls: [], blocks: [] };
  for (const block of blocks) {
    if (block.type === 'call') {
      flat.blocks.push({ type: 'call', index: flat.calls.push(block.call) - 1 });
      continue;
    }
    const { type, text, replay } = block;
    if (!text && !replay) continue;
    const field = type === 'text' ? 'text' : 'reasoning';
    flat[field] += flat[field] && text ? `\n\n${text}` : text;
    const to = flat[field].length;
    flat.blocks.push({ type, from: to - text.length, to, ...(replay ? { replay } : {}) });
  }
  return flat;
}

/** The order of a reply that has none stored: an external agent's, an interrupted one, or one from version 0.1. */
function impliedBlocks({ text, reasoning, calls, replay }: Reply): StoredBlock[] {
  const items = listOf(objectOf(replay).items).map(objectOf);
  if (items.length === 0) {
    return [
      { type: 'thinking', from: 0, to: reasoning.length, replay },
      { type: 'text', from: 0, to: text.length },
      ...calls.map((_, index): StoredBlock => ({ type: 'call', index })),
    ];
  }
  return items.map((item): StoredBlock => {
    const { type, call, from, to, phase } = item;
    if (type === 'reasoning') return { type: 'thinking', from: 0, to: 0, replay: item };
    if (typeof call === 'number') return { type: 'call', index: call };
    return { type: 'text', from: Number(from), to: Number(to), replay: phase && { phase } };
  });
}

export function unflatten<Call>({ text, reasoning, calls, blocks }: Flattened<Call>): Block<Call>[] {
  return blocks.flatMap((block): Block<Call>[] => {
    if (block.type === 'call') return calls.slice(block.index, block.index + 1).map((call) => ({ type: 'call', call }));
    const { type, from, to, replay } = block;
    return [{ type, text: (type === 'text' ? text : reasoning).slice(from, to), replay }];
  });
}

export function blocksOf(reply: Reply): Block<ToolCall>[] {
  return unflatten({ ...reply, blocks: reply.blocks ?? impliedBlocks(reply) });
}

/** Changes the words of each block, which moves the places that later blocks point to. */
export function mapWords<Call>(flat: Flattened<Call>, change: (text: string) => string): Flattened<Call> {
  return flatten(
    unflatten(flat).map((block) => (block.type === 'call' ? block : { ...block, text: change(block.text) })),
  );
}
