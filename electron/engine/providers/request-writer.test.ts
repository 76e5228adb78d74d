import { expect, test } from 'vitest';
import type { Reply } from '#shared/calls.ts';
import type { Effort } from '#shared/settings.ts';
import { mapWords } from './blocks.ts';
import { Endpoint } from './endpoint.ts';
import type { ModelInput, Turn } from './input.ts';
import { Model } from './model.ts';
import { type Quirk, suspects } from './quirks.ts';
import { apiOf, type Provider } from './target.ts';

const ANTHROPIC = { baseURL: 'https://api.anthropic.com/v1' };
const IMAGE = { mediaType: 'image/png', base64: 'iVBORw0KGgo=' } as const;
const CALL = { id: 'c', wireId: 'functions.read:0', name: 'read_file', args: '{}' };
const user: Turn = { role: 'user', text: 'Go.' };
const replied = (fields: Partial<Reply> = {}, images?: (typeof IMAGE)[]): Turn => ({
  role: 'assistant',
  reply: { id: 'r', model: 'm', text: 'Look.', reasoning: '', calls: [CALL], ...fields },
  results: [{ outcome: 'ok', output: 'Seen.', images }],
});

/** Writes a request as it is sent after each of the `refusals`. */
function write(
  id: string,
  at: Partial<Provider>,
  more: Partial<ModelInput> = {},
  refusals: string[] = [],
  limit?: number,
) {
  const provider = { name: 'acme', baseURL: 'http://127.0.0.1/v1', ...at };
  const model = new Model(
    { provider, id, ref: id, api: apiOf(provider) },
    new Endpoint(provider, fetch),
    () => undefined,
  );
  const input = { system: 'Shared.', ownSystem: 'Own.', tools: [], turns: [user, replied()], ...more };
  const quirks: Quirk[] = [];
  const written = (...others: Quirk[]) => model.writer(new Set([...quirks, ...others])).write(input, 'key');
  for (const said of refusals) {
    quirks.push(
      ...suspects(said)
        .filter((quirk) => !written(quirk).body().equals(written().body()))
        .slice(0, 1),
    );
  }
  const { path, headers, body } = written();
  return { path, headers, ...JSON.parse(body(limit)) };
}

test.each<[string, Effort | undefined, string | undefined, string | number | undefined]>([
  ['claude-sonnet-5-5', undefined, 'adaptive', undefined],
  ['claude-sonnet-5-5', 'none', 'adaptive', 'low'],
  ['claude-mythos-preview', 'max', 'adaptive', 'max'],
  ['claude-opus-4-7', undefined, undefined, undefined],
  ['anthropic/claude-opus-4.6', 'minimal', 'adaptive', 'low'],
  ['claude-haiku-4-5-20251001', 'high', 'enabled', 16_384],
  ['claude-sonnet-4-20250514', 'max', 'enabled', 24_000],
  ['claude-sonnet-4-5', 'none', undefined, undefined],
  ['kimi-k2', 'low', 'enabled', 2048],
])('%s at effort %s thinks as %s, with %s', (id, effort, type, amount) => {
  const { path, thinking, output_config } = write(id, ANTHROPIC, { effort });
  expect([path, thinking?.type, output_config?.effort ?? thinking?.budget_tokens]).toEqual(['/messages', type, amount]);
});

test('a thinking budget stays below a small output limit, or is left out', () => {
  const budget = (limit: number) =>
    write('claude-haiku-4-5', ANTHROPIC, { effort: 'high' }, [], limit).thinking?.budget_tokens;
  expect([budget(4000), budget(1000)]).toEqual([3000, undefined]);
});

test.each<[string, string, Partial<Provider>, number]>([
  ["Anthropic's API", 'claude-sonnet-5-5', ANTHROPIC, 3],
  ['a gateway', 'bedrock/anthropic.claude-opus-5', {}, 3],
  ['OpenRouter', 'anthropic/claude-opus-5', { baseURL: 'https://openrouter.ai/api/v1' }, 2],
  ['another model', 'gpt-5', {}, 0],
])('cache marks through %s', (_name, id, provider, count) => {
  const marks = (more = {}) => JSON.stringify(write(id, provider, more)).split('"cache_control"').length - 1;
  expect([marks(), marks({ turns: [user] })]).toEqual([count, 0]);
});

const nine = expect.stringMatching(/^[a-z\d]{9}$/);
const third = (message: object) => ({ messages: [{}, {}, message, {}] });

test.each<[string, Partial<ModelInput>, object]>([
  [
    'Function tools with reasoning_effort are not supported here. Use /v1/responses.',
    { effort: 'high' },
    { path: '/responses', reasoning: { effort: 'high' } },
  ],
  ["'reasoning_effort' does not support 'max'.", { effort: 'max' }, { reasoning_effort: 'xhigh' }],
  ["'reasoning_effort' does not support 'none'.", { effort: 'none' }, { reasoning_effort: 'minimal' }],
  ['In thinking mode, `reasoning_content` must be passed back.', {}, third({ reasoning_content: '' })],
  ['Missing `reasoning_content` field in the assistant message.', {}, third({ reasoning_content: '' })],
  [
    'Function call is missing a thought_signature.',
    {},
    third({ tool_calls: [{ extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } } }] }),
  ],
  [
    'Tool call id was x but must be a-z, A-Z, 0-9, with a length of 9.',
    {},
    { messages: [{}, {}, { tool_calls: [{ id: nine }] }, { tool_call_id: nine }] },
  ],
  [
    "Unexpected role 'user' after role 'tool'",
    { turns: [user, replied({}, [IMAGE]), user] },
    { messages: ['system', 'user', 'assistant', 'tool', 'assistant', 'user'].map((role) => ({ role })) },
  ],
])('"%s" is cured', (said, input, cured) => {
  expect(write('m', {}, input)).not.toMatchObject(cured);
  expect(write('m', {}, input, [said])).toMatchObject(cured);
});

test('thinking that a compaction has made stale is dropped by the server, or else by us', () => {
  const id = 'claude-opus-5-5';
  const blocks = [
    { type: 'thinking', from: 0, to: 3, replay: { signature: 's' } },
    { type: 'call', index: 0 },
  ] as const;
  const turns = [user, replied({ model: id, reasoning: 'Hm.', blocks: [...blocks] })];
  expect(write(id, ANTHROPIC, { turns })).toMatchObject({
    headers: { 'anthropic-beta': expect.stringContaining('thinking-binding') },
    thinking: { block_binding: { prefix_mismatch_behavior: 'drop_block' } },
  });
  const refusals = [
    'thinking.adaptive.block_binding: Extra inputs are not permitted',
    'Invalid `signature` in `thinking` block. Set `thinking.block_binding.prefix_mismatch_behavior`.',
  ];
  const { headers, thinking, messages } = write(id, ANTHROPIC, { turns }, refusals);
  expect([headers, thinking]).toEqual([{}, { type: 'adaptive', display: 'summarized' }]);
  expect(messages[1].content).toEqual([{ type: 'tool_use', id: nine, name: 'read_file', input: {} }]);
});

test('replies as version 0.1 stored them go back as they did, and in any other API without their reasoning', () => {
  const thought = { type: 'reasoning', encrypted_content: 'sealed' };
  const items = replied({
    reasoning: 'Hm.',
    replay: { items: [thought, { from: 0, to: 5, phase: 'commentary' }, { call: 0 }] },
  });
  const field = replied({ reasoning: 'Hm.', replay: { field: 'reasoning_content' } });
  const tags = replied({ reasoning: 'Hm.', replay: { field: '<think>' } });
  expect(write('m', { api: 'responses' }, { turns: [items] }).input.slice(1, 4)).toMatchObject([
    thought,
    { content: 'Look.', phase: 'commentary' },
    { call_id: CALL.wireId },
  ]);
  expect(write('m', {}, { turns: [field, tags] }).messages).toMatchObject([
    {},
    { content: 'Look.', reasoning_content: 'Hm.' },
    {},
    { content: '<think>Hm.</think>\n\nLook.' },
    {},
  ]);
  for (const turn of [items, field, tags]) {
    expect(write('m', ANTHROPIC, { turns: [turn] }).messages[0].content).toMatchObject([
      { text: 'Look.' },
      { type: 'tool_use' },
    ]);
  }
});

test('removing a key from one block leaves the later ones whole', () => {
  const blocks = [
    { type: 'text', from: 0, to: 3 },
    { type: 'text', from: 5, to: 8 },
  ] as const;
  const flat = mapWords({ text: 'KEY\n\nend', reasoning: '', calls: [], blocks: [...blocks] }, (text) =>
    text.replace('KEY', '[removed]'),
  );
  expect(flat.blocks.map((block) => block.type === 'text' && flat.text.slice(block.from, block.to))).toEqual([
    '[removed]',
    'end',
  ]);
});
