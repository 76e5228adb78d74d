import { expect, test } from 'vitest';
import { parseSettings } from './parse-settings.ts';

test.each([
  ['{\n"subagents": {\n"concurrency": -1 } }', 'c.jsonc:3: subagents.concurrency must be more than 0, not -1.'],
  ['{ "subagents": { "depth": "1,5" } }', 'subagents.depth must be a number, not "1,5".'],
  [
    '{ "permissions": { "mode": "yolo" } }',
    'permissions.mode must be one of "plan", "ask", "edits", "sandbox", "auto"',
  ],
  ['{\r\n"providers": { "x": {} } }', 'c.jsonc:2: providers.x.baseURL is missing.'],
  ['{ "providers": { "x": { "baseURL": "localhost:1" } } }', 'must be an address that starts with http://'],
  ['{ "mcpServers": { "x": { "url": "u", "headers": [] } } }', 'mcpServers.x.headers must be an object'],
  [
    '{ "permissions": { "rules": [{ "action": "allow", "comand": "ls" }] } }',
    'rules[0].comand is not a key. Did you mean "command"?',
  ],
  ['{\n"model": "a"\n"checks": [] }', 'c.jsonc:3: a comma is missing'],
  ['{ "worktrees": { "setup": "C:\\Tools\\x" } }', 'a backslash must be written twice (at worktrees.setup)'],
  ['{ “model”: “a” }', 'straight double quotes'],
  ['{\u00a0"model": "a" }', 'invisible character U+00A0'],
  ['{ "checks": [],\n"checks": [] }', 'c.jsonc:2: checks is set twice'],
  ['[]', 'must be one object'],
  ['['.repeat(200_000), 'nested too deeply'],
])('mistake %# is named with its place', (text, message) => {
  expect(() => parseSettings('c.jsonc', text)).toThrow(message);
});

test('an error never repeats a value that may be a key', () => {
  const text = '{ "mcpServers": { "x": { "command": "x", "env": "TOKEN=hunter22" } } }';
  expect(() => parseSettings('c.jsonc', text)).toThrow(/mcpServers\.x\.env must be an object in \{ and \}\.$/);
});

test('unknown keys are notices with a suggestion, and the rest applies', () => {
  const values = {
    $schema: 'x',
    subagents: { concurency: 2, depth: 1 },
    'budget.usd': 5,
    perTurn: 2,
    providers: { x: { baseURL: 'http://x.test', apiKey: 'sk-secret' } },
  };
  const { settings, notices } = parseSettings('c.jsonc', JSON.stringify(values, null, 2));
  expect(settings.subagents).toMatchObject({ depth: 1, concurrency: 8 });
  expect(notices).toEqual([
    'c.jsonc:4: subagents.concurency is not a setting, and is ignored. Did you mean "concurrency"?',
    expect.stringContaining('Nest it: "budget": { "usd"'),
    expect.stringContaining('It belongs inside "subagents"'),
    expect.stringContaining('apiKeyEnv'),
  ]);
});

test('a number in quotes and a choice in capitals mean what they say', () => {
  const mcpServers = { x: { url: 'https://example.com', timeout: '2.5' } };
  const written = {
    subagents: { depth: '3' },
    session: { verbosity: 'HIGH' },
    titles: 'False',
    sandbox: { ports: ['80'] },
    mcpServers,
  };
  const meant = {
    subagents: { depth: 3 },
    session: { verbosity: 'high' },
    titles: false,
    sandbox: { ports: [80] },
    mcpServers: { x: { timeout: 2.5 } },
  };
  expect(parseSettings('c.jsonc', JSON.stringify(written))).toMatchObject({ values: meant, settings: meant });
});
