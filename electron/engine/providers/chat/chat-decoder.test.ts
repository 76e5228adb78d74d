import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutUp, interleave, lengths, replay, someCalls } from '#testing/replay.ts';
import { chunk, frame, usage } from '#testing/scripted-model.ts';
import { MAX_ARGUMENT_CHARS } from '../limits.ts';
import { ChatDecoder } from './chat-decoder.ts';

const SEEDED = { seed: 20_261, numRuns: 1500 };
const read = (frames: (object | string)[], packets?: number[]) =>
  replay(new ChatDecoder(() => {}), frames.map(frame).join(''), packets);
const fragment = ({ name, args, ...rest }: Record<string, unknown>) =>
  chunk({ tool_calls: [{ ...rest, function: { name, arguments: args } }] });

const INDEXES = {
  counted: (n: number) => n,
  fromOne: (n: number) => n + 1,
  countedDown: (n: number) => -1 - n,
  reused: () => 0,
  negative: () => -1,
  missing: () => undefined,
};
/** By call and fragment. */
const IDS = {
  first: (n: number, at: number) => (at === 0 ? `c${n}` : undefined),
  every: (n: number) => `c${n}`,
  missing: () => undefined,
  empty: () => '',
  late: (n: number, at: number) => (at === 1 ? `c${n}` : undefined),
  shared: (_n: number, at: number) => (at === 0 ? 'c' : undefined),
  changing: (n: number, at: number) => `c${n}-${at}`,
};
const NAMES = { first: (at: number) => at === 0, every: () => true, late: (at: number) => at === 1 };
const ARGUMENTS = {
  pieces: (args: string, cuts: number[]) => cutUp(args, cuts),
  afterEmpty: (args: string, cuts: number[]) => ['', ...cutUp(args, cuts)],
  object: (args: string) => [JSON.parse(args)],
  twice: (args: string, cuts: number[]) => cutUp(JSON.stringify(args), cuts),
  placeholder: (args: string, cuts: number[]) => ['{}', ...cutUp(args, cuts)],
  snapshots: (args: string, cuts: number[]) => cutUp(args, cuts).map((_, at, all) => all.slice(0, at + 1).join('')),
  againWhole: (args: string, cuts: number[]) => [...cutUp(args, cuts), args],
};
const ENDINGS = {
  full: [chunk({}, 'tool_calls'), usage(), '[DONE]'],
  stop: [chunk({}, 'stop')],
  twice: [chunk({}, 'tool_calls'), chunk({}, 'stop'), '[DONE]'],
  done: ['[DONE]'],
  usage: [usage()],
  noDelta: [{ choices: [] }, { choices: [{ finish_reason: 'stop' }] }],
};
const oneOf = <Table extends object>(table: Table) => fc.constantFrom(...(Object.keys(table) as (keyof Table)[]));

const dialects = fc
  .record({
    index: oneOf(INDEXES),
    id: oneOf(IDS),
    name: oneOf(NAMES),
    args: oneOf(ARGUMENTS),
    ending: oneOf(ENDINGS),
    mixed: fc.boolean(),
    earlyStop: fc.boolean(),
  })
  // What is left out cannot be told from another set of calls, by anyone.
  .filter(({ index, id, name, mixed }) => {
    if (id === 'changing' && name === 'every') return false;
    if (['counted', 'fromOne', 'countedDown'].includes(index)) return true;
    return name !== 'late' && (!mixed || id === 'every');
  });

test('any calls, cut into any fragments in any dialect, assemble to the same calls', () => {
  const property = fc.property(someCalls, dialects, lengths, lengths, (calls, dialect, cuts, picks) => {
    const lists = calls.map(({ name, args }, n) => {
      const pieces = ARGUMENTS[dialect.args](args, cuts);
      if (pieces.length < 2 && dialect.name === 'late') pieces.push('');
      return pieces.map((piece, at) =>
        fragment({
          index: INDEXES[dialect.index](n),
          id: IDS[dialect.id](n, at),
          name: NAMES[dialect.name](at) ? name : undefined,
          args: piece,
        }),
      );
    });
    const body = dialect.mixed ? interleave(lists, picks) : lists.flat();
    const frames = [...(dialect.earlyStop ? [chunk({}, 'stop')] : []), ...body, ...ENDINGS[dialect.ending]];
    const got = read(
      frames,
      picks.map((pick) => pick * 7),
    ).calls;
    expect(got.map(({ name, args, broken }) => ({ name, args, broken }))).toEqual(calls);
  });
  fc.assert(property, SEEDED);
});

test('arguments that are cut off anywhere never make a call that can run, whatever the finish reason', () => {
  const reasons = fc.constantFrom('length', 'tool_calls', 'stop');
  const property = fc.property(someCalls, lengths, fc.nat(), reasons, (calls, cuts, where, reason) => {
    const { name, args } = calls[0] ?? { name: '', args: '' };
    const pieces = cutUp(args.slice(0, 1 + (where % (args.length - 1))), cuts);
    const frames = pieces.map((piece, at) => fragment({ index: 0, ...(at ? {} : { id: 'a', name }), args: piece }));
    expect(read([...frames, chunk({}, reason)]).calls).toEqual([
      expect.objectContaining({ broken: expect.any(String) }),
    ]);
  });
  fc.assert(property, SEEDED);
});

test('think tags are sorted out wherever the chunks are cut, and only at the start', () => {
  const property = fc.property(lengths, (cuts) => {
    const pieces = cutUp('\n<think>is a < b?</think>\n\nUse <think> tags.', cuts);
    const reply = read([...pieces.map((content) => chunk({ content })), '[DONE]']);
    expect(reply).toMatchObject({ reasoning: 'is a < b?', text: 'Use <think> tags.' });
  });
  fc.assert(property, { ...SEEDED, numRuns: 100 });
});

test.each([
  ['<thinking>Six sevens.</thinking>\n42', 'Six sevens.', '42'],
  ['[THINK]Six [sevens].[/THINK]42', 'Six [sevens].', '42'],
  ['◁think▷Six sevens.◁/think▷42', 'Six sevens.', '42'],
  ['<|channel>thought\nSix sevens.<channel|>42', '\nSix sevens.', '42'],
  ['<|channel|>analysis<|message|>Six.<|end|><|start|>assistant<|channel|>final<|message|>42', 'Six.', '42'],
  ['Six sevens.\n</think>\n\n42', 'Six sevens.', '42'],
  ['Is `a` six?</think>42', 'Is `a` six?', '42'],
  ['</think>\n42', '', '42'],
  ['Six sevens. </think> It is 42.', 'Six sevens.', 'It is 42.'],
  ['A lone ` here.\n</think>\nIt is `42`.', 'A lone ` here.', 'It is `42`.'],
  ['It ends at `</think>` here.', '', undefined],
  ['It ends at </think>, as "</think>" says.', '', undefined],
  ['Like so:\n```\n</think>\n```', '', undefined],
  ['Write <think>a</think>b.', '', undefined],
  ['<thing>a</thing>', '', undefined],
])('%j is sorted into thinking and answer wherever it is cut', (content, reasoning, text = content) => {
  for (const size of [1, 3, 7, 200]) {
    const reply = read([...cutUp(content, [size]).map((piece) => chunk({ content: piece })), '[DONE]']);
    expect(reply).toMatchObject({ reasoning, text });
  }
});

test('a call with no arguments runs, unless the length limit came first', () => {
  const bare = fragment({ index: 0, id: 'a', name: 'list_files', args: '' });
  expect(read([bare, '[DONE]']).calls).toEqual([{ providerId: 'a', name: 'list_files', args: '{}' }]);
  expect(read([bare, chunk({}, 'length')]).calls[0]?.broken).toMatch(/length limit/);
});

test('a call whose every fragment has a new index, or a new id and its name, is still one call', () => {
  const pieces = ['{"comm', 'and":', '"ls"}'];
  const byIndex = pieces.map((args, index) => fragment({ index, name: index ? undefined : 'shell', args }));
  const byId = pieces.map((args, at) => fragment({ index: 0, id: `c${at}`, name: 'shell', args }));
  for (const frames of [byIndex, byId]) {
    expect(read([...frames, '[DONE]']).calls).toMatchObject([{ name: 'shell', args: '{"command":"ls"}' }]);
  }
});

test('arguments past the limit break their call, and are not kept', () => {
  const args = JSON.stringify({ content: 'x'.repeat(MAX_ARGUMENT_CHARS) });
  const [call] = read([fragment({ name: 'write_file', args }), '[DONE]']).calls;
  expect(call?.broken).toMatch(/2,000,000 characters/);
  expect(call?.args.length).toBeLessThan(5000);
});

test('a plain JSON body is a reply, with content in parts and calls that share an id', () => {
  const called = (n: number) => ({ id: 'a', function: { name: 'shell', arguments: { n } } });
  const content = [
    { type: 'thinking', thinking: [{ text: 'Hm.' }] },
    { type: 'text', text: 'Both.' },
  ];
  const body = JSON.stringify({ choices: [{ message: { content, tool_calls: [called(1), called(2)] } }] }, null, 2);
  expect(replay(new ChatDecoder(() => {}), body, [5])).toMatchObject({
    text: 'Both.',
    reasoning: 'Hm.',
    calls: [{ args: '{"n":1}' }, { args: '{"n":2}' }],
  });
});

test('frames are read without blank lines between them, with CRLF, and among keep-alives', () => {
  const lines = [chunk({ content: 'a' }), chunk({ content: 'b' }, 'stop')].map((one) => frame(one).trim());
  for (const raw of [lines.join('\n'), `: ping\r\n\r\ndata: ping\r\n\r\n${lines.join('\r\n\r\n')}`]) {
    expect(replay(new ChatDecoder(() => {}), raw).text).toBe('ab');
  }
});

test.each([
  ['nothing', [], /empty/],
  ['no ending', [chunk({ content: 'Half' })], /ended before/],
  ['only a running count', [{ ...usage(), ...chunk({ content: 'Half' }) }], /ended before/],
  ['a damaged frame', [chunk({ content: 'a' }), '{"choi', '[DONE]'], /damaged/],
  ['an error object', [chunk({ content: 'a' }), { error: { message: 'Upstream died' } }, '[DONE]'], /Upstream died/],
  ['an error for a finish reason', [chunk({ content: 'a' }, 'error'), '[DONE]'], /error/],
])('a stream with %s is a failed attempt that is worth another', (_name, frames, message) => {
  expect(() => read(frames)).toThrow(
    expect.objectContaining({ kind: 'transient', message: expect.stringMatching(message) }),
  );
});
