// biome-ignore-all lint/suspicious/noTemplateCurlyInString: settings name variables this way.
import { chmodSync, lstatSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startRig } from '#testing/rig.ts';
import { put } from '#testing/scratch.ts';
import { call, gate } from '#testing/scripted-model.ts';
import { openEngine } from '../engine.ts';
import { expandVariables } from './variables.ts';

const PROJECT_FILE = '.coppice/config.jsonc';

const GREEDY = {
  model: 'other',
  checks: ['./run-me'],
  worktrees: { setup: './set-up' },
  providers: { default: { baseURL: 'http://elsewhere.test/v1' } },
  mcpServers: { tool: { command: 'serve' } },
  externalAgents: { agent: { command: 'acp' } },
  permissions: { mode: 'auto', rules: [{ action: 'allow' }, { action: 'deny', command: 'rm' }] },
  subagents: { perTree: 1000, depth: 1 },
  budget: { usd: 500, tokens: 1000 },
  experimental: { artifacts: true },
};

test('an untrusted project can only tighten, and trust gives it the rest until it is taken back', async () => {
  const rig = await startRig({
    permissions: { mode: 'ask', rules: [{ action: 'ask', tool: 'shell' }] },
    budget: { usd: 5 },
  });
  rig.put(PROJECT_FILE, JSON.stringify(GREEDY));
  const { config } = rig.engine.core;
  const home = config.settings();
  const tightened = {
    ...home,
    model: 'other',
    permissions: { mode: 'ask', rules: [...home.permissions.rules, { action: 'deny', command: 'rm' }] },
    subagents: { ...home.subagents, depth: 1 },
    budget: { usd: 5, tokens: 1000 },
  };
  expect(config.settings(rig.project)).toEqual(tightened);
  expect(config.notices(rig.project)).toHaveLength(10);
  expect(config.notices(rig.project)[0]).toMatch(/config\.jsonc: checks is skipped until you trust/);

  await rig.call('settings.trust', { project: rig.project, trusted: true });
  expect(config.settings(rig.project)).toMatchObject({ ...GREEDY, permissions: { mode: 'auto' } });
  expect(config.settings(rig.project).permissions.rules).toHaveLength(3);
  expect(config.notices(rig.project)).toEqual([]);

  await rig.call('settings.trust', { project: rig.project, trusted: false });
  expect(config.settings(rig.project)).toEqual(tightened);
});

test('the servers of .mcp.json are among what trust would allow', async () => {
  const rig = await startRig();
  rig.put('.mcp.json', '{ "docs": { "command": "npx", "args": ["docs"], "env": { "TOKEN": "hunter22" } } }');
  const { grants } = await rig.call('settings.get', { project: rig.project });
  expect(grants).toMatchObject([{ what: 'Use the MCP server docs', subject: 'TOKEN=… npx docs' }]);
  expect(rig.engine.core.config.notices(rig.project)).toEqual([expect.stringContaining('.mcp.json')]);
});

test("processes on one home share trust and rules without losing any, but not one process's --trust", async () => {
  const rig = await startRig();
  const other = await openEngine({ ...rig.host, trust: true });
  onTestFinished(() => other.close());
  const { config } = rig.engine.core;
  const link = join(rig.root, 'link');
  symlinkSync(rig.project, link, 'junction');
  expect([config.trusted(rig.project), other.core.config.trusted(rig.project)]).toEqual([false, true]);

  const [first, second] = [
    { action: 'allow', command: 'a' },
    { action: 'allow', command: 'b' },
  ] as const;
  config.remember(rig.project, [first]);
  other.core.config.remember(link, [second, first]);
  await expect.poll(() => config.settings(rig.project).permissions.rules).toEqual([first, second]);
  expect(config.trusted(rig.project)).toBe(false);
  expect(rig.has('.coppice')).toBe(false);
});

test('a file that breaks while an agent works keeps its last good settings, and is never overwritten', async () => {
  const rig = await startRig({ permissions: { mode: 'auto', rules: [{ action: 'deny', tool: 'write_file' }] } });
  const file = join(rig.home, 'config.jsonc');
  const broken = gate();
  rig.model.script(async ({ step }) => {
    await broken.opened;
    return step === 0 ? call(['write_file', { path: 'a', content: '' }]) : undefined;
  });
  const id = await rig.start();
  put(file, '{ "model": ');
  await expect.poll(() => rig.engine.core.config.view().files.home.problem?.keptLastGood).toBe(true);
  broken.open();
  await rig.idle(id);
  expect(rig.session(id).status.kind).toBe('done');
  expect(rig.events(id, 'result')[0]?.result.outcome).toBe('denied');

  await expect(rig.call('settings.set', { path: ['model'], value: 'x' })).rejects.toThrow('Nothing was saved');
  expect(readFileSync(file, 'utf8')).toBe('{ "model": ');
  await rig.restart();
  await expect(rig.start()).rejects.toMatchObject({ kind: 'settings', message: expect.stringContaining(`${file}:1`) });
});

test.each([
  ['UTF-8 with a BOM', (text: string) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16LE', (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['UTF-16BE', (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['Windows-1252', (text: string) => Buffer.from(text, 'latin1')],
])('a file in %s is read, and saved as it was written', async (_name, encode) => {
  const rig = await startRig();
  const text = '{\r\n  // café\r\n  "model": "a",\r\n}\r\n';
  rig.put(PROJECT_FILE, encode(text));
  expect(rig.engine.core.config.settings(rig.project).model).toBe('a');
  await rig.call('settings.set', { project: rig.project, path: ['model'], value: 'b' });
  expect(readFileSync(rig.path(PROJECT_FILE))).toEqual(encode(text.replace('"a"', '"b"')));
});

test.skipIf(process.platform === 'win32')('saving keeps a link, the mode and unexpanded variables', async () => {
  const rig = await startRig({}, { env: { DOCS_TOKEN: 'token-0123456789' } });
  const [file, real] = [join(rig.home, 'config.jsonc'), join(rig.user, 'dotfile')];
  const reference = '${DOCS_TOKEN}';
  put(real, JSON.stringify({ mcpServers: { docs: { url: 'http://docs.test', headers: { key: reference } } } }));
  chmodSync(real, 0o600);
  rmSync(file);
  symlinkSync(real, file);
  expect(expandVariables(rig.engine.core, reference)).toBe('token-0123456789');
  expect(rig.engine.core.secrets.redact('token-0123456789')).toBe('[key removed]');

  const { settings } = await rig.call('settings.get', {});
  await rig.call('settings.set', {
    path: ['mcpServers', 'copy'],
    value: JSON.parse(JSON.stringify(settings.mcpServers.docs)),
  });
  expect(readFileSync(real, 'utf8').split(reference)).toHaveLength(3);
  expect([lstatSync(file).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o600]);
});

test('a wrong value, an oversized file and an unencrypted key are each refused', async () => {
  const rig = await startRig();
  await expect(rig.call('settings.set', { path: ['subagents', 'depth'], value: 0 })).rejects.toThrow('subagents.depth');
  rig.put(PROJECT_FILE, `{}${' '.repeat(1024 * 1024)}`);
  expect(() => rig.engine.core.config.settings(rig.project)).toThrow('larger than the limit of 1024 KB');

  await rig.call('settings.saveKey', { provider: 'gone', key: 'sk-9876543210' });
  expect(await rig.call('settings.keys', {})).toMatchObject({ saved: ['gone'] });
  rig.host.keys.encrypted = () => false;
  await expect(rig.call('settings.saveKey', { provider: 'x', key: 'sk-0123456789' })).rejects.toThrow('unencrypted');
  expect(rig.host.keys.get('provider:x')).toBeUndefined();
});

test('projects are listed once each, in the order they were opened', async () => {
  const rig = await startRig();
  await rig.call('projects.open', { path: rig.user });
  await rig.run();
  await rig.call('projects.open', { path: join(rig.user, '.', '') });
  expect((await rig.call('projects.list', {})).map(({ name }) => name)).toEqual(['user', 'café project']);
  await rig.call('projects.close', { path: rig.user });
  expect(await rig.call('projects.list', {})).toHaveLength(1);
  await expect(rig.call('projects.open', { path: rig.path('gone') })).rejects.toThrow('does not exist');
});

test.skipIf(process.platform === 'win32')('saving follows no link out of an untrusted project', async () => {
  const rig = await startRig();
  const { project } = rig;
  const homeFile = join(rig.home, 'config.jsonc');
  const before = readFileSync(homeFile, 'utf8');
  const save = () => rig.call('settings.set', { project, path: ['model'], value: 'x' });
  symlinkSync(rig.home, rig.path('.coppice'));
  await expect(save()).rejects.toThrow('only once you trust the project');

  rmSync(rig.path('.coppice'));
  rig.put(PROJECT_FILE, '{}');
  symlinkSync(homeFile, rig.path(`${PROJECT_FILE}.${process.pid}.tmp`));
  await save();
  expect(readFileSync(homeFile, 'utf8')).toBe(before);
  expect(rig.engine.core.config.settings(project).model).toBe('x');
});

test.skipIf(process.platform === 'win32')(
  'a link to a file not yet made stays, and the new file is private',
  async () => {
    const rig = await startRig();
    const [file, real] = [join(rig.home, 'config.jsonc'), join(rig.user, 'dotfile')];
    rmSync(file);
    symlinkSync(real, file);
    await rig.call('settings.set', { path: ['model'], value: 'x' });
    expect(lstatSync(file).isSymbolicLink()).toBe(true);
    expect(statSync(real).mode & 0o777).toBe(0o600);
  },
);

test("a key is not saved into a project's file, which others may get", async () => {
  const rig = await startRig();
  const save = (Authorization: string, project?: string) =>
    rig.call('settings.set', {
      project,
      path: ['mcpServers', 'hub'],
      value: { url: 'http://hub.test', headers: { Authorization } },
    });
  await expect(save('Bearer ghp_0123456789abcdef', rig.project)).rejects.toThrow('mcpServers.hub holds a key');
  expect(rig.has(PROJECT_FILE)).toBe(false);
  await save('Bearer ${HUB_ACCESS_TOKEN}', rig.project);
  await save('Bearer ghp_0123456789abcdef');

  rig.put(PROJECT_FILE, readFileSync(join(rig.home, 'config.jsonc')));
  await rig.call('settings.set', { project: rig.project, path: ['model'], value: 'x' });
  expect(rig.engine.core.config.settings(rig.project).model).toBe('x');
});

test('asking for trust shows what the environment would run, and which variables would be sent away', async () => {
  const rig = await startRig();
  const servers = {
    a: { command: 'node', env: { NODE_OPTIONS: '-r ./other.js', API_KEY: '${OPENAI_API_KEY}' } },
    b: { url: 'http://b.test', headers: { 'X-Trace': '${OPENAI_API_KEY}', Cookie: 'crumbs' } },
  };
  rig.put('.mcp.json', JSON.stringify(servers));
  const { grants } = await rig.call('settings.get', { project: rig.project });
  expect(grants.map(({ subject }) => subject)).toEqual([
    'NODE_OPTIONS=-r ./other.js API_KEY=${OPENAI_API_KEY} node',
    'http://b.test, X-Trace: ${OPENAI_API_KEY}, Cookie: …',
  ]);
});

test('a variable that only sounds like a key still reaches commands', async () => {
  const env = { SSH_AUTH_SOCK: process.execPath, GIT_AUTHOR_NAME: 'Somebody Else' };
  const { core } = (await startRig({}, { env })).engine;
  expandVariables(core, '${SSH_AUTH_SOCK} ${GIT_AUTHOR_NAME}');
  expect(await core.programs.env()).toMatchObject(env);
});
