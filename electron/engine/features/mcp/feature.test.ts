// biome-ignore-all lint/suspicious/noTemplateCurlyInString: settings name variables this way.
import { spawn } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { everything, startEverythingOverHttp, startScriptedMcp } from '#testing/mcp-servers.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { makeScratch } from '#testing/scratch.ts';
import { barrier, call, delegate, frame } from '#testing/scripted-model.ts';
import { identify } from '../../base/process-identity.ts';

/** A server that neither leaves when its input closes nor minds TERM, behind a wrapper as with `npx`. */
const stubborn = (pidFile: string) => {
  const { command, args } = everything(pidFile, "setInterval(() => {}, 1000); process.on('SIGTERM', () => {});");
  return { command: '/bin/sh', args: ['-c', '"$@"; true', 'sh', command, ...args] };
};

function pidFile() {
  const scratch = makeScratch();
  onTestFinished(scratch.remove);
  const path = join(scratch.root, 'pids');
  return { path, pids: () => readFileSync(path, 'utf8').trim().split('\n').map(Number) };
}

type Rig = Awaited<ReturnType<typeof startRig>>;
const views = async (rig: Rig) => (await rig.call('mcp.list', { project: rig.project })).servers;
/** In the order of their calls, which overlapping reads need not end in. */
const resultsOf = (rig: Rig, id: string) => {
  const results = new Map(rig.events(id, 'result').map(({ callId, result }) => [callId, result]));
  return rig.events(id, 'reply').flatMap(({ reply }) => reply.calls.flatMap((made) => results.get(made.id) ?? []));
};

test('the reference server works over both transports, and one that dies fails its calls until restarted', async () => {
  const { path, pids } = pidFile();
  const remote = await startEverythingOverHttp();
  onTestFinished(remote.kill);
  const rig = await startRig({ ...AUTO, mcpServers: { local: everything(path), remote: { url: remote.url } } });
  const both = ['local', 'remote'];
  rig.model.script(
    both.map((server) =>
      call(
        [`mcp__${server}__get-sum`, { a: 2, b: 40 }],
        [`mcp__${server}__get-sum`, { a: 'two' }],
        [`mcp__${server}__get-tiny-image`, {}],
        ['mcp_list_resources', { server }],
        ['mcp_read_resource', { server, uri: 'demo://resource/dynamic/text/7' }],
      ),
    ),
  );
  const each = [
    { outcome: 'ok', output: expect.stringContaining('42') },
    { outcome: 'error', output: expect.stringContaining('expected number') },
    { outcome: 'ok', images: [{ mediaType: 'image/png' }] },
    { outcome: 'ok', output: expect.stringMatching(/architecture\.md.*\{resourceId\}/s) },
    { outcome: 'ok', output: expect.stringContaining('Resource 7') },
  ];
  expect(resultsOf(rig, await rig.run())).toMatchObject([...each, ...each]);
  const offered = rig.model.of('lead')[0].tools.filter((name) => name.startsWith('mcp__'));
  expect(offered).toEqual(offered.toSorted());

  rig.model.script(({ who, step }) =>
    step === 0 ? call([`mcp__${who}__trigger-long-running-operation`, { duration: 600, steps: 6000 }]) : undefined,
  );
  for (const [server, kill] of [
    ['local', () => process.kill(pids()[0], 'SIGKILL')],
    ['remote', remote.kill],
  ] as const) {
    const id = await rig.start(`@${server} Wait.`);
    await expect.poll(() => rig.events(id, 'call')).toHaveLength(1);
    kill();
    await rig.idle(id);
    expect(resultsOf(rig, id)).toMatchObject([
      { outcome: 'error', output: expect.stringContaining(`"${server}" failed`) },
    ]);
  }
  await expect
    .poll(() => views(rig))
    .toMatchObject([
      {
        state: { kind: 'failed', cause: expect.stringContaining('SIGKILL') },
        log: expect.stringContaining('Starting'),
      },
      { state: { kind: 'failed', cause: expect.stringContaining('could not be reached') } },
    ]);

  await rig.call('mcp.restart', { project: rig.project, name: 'local' });
  rig.model.script([call(['mcp__local__echo', { message: 'back' }])]);
  expect(resultsOf(rig, await rig.run())).toMatchObject([{ output: 'Echo: back' }]);
});

test('twenty children share one server process, which ends with the engine', async () => {
  const { path, pids } = pidFile();
  const rig = await startRig({
    ...AUTO,
    mcpServers: { all: stubborn(path) },
    subagents: { concurrency: 20, perTurn: 20 },
  });
  const names = Array.from({ length: 20 }, (_, index) => `child${index}`);
  const together = barrier(20);
  rig.model.script(async ({ who, step }) => {
    if (step > 0) return undefined;
    if (who === 'lead') return call(...names.map((name) => delegate(name)));
    await together();
    return call(['mcp__all__echo', { message: who }]);
  });
  const id = await rig.run();
  expect(rig.children(id).map((child) => resultsOf(rig, child.id)[0].output)).toEqual(
    names.map((name) => `Echo: ${name}`),
  );
  expect(pids()).toHaveLength(1);
  await rig.restart();
  expect(identify(pids()[0])).toBeUndefined();
});

test('no server outlives a kill -9 of the app', async () => {
  const { path, pids } = pidFile();
  const script = `
    import { Link } from ${JSON.stringify(new URL('./link.ts', import.meta.url).href)};
    const link = new Link(${JSON.stringify({ ...stubborn(path), cwd: '.', env: {} })}, { log() {}, notification() {}, lost() {} }, {});
    await link.open(60);
    process.kill(process.pid, 'SIGKILL');`;
  const app = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script], { stdio: 'inherit' });
  await expect.poll(() => app.signalCode).toBe('SIGKILL');
  const [pid] = pids();
  await expect.poll(() => identify(pid)).toBeUndefined();
});

test("a call that hangs fails after the server's timeout", async () => {
  const mcp = await startScriptedMcp({ 'tools/call': () => undefined });
  onTestFinished(mcp.close);
  const rig = await startRig({ ...AUTO, mcpServers: { slow: { url: mcp.url, timeout: 0.05 } } });
  rig.model.script([call(['mcp__slow__hello', {}])]);
  expect(resultsOf(rig, await rig.run())[0].output).toContain('did not answer within 0.05 s');
});

test('Stop does not wait for a server that never starts', async () => {
  const rig = await startRig({
    mcpServers: { mute: { command: process.execPath, args: ['-e', 'process.stdin.resume()'], timeout: 600 } },
  });
  const id = await rig.start();
  await expect.poll(() => rig.session(id).status).toMatchObject({ activity: 'Starting mute' });
  await rig.call('sessions.stop', { sessionId: id, subtree: true });
  expect(rig.session(id).status.kind).toBe('stopped');
});

test('.mcp.json counts only once the project is trusted, and its keys reach the server but not the model', async () => {
  const key = 'ghp_0123456789abcdef';
  const mcp = await startScriptedMcp({
    'tools/call': ({ response }) => ({
      content: [{ type: 'text', text: `got ${response.req.headers.authorization}` }],
    }),
  });
  onTestFinished(mcp.close);
  const rig = await startRig(AUTO, { env: { GH_PAT: key } });
  const servers = {
    hub: { type: 'http', url: mcp.url, headers: { Authorization: 'Bearer ${GH_PAT}' } },
    missing: { command: 'no-such-program-here' },
    unset: { command: '${NOT_SET}' },
    wrong: { args: [] },
  };
  rig.put('.mcp.json', `\ufeff${JSON.stringify(servers)}`);
  await rig.run();
  expect(rig.model.of('lead')[0].tools.filter((name) => name.startsWith('mcp'))).toEqual([]);

  await rig.call('settings.trust', { project: rig.project, trusted: true });
  rig.model.script([call(['mcp__hub__hello', {}])]);
  const id = await rig.run();
  expect(resultsOf(rig, id)[0].output).toBe('got Bearer [key removed]');
  expect(JSON.stringify([await views(rig), rig.model.requests])).not.toContain(key);
  expect(rig.events(id, 'notice').map(({ text }) => text)).toEqual([
    expect.stringContaining('"wrong" needs a "command" or a "url"'),
    expect.stringContaining('"no-such-program-here" was not found'),
    expect.stringContaining('NOT_SET is not set'),
  ]);
});

test('paged lists are read whole, calls ask first, and a forgotten session is renewed unseen', async () => {
  const calls: string[] = [];
  let session = 'first';
  const mcp = await startScriptedMcp(
    {
      'tools/list': ({ params }) =>
        params?.cursor
          ? { tools: [{ name: 'files/read.all' }, { nameless: true }], nextCursor: 'again' }
          : { tools: [{ name: 'hello', inputSchema: { type: 'object' } }], nextCursor: 'again' },
      'resources/list': ({ params }) =>
        params?.cursor ? { resources: [{ uri: 'x://two' }] } : { resources: [{ uri: 'x://one' }], nextCursor: '2' },
      'tools/call': ({ params }) => ({ structuredContent: { count: calls.push(params.name) } }),
    },
    ({ headers }, response) => {
      const stale = headers['mcp-session-id'] !== undefined && headers['mcp-session-id'] !== session;
      if (stale) response.writeHead(404).end();
      else response.setHeader('mcp-session-id', session);
      return stale;
    },
  );
  onTestFinished(mcp.close);
  const rig = await startRig({ permissions: { mode: 'edits' }, mcpServers: { 'my docs': { url: mcp.url } } });
  rig.model.script([call(['mcp_list_resources', {}], ['mcp__my_docs__files_read_all', { path: '/' }])]);
  const id = await rig.start();
  await expect.poll(rig.requests).toMatchObject([{ subject: 'my docs: files/read.all {"path":"/"}' }]);
  expect(calls).toEqual([]);
  session = 'second';
  await rig.call('requests.answer', { requestIds: [rig.requests()[0].id], answer: { kind: 'allow' } });
  await rig.idle(id);
  expect(resultsOf(rig, id).map(({ output }) => output)).toEqual([
    'Server my docs:\n- x://one\n- x://two',
    '{"count":1}',
  ]);
  expect(calls).toEqual(['files/read.all']);
});

test('a tool that appears later is offered from the next run, and one that must run as a task works', async () => {
  const tools: object[] = [{ name: 'unlock' }];
  const mcp = await startScriptedMcp({
    'tools/list': () => ({ tools }),
    'tools/call': ({ id, params, notify, response }) => {
      if (params.task) return { task: { taskId: 'seven', status: 'working' } };
      tools.push({ name: 'research', execution: { taskSupport: 'required' } });
      notify('notifications/tools/list_changed', {});
      response.end(frame({ jsonrpc: '2.0', id, result: { content: [] } }));
      return undefined;
    },
    'tasks/result': ({ params }) => ({ content: [{ type: 'text', text: `result of ${params.taskId}` }] }),
  });
  onTestFinished(mcp.close);
  const rig = await startRig({ ...AUTO, mcpServers: { lab: { url: mcp.url } } });
  rig.model.script([call(['mcp__lab__unlock', {}])]);
  await rig.run();
  await expect.poll(async () => (await views(rig))[0].tools).toHaveLength(2);
  rig.model.script([call(['mcp__lab__research', {}])]);
  expect(resultsOf(rig, await rig.run())).toMatchObject([{ output: 'result of seven' }]);
});

test("an editor's servers belong to one tree, and an explorer gets none", async () => {
  const mcp = await startScriptedMcp({});
  onTestFinished(mcp.close);
  const rig = await startRig();
  const { id } = await rig.call('sessions.create', { project: rig.project });
  await rig.call('mcp.attach', { treeId: id, servers: { ide: { url: mcp.url } } });
  rig.model.script([call(delegate('helper'), delegate('scout', 'explorer'))]);
  await rig.call('sessions.send', { sessionId: id, text: 'Begin.' });
  await rig.idle(id);
  await rig.run('@stranger Hello.');
  const has = (who: string) => rig.model.of(who)[0].tools.includes('mcp__ide__hello');
  expect(['lead', 'helper', 'scout', 'stranger'].map(has)).toEqual([true, true, false, false]);
});

test("a server gets neither another server's key nor that of the project's provider", async () => {
  const env = { SECOND_PAT: 'ghp_0123456789abcdef', TEAM_LLM: 'sk-team-0123456789', PLAIN: 'plain-0123456789' };
  const rig = await startRig({}, { env });
  const mcpServers = {
    first: { command: process.execPath, args: ['-e', "fs.writeFileSync('env.json', JSON.stringify(process.env))"] },
    second: { command: 'unused', env: { HUB_TOKEN: '${SECOND_PAT}' } },
  };
  const providers = { team: { baseURL: 'http://team.invalid/v1', apiKeyEnv: 'TEAM_LLM' } };
  rig.put('.coppice/config.jsonc', JSON.stringify({ mcpServers, providers }));
  await rig.call('settings.trust', { project: rig.project, trusted: true });
  await rig.call('mcp.restart', { project: rig.project, name: 'first' });
  expect(Object.keys(JSON.parse(rig.read('env.json'))).filter((name) => name in env)).toEqual(['PLAIN']);
});

test("an agent without MCP tools finds no server's key in its commands' environment", async () => {
  const mcpServers = { hub: { command: 'unused', env: { HUB_TOKEN: '${HUB_PAT}' } } };
  const rig = await startRig({ mcpServers, permissions: { mode: 'auto' } }, { env: { HUB_PAT: 'ghp_0123456789abc' } });
  rig.put('.claude/agents/runner.md', '---\ntools: Bash\n---\nRun things.');
  rig.model.script([call(['shell', { command: 'env' }])]);
  await rig.run('Go.', { agent: 'runner' });
  expect(rig.model.requests[1]?.results[0]).toContain('PATH=');
  expect(rig.model.requests[1]?.results[0]).not.toContain('HUB_PAT');
});

test("a command that starts with ~/ is looked for in the person's home", async () => {
  const { command, args } = everything(pidFile().path);
  const rig = await startRig({ ...AUTO, mcpServers: { own: { command: '~/server', args } } });
  symlinkSync(command, join(rig.user, 'server'));
  await rig.run();
  expect(rig.model.of('lead')[0]?.tools).toContain('mcp__own__echo');
});
