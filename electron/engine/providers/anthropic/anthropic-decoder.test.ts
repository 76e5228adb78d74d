import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blockEvents, type Content, messageEvents, USAGE, wholeBlock } from '#testing/anthropic-events.ts';
import { interleave, lengths, replay, someCalls } from '#testing/replay.ts';
import { frame } from '#testing/scripted-model.ts';
import { AnthropicDecoder } from './anthropic-decoder.ts';
import { anthropicDialect } from './anthropic-dialect.ts';

const SEEDED = { seed: 20_263, numRuns: 300 };
const read = (events: object[], packets?: number[]) =>
  replay(new AnthropicDecoder(() => {}), events.map(frame).join(''), packets);

const words = fc.constantFrom(' One, "two"\n', 'data: [DONE]\n\n', 'ü😀</think>');
const aside = fc.oneof<fc.Arbitrary<Content>[]>(
  words.map((text) => ({ type: 'text', text })),
  fc
    .oneof(words, fc.constant(''))
    .map((thinking) => ({ type: 'thinking', thinking, signature: `s${thinking.length}` })),
  fc.constant({ type: 'redacted_thinking', data: 'sealed' }),
);
/** Calls with text and thinking before and between them. */
const contents = fc
  .tuple(someCalls, fc.array(fc.array(aside, { maxLength: 2 }), { minLength: 4, maxLength: 4 }))
  .map(([calls, asides]) =>
    calls.flatMap((call, n): Content[] => [...(asides[n] ?? []), { type: 'tool_use', id: `toolu_${n}`, ...call }]),
  );

test('any blocks, cut into any events or sent whole, go back exactly as they came', () => {
  const forms = fc.constantFrom('in turn', 'mixed', 'index reused', 'whole');
  const target = { provider: { name: 'a', baseURL: '' }, id: 'm', ref: 'm', api: 'anthropic' } as const;
  const property = fc.property(contents, forms, lengths, lengths, (content, form, cuts, picks) => {
    const lists = content.map((block, index) => blockEvents(block, form === 'index reused' ? 0 : index, cuts));
    const whole = { type: 'message', content: content.map(wholeBlock), stop_reason: 'tool_use', usage: USAGE };
    const decoded =
      form === 'whole'
        ? replay(new AnthropicDecoder(() => {}), JSON.stringify(whole), picks)
        : read(messageEvents(form === 'mixed' ? interleave(lists, picks) : lists.flat(), 'tool_use'), picks);
    const calls = decoded.calls.map((call) => ({ ...call, id: '', wireId: call.providerId }));
    const reply = { ...decoded, id: '', model: 'm', calls };
    const [said] = anthropicDialect.turn(
      { role: 'assistant', reply, results: [] },
      { target, quirks: new Set() },
      false,
    );
    expect(said).toEqual({ role: 'assistant', content: whole.content });
  });
  fc.assert(property, SEEDED);
});

test('a stream that ends before its stop reason is a failed attempt', () => {
  const property = fc.property(contents, fc.nat(), (content, where) => {
    const events = messageEvents(content.flatMap((block, index) => blockEvents(block, index))).slice(0, -2);
    expect(() => read(events.slice(0, where % (events.length + 1)))).toThrow(
      expect.objectContaining({ kind: 'transient' }),
    );
  });
  fc.assert(property, SEEDED);
});

test('input that is cut off anywhere never makes a call that can run', () => {
  const reasons = fc.constantFrom('max_tokens', 'model_context_window_exceeded');
  const property = fc.property(someCalls, lengths, fc.nat(), reasons, (calls, cuts, where, reason) => {
    const last = calls.length - 1;
    const events = calls.flatMap(({ name, args }, n) =>
      blockEvents(
        { type: 'tool_use', id: `c${n}`, name, args: n < last ? args : args.slice(0, where % args.length) },
        n,
        cuts,
      ),
    );
    const reply = read(messageEvents(events, reason));
    expect(reply.cut).toBe('length');
    expect(reply.calls.map(({ broken }) => broken !== undefined)).toEqual(calls.map((_, n) => n === last));
  });
  fc.assert(property, SEEDED);
});

test('a call without input runs, and cached tokens count as input', () => {
  const decoder = new AnthropicDecoder(() => {});
  const events = messageEvents(blockEvents({ type: 'tool_use', id: 'a', name: 'list_files', args: '' }, 0));
  expect(replay(decoder, events.map(frame).join('')).calls).toEqual([
    { providerId: 'a', name: 'list_files', args: '{}' },
  ]);
  expect(decoder.counts).toEqual({ input: 4010, cached: 3000, written: 1000, output: 20 });
});

test.each([
  [{ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }, 'transient', /Overloaded/],
  [{ type: 'error', error: { type: 'rate_limit_error', message: 'Slow down' } }, 'rate-limit', /Slow down/],
  [
    { type: 'message_delta', delta: { stop_reason: 'refusal', stop_details: { category: 'cyber' } } },
    'fatal',
    /refused.*cyber/,
  ],
])('%j in a stream is a failure of kind %s', (event, kind, message) => {
  expect(() => read(messageEvents([event]))).toThrow(
    expect.objectContaining({ kind, message: expect.stringMatching(message) }),
  );
});
