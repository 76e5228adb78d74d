import fc from 'fast-check';
import type { Decoder } from '../electron/engine/providers/wire/decoder.ts';
import { FrameReader } from '../electron/engine/providers/wire/response-body.ts';

/** Cuts a text at the given lengths, used in turn. */
export function cutUp(text: string, lengths: number[]) {
  const pieces: string[] = [];
  for (let at = 0; at < text.length; at += pieces.at(-1)?.length ?? 1) {
    pieces.push(text.slice(at, at + (lengths[pieces.length % lengths.length] ?? text.length)));
  }
  return pieces;
}

/** Reads a raw response, such as a wire capture, as the engine would. */
export function replay(decoder: Decoder, raw: string, packets = [raw.length]) {
  const reader = new FrameReader(decoder, { provider: 'test', url: 'http://127.0.0.1/v1', hasKey: true });
  for (const packet of cutUp(raw, packets)) reader.push(packet);
  reader.end();
  return decoder.finish();
}

/** Takes from the lists in the order that `picks` give, keeping each list's own order and the order of their starts. */
export function interleave<Item>(lists: Item[][], picks: number[]) {
  const queues = lists.map((list) => [...list]);
  const merged = queues.flatMap((queue) => queue.splice(0, 1));
  for (let turn = 0; queues.some((queue) => queue.length > 0); turn++) {
    const open = queues.filter((queue) => queue.length > 0);
    merged.push(...(open[(picks[turn % picks.length] ?? 0) % open.length]?.splice(0, 1) ?? []));
  }
  return merged;
}

export const lengths = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 6 });

const awkward = fc.constantFrom('{}', '{"a":1}', '1000', 'aaaaaa', '"', '\\', '}{', 'data: [DONE]\n\n', 'ü😀');
const value = fc.oneof(awkward, fc.constantFrom(100, 1111, {}, { n: { n: 1 } }), fc.jsonValue({ maxDepth: 2 }));

/** Calls that differ from one another, often to the same tool. */
export const someCalls = fc
  .array(fc.tuple(fc.constantFrom('write_file', 'shell'), value), { minLength: 1, maxLength: 4 })
  .map((calls) => calls.map(([name, held], n) => ({ name, args: JSON.stringify({ n, held }) })));
