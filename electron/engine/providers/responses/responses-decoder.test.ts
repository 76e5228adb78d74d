import fc from 'fast-check';
import type { ResponseOutputItem } from 'openai/resources/responses/responses';
import { expect, test } from 'vitest';
import { interleave, lengths, replay, someCalls } from '#testing/replay.ts';
import { closing, itemEvents, responseOf } from '#testing/responses-events.ts';
import { frame } from '#testing/scripted-model.ts';
import { ResponsesDecoder } from './responses-decoder.ts';

const SEEDED = { seed: 20_262, numRuns: 500 };
const read = (events: object[], packets?: number[]) =>
  replay(new ResponsesDecoder(() => {}), events.map(frame).join(''), packets);

const items = fc.tuple(someCalls, fc.boolean()).map(([calls, raw]) =>
  calls.map(({ name, args }, n): ResponseOutputItem => {
    const named = { id: `item_${n}`, call_id: `call_${n}`, name };
    return raw && n % 2 === 0
      ? { type: 'custom_tool_call', ...named, input: args }
      : { type: 'function_call', ...named, arguments: args };
  }),
);
const dialects = fc.record({
  events: fc.constantFrom('all', 'no deltas', 'only done', 'none'),
  oddity: fc.constantFrom('none', 'index reused', 'ids change'),
  closingIsEmpty: fc.boolean(),
  mixed: fc.boolean(),
});

test('any calls, cut into any events in any dialect, assemble to the same calls', () => {
  const property = fc.property(items, dialects, lengths, lengths, (output, dialect, cuts, picks) => {
    const lists = output.map((item, index) =>
      itemEvents(item, dialect.oddity === 'index reused' ? 0 : index, cuts)
        .filter(({ type }) => dialect.events === 'all' || !type.endsWith('.delta'))
        .filter(({ type }) => dialect.events !== 'only done' || type.endsWith('.done'))
        .map((event, at) =>
          dialect.oddity === 'ids change' && 'item_id' in event ? { ...event, item_id: `x${at}` } : event,
        ),
    );
    const body = dialect.events === 'none' ? [] : dialect.mixed ? interleave(lists, picks) : lists.flat();
    const last = closing(dialect.closingIsEmpty && body.length > 0 ? [] : output);
    expect(read([...body, last], picks).calls).toEqual(
      output.map((item) =>
        item.type === 'custom_tool_call'
          ? { providerId: item.call_id, name: item.name, args: item.input, freeform: true }
          : item.type === 'function_call' && { providerId: item.call_id, name: item.name, args: item.arguments },
      ),
    );
  });
  fc.assert(property, SEEDED);
});

test('a stream that ends before its closing event is a failed attempt', () => {
  const property = fc.property(items, lengths, fc.nat(), (output, cuts, where) => {
    const events = output.flatMap((item, index) => itemEvents(item, index, cuts));
    expect(() => read(events.slice(0, where % (events.length + 1)))).toThrow(
      expect.objectContaining({ kind: 'transient' }),
    );
  });
  fc.assert(property, SEEDED);
});

test('the call that met the length limit never runs, even as raw text, and the calls before it do', () => {
  const property = fc.property(items, lengths, (output, cuts) => {
    const events = output.flatMap((item, index) => itemEvents(item, index, cuts));
    const { calls, cut } = read([...events, closing(output, 'incomplete')]);
    expect(cut).toBe('length');
    expect(calls.map(({ broken }) => broken !== undefined)).toEqual(output.map((item) => item === output.at(-1)));
  });
  fc.assert(property, SEEDED);
});

test('a plain JSON body is a reply', () => {
  const body = JSON.stringify(responseOf([{ type: 'function_call', call_id: 'a', name: 'shell', arguments: '{}' }]));
  expect(replay(new ResponsesDecoder(() => {}), body).calls).toEqual([{ providerId: 'a', name: 'shell', args: '{}' }]);
});

test('a failed response and an error event are told apart by what they say', () => {
  const error = { code: 'rate_limit_exceeded', message: 'Please try again in 2s.' };
  const failed = { type: 'response.failed', response: { ...responseOf([]), status: 'failed', error } };
  expect(() => read([failed])).toThrow(expect.objectContaining({ kind: 'rate-limit', delayMs: 2000 }));
  const event = { type: 'error', code: 'context_length_exceeded', message: 'Too much.' };
  expect(() => read([event])).toThrow(expect.objectContaining({ kind: 'overflow' }));
});
