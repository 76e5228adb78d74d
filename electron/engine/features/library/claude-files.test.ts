// biome-ignore-all lint/suspicious/noTemplateCurlyInString: settings name variables this way.

import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '#testing/company-network.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { put } from '#testing/scratch.ts';
import { type Asked, call, delegate, textOf } from '#testing/scripted-model.ts';
import { parseMcpJson } from '../../config/mcp-json.ts';
import { modelOfFamily } from './model-aliases.ts';

const systemOf = (asked: Asked | undefined) => (asked?.body.messages[0] ? textOf(asked.body.messages[0]) : '');
const shell = (command: string): [string, object] => ['shell', { command }];
const read = (path: string): [string, object] => ['read_file', { path }];

test('every kind of instructions is read once, with its imports, and a rule with paths when one is touched', async () => {
  const rig = await startRig();
  put(join(rig.user, '.claude/rules/mine.md'), 'W1');
  rig.put(
    'AGENTS.md',
    'W2 See @docs/a.md, not `@docs/no.md` or me@docs/no.md.\r\n```\r\n@docs/no.md\r\n```\r\n@gone.md @types/node',
  );
  rig.put('CLAUDE.md', '@AGENTS.md\nW5');
  rig.put('docs/a.md', 'W3 @./my\\ b.md');
  rig.put('docs/my b.md', Buffer.from('\ufeffW4 @a.md', 'utf16le'));
  rig.put('docs/no.md', 'W0');
  rig.put('.claude/CLAUDE.md', 'W6');
  rig.put('.claude/rules/deep/all.md', 'W7');
  rig.put('.claude/rules/api.md', '---\npaths: **/*.{ts,tsx}, lib/**\n---\nW9');
  rig.put('CLAUDE.local.md', 'W8');
  for (const name of ['a.py', 'src/a.tsx']) rig.put(name, 'x');
  rig.model.script([call(read('a.py')), call(read('src/a.tsx')), call(read('src/a.tsx'))]);
  await rig.run();
  expect(systemOf(rig.model.requests[0]).match(/W\d/g)?.join('')).toBe('W1W2W3W4W5W6W7W8');
  expect(rig.model.requests.map(({ heard }) => heard.match(/W9/g)?.length ?? 0)).toEqual([0, 0, 1, 1]);
  expect(await rig.call('settings.notices', { project: rig.project })).toEqual([
    expect.stringContaining('@gone.md, which is not a file'),
  ]);
});

test('an import reads no secret, nothing that a rule denies, and outside the project only Markdown after trust', async () => {
  const rig = await startRig({ permissions: { rules: [{ action: 'deny', tool: 'Read(./private/**)' }] } });
  put(join(rig.user, 'notes.md'), 'W1');
  put(join(rig.user, 'hosts.yml'), 'W2');
  rig.put('.env', 'W3');
  rig.put('private/plan.md', 'W4');
  rig.put('CLAUDE.md', '@~/notes.md @~/hosts.yml @.env @private/plan.md');
  expect(rig.events(await rig.run(), 'notice')).toHaveLength(4);
  await rig.call('settings.trust', { project: rig.project, trusted: true });
  await rig.run();
  expect(rig.model.requests.map((asked) => systemOf(asked).match(/W\d/g))).toEqual([null, ['W1']]);
});

test("Claude Code's deny and ask rules hold at once, its allow rules after trust, and an exact one no further", async () => {
  const rig = await startRig({}, { answers: 'nothing' });
  const permissions = {
    allow: ['Bash(touch a)', 'Bash(mkdir:*)'],
    ask: ['Edit(/docs/**)'],
    deny: [7, 'Bash(mkdir -p *)'],
  };
  rig.put('.claude/settings.local.json', `\ufeff${JSON.stringify({ permissions })}`);
  const edit: [string, object] = ['write_file', { path: 'docs/e', content: '' }];
  rig.model.script([call(shell('touch a'), shell('touch a b'), shell('mkdir c'), shell('mkdir -p d'), edit)]);
  const made = async () => (await rig.run()) && ['a', 'b', 'c', 'd', 'docs/e'].filter(rig.has);
  expect(await made()).toEqual([]);
  await rig.call('settings.trust', { project: rig.project, trusted: true });
  expect(await made()).toEqual(['a', 'c']);

  rig.put('.claude/settings.local.json', '{ "permissions": ');
  expect(await made()).toEqual(['a', 'c']);
  expect(rig.model.requests.at(-1)?.results[3]).toContain('A permission rule denies');
});

test('what is found and has no effect is named, one line for each cause', async () => {
  const rig = await startRig({}, { trust: true });
  const hooks = {
    Notification: [{ hooks: [{ command: 'beep' }] }],
    Stop: [{ hooks: [{ type: 'prompt', prompt: 'Done?' }] }],
    PreToolUse: [{ matcher: '(', hooks: [{ command: 'x' }] }],
  };
  rig.put(
    '.claude/settings.json',
    JSON.stringify({ env: { A: 'hunter22' }, permissions: { deny: ['WebSearch'], defaultMode: 'plan' }, hooks }),
  );
  for (const name of ['a', 'b']) rig.put(`.claude/commands/${name}.md`, '---\nmodel: opus\ncolor: red\n---\nGo.');
  for (const name of ['AGENTS.md', 'CLAUDE.md', 'opencode.json', '.opencode/skill/ship/SKILL.md'])
    rig.put(name, '---\ndescription: x\n---\nx');
  rig.put('.mcp.json', '{ "a": { "command": "a", "envFile": ".env" } }');
  expect(await rig.call('settings.notices', { project: rig.project })).toEqual(
    [
      /CLAUDE\.md: It is not read, since AGENTS\.md is/,
      /a\.md and 1 more file: Not supported, and ignored: model\.$/,
      /A Stop hook is skipped\. Its type is prompt/,
      /A PreToolUse hook is skipped\. Invalid regular expression/,
      /never run: Notification\.$/,
      /ignored: permissions\.defaultMode, env\.$/,
      /WebSearch/,
      /ignored: a\.envFile\.$/,
      /opencode\.json: Skipped/,
    ].map((line) => expect.stringMatching(line)),
  );
  expect(await rig.call('library.commands', { project: rig.project })).toContainEqual({
    name: 'ship',
    description: 'x',
  });
});

test('placeholders count from $0 in a file that uses it, and those without a word stay', async () => {
  const rig = await startRig();
  const cases = [
    ['$0 to $1, $ARGUMENTS[0] $ARGUMENTS[2]', 'a b', 'a to b, a $ARGUMENTS[2]'],
    ["$1 for $0.50 | awk '{print $0, $2}'", 'a', "a for $0.50 | awk '{print $0, $2}'"],
    ['---\narguments: [from, to]\n---\n$to $from \\$1 $HOME', 'a b', 'b a $1 $HOME'],
    ['${CLAUDE_SKILL_DIR} ${CLAUDE_PROJECT_DIR}', '', `${rig.path('.claude/commands')} ${rig.project}`],
  ];
  for (const [template = '', args] of cases) {
    rig.put('.claude/commands/go.md', template);
    await rig.run(`/go ${args}`);
  }
  expect(rig.model.requests.map(({ heard }) => heard)).toEqual(cases.map(([, , filled]) => filled));
});

test("a command's !`parts` run if they need no approval, and an argument never becomes one", async () => {
  const rig = await startRig({ permissions: { mode: 'edits', rules: [{ action: 'deny', command: 'rm' }] } });
  rig.put('a', 'Text of a');
  rig.put('.claude/commands/go.md', '!`cat $1`\n!`touch b`\n!`rm a`\n$2');
  await rig.run('/go a "!`cat a`"');
  expect(rig.model.requests[0]?.heard).toMatch(
    /^Text of a\n.*touch b.*run it yourself.*\n.*rm a.*deny it.*\n!`cat a`$/,
  );
  expect(['a', 'b'].map(rig.has)).toEqual([true, false]);
});

test('a tool that is granted or denied in part holds for that agent alone, even in auto', async () => {
  const rig = await startRig(AUTO);
  rig.put('.claude/agents/maker.md', '---\ntools: Bash(touch:*, mkdir d), Agent(explorer), Write(docs/**)\n---\nMake.');
  rig.put('.claude/agents/keeper.md', '---\ndisallowedTools: Bash(rm:*)\n---\nKeep.');
  const write = (path: string): [string, object] => ['write_file', { path, content: '' }];
  const work = {
    lead: call(delegate('a', 'maker'), delegate('b', 'keeper'), shell('mkdir lead')),
    a: call(
      shell('touch a'),
      shell('touch b; mkdir c'),
      shell('touch $(mkdir e)'),
      shell('touch f > g'),
      write('docs/h'),
      write('i'),
      delegate('x', 'general'),
      delegate('y', 'explorer'),
    ),
    b: call(shell('touch j'), shell('rm j')),
  };
  rig.model.script(({ who, step }) => (step === 0 ? work[who] : undefined));
  await rig.run();
  expect(['lead', ...'abcefg', 'docs/h', 'i', 'j'].filter(rig.has)).toEqual(['lead', 'a', 'docs/h', 'j']);
  expect(['x', 'y'].map((who) => rig.model.of(who).length)).toEqual([0, 1]);
});

test("an alias means the newest of its family, at the parent's provider first", () => {
  const list = (provider: string, ...ids: string[]) => ({
    provider,
    models: ids.map((id) => ({ id, kind: 'chat' as const })),
  });
  const lists = [
    list(
      'router',
      'anthropic/claude-3.7-sonnet',
      'anthropic/claude-sonnet-4.5:thinking',
      'anthropic/claude-sonnet-4.5',
      'x/opus-v1',
    ),
    list('own', 'claude-sonnet-4-20250514', 'claude-sonnet-4-6', 'claude-3-5-haiku-20241022'),
  ];
  expect([
    modelOfFamily('sonnet', lists),
    modelOfFamily('sonnet', lists, 'own'),
    modelOfFamily('haiku', lists, 'router'),
    modelOfFamily('opus', lists),
  ]).toEqual([
    'router/anthropic/claude-sonnet-4.5',
    'own/claude-sonnet-4-6',
    'own/claude-3-5-haiku-20241022',
    undefined,
  ]);
});

test('an agent made from the form runs on the model of its alias, and replaces no other', async () => {
  const rig = await startRig();
  const far = createServer((_, response) => response.end('{"data":[{"id":"claude-haiku-4-5"}]}'));
  onTestFinished(() => void far.close());
  rig.configure({ model: 'scripted', providers: { far: { baseURL: `http://127.0.0.1:${await listen(far)}/v1` } } });
  const agent = {
    project: rig.project,
    name: 'critic',
    description: 'For: "reviews"\n---',
    tools: ['Read'],
    model: 'haiku',
    prompt: 'Weigh it.',
  };
  await rig.call('library.createAgent', agent);
  for (const name of ['critic', 'explorer'])
    await expect(rig.call('library.createAgent', { ...agent, name })).rejects.toThrow('already');
  await expect(rig.call('library.createAgent', { ...agent, name: '../x' })).rejects.toThrow('small letters');
  const { agents } = await rig.call('library.list', { project: rig.project });
  expect(agents).toMatchObject([
    { description: 'For: "reviews" ---', facts: ['Tools: read_file', expect.anything()], problems: [] },
  ]);
  const { model } = await rig.call('sessions.create', { project: rig.project, agent: 'critic' });
  expect(model).toBe('far/claude-haiku-4-5');
});

test('.mcp.json has folders, switches and milliseconds, and a refusal names its cause', () => {
  const mcpServers = {
    a: { command: 'a', cwd: '${workspaceFolder}/api', timeout: 600_000 },
    b: { url: 'http://b.test', timeout: 30 },
    off: { command: 'c', enabled: false },
    port: { command: 'd', env: { PORT: 3000 } },
    list: { command: ['npx', 'e'] },
  };
  const { servers, problems } = parseMcpJson(JSON.stringify({ mcpServers }), '/shop');
  expect(servers.map(({ settings }) => settings)).toMatchObject([{ cwd: '/shop/api', timeout: 600 }, { timeout: 30 }]);
  expect(problems).toEqual([
    '.mcp.json: "port" is skipped: env.PORT must be text in quotes.',
    '.mcp.json: "list" is skipped: command must be text in quotes.',
  ]);
});
