// The events of Anthropic's Messages API.
import { cutUp } from './replay.ts';

export type Content =
  | { type: 'text'; text: string }
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'redacted_thinking'; data: string }
  /** `args` is streamed as it is, so it may be empty or cut off. */
  | { type: 'tool_use'; id: string; name: string; args: string };

export function blockEvents(block: Content, index: number, cuts = [5]): object[] {
  const deltas = (type: string, field: string, words: string) =>
    cutUp(words, cuts).map((piece) => ({ type, [field]: piece }));
  const events = (content_block: object, pieces: object[]) => [
    { type: 'content_block_start', index, content_block },
    ...pieces.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
  switch (block.type) {
    case 'text':
      return events({ ...block, text: '' }, deltas('text_delta', 'text', block.text));
    case 'thinking':
      return events({ type: 'thinking', thinking: '', signature: '' }, [
        ...deltas('thinking_delta', 'thinking', block.thinking),
        { type: 'signature_delta', signature: block.signature },
      ]);
    case 'redacted_thinking':
      return events(block, []);
    case 'tool_use': {
      const { args, ...opening } = block;
      const empty = { type: 'input_json_delta', partial_json: '' };
      return events({ ...opening, input: {} }, [empty, ...deltas('input_json_delta', 'partial_json', args)]);
    }
  }
}

/** A block as a whole message or a later request holds it. */
export function wholeBlock(block: Content) {
  if (block.type !== 'tool_use') return block;
  const { args, ...rest } = block;
  return { ...rest, input: JSON.parse(args || '{}') };
}

export const USAGE = {
  input_tokens: 10,
  cache_read_input_tokens: 3000,
  cache_creation_input_tokens: 1000,
  output_tokens: 20,
};

export const messageEvents = (body: object[], stop_reason = 'end_turn') => [
  { type: 'message_start', message: { type: 'message', content: [], usage: { ...USAGE, output_tokens: 1 } } },
  { type: 'ping' },
  ...body,
  { type: 'message_delta', delta: { stop_reason }, usage: { input_tokens: null, output_tokens: USAGE.output_tokens } },
  { type: 'message_stop' },
];
