import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import type { JsonObject } from '#shared/json.ts';
import { startScriptedMcp } from '#testing/mcp-servers.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, refuse, say } from '#testing/scripted-model.ts';
import { resultOf } from './content.ts';
import { portableSchema } from './portable-schema.ts';

const text = { type: 'string' };
const anything = { type: 'string', description: 'Any JSON value, not only a string.' };
const object = (properties: object, ...required: string[]) => ({
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
});
const portable = (schema: object) => portableSchema(schema as JsonObject);

test.each<[string, object | boolean, object]>([
  ['an array without items', { type: 'array' }, { type: 'array', items: anything }],
  ['a tuple', { type: 'array', items: [text, text] }, { type: 'array', items: text }],
  ['a list of types', { type: ['null', 'integer'] }, { type: 'integer', description: 'Can be null.' }],
  ['an optional', { anyOf: [text, { type: 'null' }], default: null }, { ...text, description: 'Can be null.' }],
  ['a union', { oneOf: [text, { type: 'number' }] }, { ...text, description: 'Or: {"type":"number"}' }],
  ['constants', { anyOf: [{ const: 'a' }, { const: 'b' }] }, { ...text, enum: ['a', 'b'] }],
  ['an enum of numbers', { enum: [1, 2] }, { type: 'number', description: 'One of [1,2].' }],
  ['a reference', { $ref: '#/$defs/name', description: 'Who.' }, { ...text, description: 'Who.' }],
  ['a reference to nothing', { $ref: '#/$defs/gone' }, anything],
  ['a pattern', { ...text, pattern: '(?P<a>.)' }, { ...text, description: '(pattern: "(?P<a>.)")' }],
  ['true', true, anything],
  ['a requirement of nothing', object({ a: { ...text, required: true } }, 'a', 'b'), object({ a: text }, 'a')],
  ['allOf', { allOf: [object({ a: text }, 'a'), object({ b: text }, 'b')] }, object({ a: text, b: text }, 'a', 'b')],
  ['a circle', { $ref: '#/$defs/node' }, object({ next: { type: 'object', description: 'Another node.' } })],
])('%s becomes a schema that providers take', (_, given, expected) => {
  const $defs = { name: text, node: object({ next: { $ref: '#/$defs/node' } }) };
  expect(portable({ ...object({ x: given }), $defs })).toEqual(object({ x: expected }));
});

test('a union at the top becomes one object that says which properties go together', () => {
  expect(portable({ anyOf: [object({ id: text }, 'id'), object({ url: text }, 'url')] })).toEqual({
    ...object({ id: text, url: text }),
    description: 'Needs one of these sets of properties: (id) or (url).',
  });
});

test('any schema, however broken, comes out with one type everywhere', () => {
  const leaves = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('array', 'object', 'null', '#', '#/items'));
  const keys = fc.constantFrom(...'type items properties anyOf allOf enum const $ref required x'.split(' '));
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(
      keys,
      fc.oneof({ maxDepth: 4 }, leaves, tie('schema'), fc.array(tie('schema'), { maxLength: 3 })),
    ),
  }));
  const check = ({
    type,
    items,
    properties = {},
    description: _,
    enum: _choices,
    required: _names,
    ...rest
  }: JsonObject) => {
    expect([type, rest]).toEqual([expect.stringMatching(/^(object|array|string|number|integer|boolean)$/), {}]);
    for (const inner of [...(type === 'array' ? [items] : []), ...Object.values(properties ?? {})])
      check(inner as JsonObject);
  };
  fc.assert(fc.property(schema, (given) => check(portable(given))));
});

test('references that fan out stay small', () => {
  const level = (n: number) => object({ a: { $ref: `#/$defs/${n + 1}` }, b: { $ref: `#/$defs/${n + 1}` } });
  const $defs = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [n, level(n)]));
  expect(JSON.stringify(portable({ ...level(0), $defs })).length).toBeLessThan(50_000);
});

test.each([
  ['Found 1 order.', { orders: [77] }, 'Found 1 order.\n{"orders":[77]}'],
  ['{\n  "a": 1\n}', { a: 1 }, '{\n  "a": 1\n}'],
  ['Two\nlines', { result: 'Two\nlines' }, 'Two\nlines'],
])('structured content beside %j is passed on once', (said, structuredContent, output) => {
  expect(resultOf({ content: [{ type: 'text', text: said }], structuredContent }).output).toBe(output);
});

async function shop(tools: object[], settings: object = AUTO) {
  const called: unknown[] = [];
  const mcp = await startScriptedMcp({
    'tools/list': () => ({ tools }),
    'tools/call': ({ params }) => ({ structuredContent: { count: called.push([params.name, params.arguments]) } }),
  });
  onTestFinished(mcp.close);
  return { called, rig: await startRig({ ...settings, mcpServers: { shop: { url: mcp.url } } }) };
}

test("arguments reach the server with its own schema's names and types", async () => {
  const properties = { $top: { type: 'integer' }, 'ids[]': { type: 'array' }, owner: { type: ['string', 'null'] } };
  const union = { anyOf: [object({ id: { type: 'integer' } }, 'id'), object({ all: { type: 'boolean' } }, 'all')] };
  const { rig, called } = await shop([
    { name: 'set', inputSchema: object(properties, '$top') },
    { name: 'get', inputSchema: union },
  ]);
  rig.model.script([
    call(['mcp__shop__set', { _top: '5', ids__: '[1]', owner: null }], ['mcp__shop__get', { id: '7' }]),
  ]);
  await rig.run();
  expect(called).toEqual([
    ['set', { $top: 5, 'ids[]': [1], owner: null }],
    ['get', { id: 7 }],
  ]);
});

const many = [
  ...Array.from({ length: 200 }, (_, n) => ({ name: `list_${n}`, description: 'Lists orders.' })),
  { name: 'refund', description: 'Pays back an order.', inputSchema: object({ cents: { type: 'integer' } }) },
];

test('very many tools are looked up, and rules and approvals judge the real one', async () => {
  const permissions = { mode: 'edits', rules: [{ action: 'deny', tool: 'mcp__shop__list_*' }] };
  const { rig, called } = await shop(many, { permissions });
  const through = (name: string, args = {}) => call(['mcp_call_tool', { name, arguments: args }]);
  rig.model.script([
    call(['mcp_find_tools', { query: 'pay back orders' }]),
    through('mcp__shop__list_1'),
    through('shell', { command: 'true' }),
    through('mcp__shop__refund', { cents: '5' }),
  ]);
  const id = await rig.start();
  await expect.poll(rig.requests).toMatchObject([{ tool: 'mcp__shop__refund', subject: 'shop: refund {"cents":5}' }]);
  await rig.call('requests.answer', { requestIds: [rig.requests()[0].id], answer: { kind: 'allow' } });
  await rig.idle(id);
  expect(rig.model.requests[0]?.tools.filter((name) => /^mcp_(_|find|call)/.test(name))).toEqual([
    'mcp_find_tools',
    'mcp_call_tool',
  ]);
  expect(rig.events(id, 'result').map(({ result }) => result)).toMatchObject([
    { output: expect.stringMatching(/^\{"name":"mcp__shop__refund".*"cents"/) },
    { outcome: 'denied' },
    { output: expect.stringContaining('There is no MCP tool "shell"') },
    { outcome: 'ok' },
  ]);
  expect(called).toEqual([['refund', { cents: 5 }]]);
});

test('an agent finds and calls only the tools that it is given', async () => {
  const { rig, called } = await shop(many);
  rig.put('.claude/agents/lister.md', '---\ndescription: Lists.\ntools: mcp__shop__list_*\n---\nList.');
  rig.model.script([call(['mcp_find_tools', {}], ['mcp_call_tool', { name: 'mcp__shop__refund' }])]);
  await rig.run('Begin.', { agent: 'lister' });
  const [names, refusal] = rig.model.requests[1]?.results ?? [];
  expect([names?.split(', ').length, refusal, called]).toEqual([200, expect.stringContaining('no MCP tool'), []]);
});

test.each<[string, (at: number) => string, string[]]>([
  ['its name', () => "Invalid schema for function 'mcp__shop__bad': no.", ['mcp__shop__bad_not']],
  ['its place', (at) => `tools.${at}.custom.input_schema: JSON schema is invalid`, ['mcp__shop__bad_not']],
  ['its place in a list', (at) => `tools[0].function_declarations[${at}].parameters: no`, ['mcp__shop__bad_not']],
  ['nothing but its schema', () => 'JSON schema conversion failed', []],
])('a tool that the provider refuses by %s is left out, and the person is told', async (_, objection, left) => {
  const { rig } = await shop([{ name: 'bad' }, { name: 'bad_not' }]);
  rig.model.script(({ tools }) => {
    const at = tools.indexOf('mcp__shop__bad');
    return at < 0 ? say('Fine.') : refuse(400, objection(at));
  });
  const id = await rig.run();
  expect(rig.events(id, 'reply')).toMatchObject([{ reply: { text: 'Fine.' } }]);
  expect(rig.model.requests.at(-1)?.tools.filter((name) => name.startsWith('mcp__'))).toEqual(left);
  expect(rig.events(id, 'notice')).toMatchObject([{ text: expect.stringContaining('without mcp__shop__bad') }]);
});
