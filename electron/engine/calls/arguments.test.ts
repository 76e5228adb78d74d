import { expect, test } from 'vitest';
import { z } from 'zod';
import { findTool, resolveCall } from './arguments.ts';
import { defineTool, type Tool } from './tool.ts';

const rest = { description: '', kind: 'other', label: () => '', run: () => '' } as const;
const tools: Tool[] = [
  defineTool({
    ...rest,
    name: 'copy',
    input: z.object({
      path: z.string(),
      depth: z.int().nullish(),
      keep_old: z.boolean().nullish(),
      tags: z.array(z.string()).nullish(),
    }),
    aliases: { path: ['file_path'], ignored: ['verbose'] },
    redirect: ({ path }) => (path.startsWith('@') ? { tool: path.slice(1), args: { id: '1' } } : undefined),
  }),
  defineTool({
    ...rest,
    name: 'mcp__shop__order',
    input: z.record(z.string(), z.unknown()),
    foreignSchema: {
      type: 'object',
      properties: {
        id: { type: 'integer' },
        code: { type: ['string', 'number'] },
        rows: { anyOf: [{ type: 'array', items: { $ref: '#/$defs/row' } }, { type: 'null' }] },
        extra: { type: 'object' },
        to: { type: 'object', properties: { city: { type: 'string' } }, additionalProperties: false },
        loop: { $ref: '#/properties/loop' },
      },
      required: ['shop'],
      $defs: { row: { type: 'object', properties: { price: { type: 'number' } } } },
    },
  }),
];
const resolve = (name: string, args: unknown) => resolveCall(tools, { id: '1', name, args: JSON.stringify(args) });

test.each<[string, unknown, object]>([
  ['copy', { path: '2', depth: ' 2', keep_old: 'False' }, { path: '2', depth: 2, keep_old: false }],
  ['copy', { path: 'null', depth: '', tags: '["a", "b"]' }, { path: 'null', tags: ['a', 'b'] }],
  ['copy', { path: 'a', tags: "['a', 'b']" }, { path: 'a', tags: ['a', 'b'] }],
  ['copy', { path: 'a', tags: '12' }, { path: 'a', tags: ['12'] }],
  ['copy', { filePath: 'a', keepOld: true }, { path: 'a', keep_old: true }],
  ['copy', { path: 'a', file_path: 'a' }, { path: 'a' }],
  ['copy', { path: null, file_path: 'a' }, { path: 'a' }],
  ['copy', { path: 'a', explanation: 'why', cwd: null, env: {}, verbose: true }, { path: 'a' }],
  ['copy', '{"path": "a"}', { path: 'a' }],
  ['copy', { path: '@mcp__shop__order' }, { id: 1 }],
  ['mcp__shop__order', { id: null, code: '007', loop: '1' }, { code: '007', loop: '1' }],
  ['mcp__shop__order', { id: '12345678901234567890' }, { id: '12345678901234567890' }],
  [
    'mcp__shop__order',
    { rows: '[{"price": "1.5"}]', extra: '{"a": "1"}' },
    { rows: [{ price: 1.5 }], extra: { a: '1' } },
  ],
  ['mcp__shop__order', { shop: 'a', thought: 'why' }, { shop: 'a' }],
])('%s takes %j', (name, args, input) => {
  expect(resolve(name, args).input).toEqual(input);
});

test.each<[string, unknown, string]>([
  ['copy', { path: 'a', dry_run: true }, '- dry_run: there is no such argument'],
  ['copy', { path: 'a', recursive: false }, 'Its arguments are: path, depth, keep_old, tags.'],
  ['copy', { path: 'a', constructor: 1 }, '- constructor: there is no such argument'],
  ['copy', { path: 'a', file_path: 'b' }, '- path and file_path:'],
  ['copy', { path: 'a', depth: '1,000' }, '- depth:'],
  ['copy', { path: 'a', depth: '1.5' }, '- depth:'],
  ['copy', { path: 'a', tags: 'a, b' }, '- tags:'],
  ['copy', { path: '@apply_patch' }, 'You have no tool "apply_patch"'],
  ['mcp__shop__order', { rows: [{ price: 1, currency: 'EUR' }] }, '- rows.0.currency:'],
  ['mcp__shop__order', { rows: [{ price: 1, title: 'Tea' }] }, '- rows.0.title:'],
  ['mcp__shop__order', { to: { city: 'Oslo', floor: 2 } }, '- to.floor:'],
  ['mcp__shop__order', { id: 1, dry_run: true }, '- dry_run:'],
  ['mcp__shop__order', { id: 1, comment: 'Ring twice' }, '- comment:'],
])('%s refuses %j by name', (name, args, fault) => {
  expect(() => resolve(name, args)).toThrow(fault);
});

test('a name finds its tool through template tokens, and never another tool', () => {
  const found = (name: string) => findTool(tools, name)?.name;
  const stuck = [
    'copy<|channel|>commentary',
    'functions.copy:0',
    '<|tool_call_begin|>functions.copy',
    'assistant<|channel|>commentary to=functions.copy <|constrain|>json',
    '[TOOL_CALLS]copy[ARGS]',
    'function<｜tool▁sep｜>copy\n',
    '<function=copy>',
    'default_api:copy',
  ];
  expect(stuck.map(found)).toEqual(stuck.map(() => 'copy'));
  expect(['github.copy', 'copy_all', 'copy mcp__shop__order', 'functions.'].filter(found)).toEqual([]);
});
