// Replies that gateways bend in ways that the seeded dialects do not cover.
import { expect, test } from 'vitest';
import { replay } from '#testing/replay.ts';
import { chunk, frame } from '#testing/scripted-model.ts';
import { ChatDecoder } from './chat-decoder.ts';

const read = (body: string) => replay(new ChatDecoder(() => {}), body);
const fragment = (index: unknown, called: object, id?: string) =>
  chunk({ tool_calls: [{ index, id, function: called }] });
const A = { name: 'read_file', arguments: '{"path":"a"}' };
const B = { name: 'read_file', arguments: '{"path":"b"}' };

test.each<[string, object[], object[]]>([
  ['an empty function_call beside the calls', [chunk({ function_call: {}, tool_calls: [{ function: A }] })], [A]],
  ['a call that is not in a list', [chunk({ tool_calls: { function: A } })], [A]],
  ['a placeholder in the same fragment', [fragment(0, { ...A, arguments: `{}${A.arguments}` })], [A]],
  ['a name in pieces', [fragment(0, { name: 'read_' }, 'a'), fragment(0, { ...A, name: 'file' })], [A]],
  [
    'indexes as text',
    [
      fragment('0', { name: A.name }, 'a'),
      fragment('1', { name: B.name }, 'b'),
      fragment('0', { arguments: A.arguments }),
      fragment('1', { arguments: B.arguments }),
    ],
    [A, B],
  ],
  [
    'calls only in a closing message',
    [chunk({ content: 'Hi' }), { choices: [{ message: { content: 'Hi', tool_calls: [{ function: A }] } }] }],
    [A],
  ],
])('%s loses no call', (_name, frames, calls) => {
  const reply = read([...frames, '[DONE]'].map(frame).join(''));
  expect(reply.calls.map(({ name, args, broken }) => ({ name, arguments: args, broken }))).toEqual(calls);
});

test('a whole message is read although an empty delta stands beside it', () => {
  const choice = { message: { content: 'Whole.' }, delta: { role: 'assistant', content: '' }, finish_reason: 'stop' };
  expect(read(JSON.stringify({ choices: [choice] })).text).toBe('Whole.');
});

test('an error that a 200 words without an error field is quoted', () => {
  expect(() => read('{"message":"Invalid API key"}')).toThrow(/Invalid API key/);
});
