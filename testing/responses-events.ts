// Responses API fixtures, held to the SDK's own types.
import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import { cutUp } from './replay.ts';

export function responseOf(output: ResponseOutputItem[], status: 'completed' | 'incomplete' = 'completed'): Response {
  return {
    id: 'resp_1',
    object: 'response',
    created_at: 1,
    model: 'gpt-5',
    status,
    output,
    output_text: '',
    error: null,
    incomplete_details: status === 'incomplete' ? { reason: 'max_output_tokens' } : null,
    instructions: null,
    metadata: null,
    parallel_tool_calls: true,
    temperature: null,
    tool_choice: 'auto',
    tools: [],
    top_p: null,
    usage: {
      input_tokens: 1000,
      input_tokens_details: { cached_tokens: 600, cache_write_tokens: 0 },
      output_tokens: 50,
      output_tokens_details: { reasoning_tokens: 30 },
      total_tokens: 1050,
    },
  };
}

export function closing(
  output: ResponseOutputItem[],
  status: 'completed' | 'incomplete' = 'completed',
): ResponseStreamEvent {
  return { type: `response.${status}`, sequence_number: 0, response: responseOf(output, status) };
}

/** The events that stream one item. */
export function itemEvents(item: ResponseOutputItem, index: number, cuts = [8]): ResponseStreamEvent[] {
  const place = { output_index: index, sequence_number: 0 };
  const of = { ...place, item_id: item.id ?? '' };
  const around = (empty: ResponseOutputItem, text: string, event: (delta: string) => ResponseStreamEvent) =>
    [
      { type: 'response.output_item.added', ...place, item: empty },
      ...cutUp(text, cuts).map(event),
      { type: 'response.output_item.done', ...place, item },
    ] satisfies ResponseStreamEvent[];
  switch (item.type) {
    case 'function_call':
      return around({ ...item, arguments: '' }, item.arguments, (delta) => ({
        type: 'response.function_call_arguments.delta',
        ...of,
        delta,
      }));
    case 'custom_tool_call':
      return around({ ...item, input: '' }, item.input, (delta) => ({
        type: 'response.custom_tool_call_input.delta',
        ...of,
        delta,
      }));
    case 'reasoning':
      return around({ ...item, summary: [] }, item.summary[0]?.text ?? '', (delta) => ({
        type: 'response.reasoning_summary_text.delta',
        ...of,
        summary_index: 0,
        delta,
      }));
    case 'message': {
      const text = item.content.map((part) => (part.type === 'output_text' ? part.text : '')).join('');
      return around({ ...item, content: [] }, text, (delta) => ({
        type: 'response.output_text.delta',
        ...of,
        content_index: 0,
        logprobs: [],
        delta,
      }));
    }
    default:
      throw new Error(`No fixture streams a ${item.type}.`);
  }
}
