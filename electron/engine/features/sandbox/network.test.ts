import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { initRepository, inTurns, shell, write } from '#testing/repository.ts';
import { startConfined, startOwnServer, test, tryWriting, written } from '#testing/sandbox.ts';
import { call } from '#testing/scripted-model.ts';

/** Every name under `localhost` is this machine, so it stands in for an outside host. */
const fetchVia = (host: string, port: number, flags = '') => `curl -sSf --noproxy '' ${flags} http://${host}:${port}/`;

test("the person's ports and sockets are closed, except those in sandbox.ports", async () => {
  const [open, closed] = [await startOwnServer(), await startOwnServer()];
  const rig = await startConfined({ sandbox: { ports: [open.port] } });
  const socket = join(rig.user, 'daemon.sock');
  const daemon = createServer((_, response) => response.end('served')).listen(socket);
  await once(daemon, 'listening');
  onTestFinished(() => void daemon.close());
  const [reached, direct, proxied, unix] = await rig.commands(
    `curl -sS localhost:${open.port}`,
    `curl -sS 127.0.0.1:${closed.port}`,
    fetchVia('127.0.0.1', closed.port),
    `curl -sS --unix-socket ${socket} localhost`,
  );
  expect(reached).toBe('served\n[Exit code 0]');
  expect(direct).toContain('sandbox.ports');
  expect(proxied).toContain(`127.0.0.1:${closed.port} is blocked`);
  expect(unix).toContain('[Exit code 7]');
  expect(closed.hits).toEqual([]);
});

test('a blocked host is one card however often it is tried, and the answer holds for the tree', async () => {
  const { port, hits } = await startOwnServer();
  const rig = await startConfined({ sandbox: { hosts: ['*.listed.localhost'] } });
  const [listed, wanted, refused] = ['a.listed', 'wanted', 'refused'].map((name) =>
    fetchVia(`${name}.localhost`, port),
  );
  const tunnelled = fetchVia('wanted.localhost', port, '--proxytunnel');
  rig.model.script([listed, `${wanted} & ${wanted} & ${tunnelled}; wait`, wanted, refused, refused].map(shell));
  const id = await rig.start();
  expect(await rig.asked()).toMatchObject({ verb: 'reach', subject: `wanted.localhost:${port}` });
  await expect.poll(() => rig.session(id).status.kind).toBe('needs-you');
  expect(hits).toHaveLength(1);
  await rig.answer({ kind: 'allow' });
  await expect.poll(() => rig.requests()).toMatchObject([{ subject: `refused.localhost:${port}` }]);
  await rig.answer({ kind: 'deny', reason: 'Use the copy in vendor.' });
  await rig.idle(id);
  expect(hits).toHaveLength(5);
  expect(rig.events(id, 'request')).toHaveLength(2);
  expect(rig.outputs(id)[3]).toMatch(/Use the copy in vendor.*is blocked: the user denied it/);
});

test('one answer allows all the usual registries for good, through the proxy that the person uses', async () => {
  const proxy = await startOwnServer();
  const rig = await startConfined({}, { env: { http_proxy: `http://127.0.0.1:${proxy.port}` } });
  rig.model.script([shell('curl -sS http://registry.npmjs.org/a')]);
  const id = await rig.start();
  expect((await rig.asked()).always.label).toBe('the usual package registries');
  await rig.answer({ kind: 'allow', always: true });
  await rig.idle(id);
  await rig.restart();
  await rig.commands('curl -sS http://pypi.org/b');
  expect(proxy.hits).toEqual(['http://registry.npmjs.org/a', 'http://pypi.org/b']);
});

test('with nobody to ask, or a rule that denies it, a host is refused at once and the model hears why', async () => {
  const { port, hits } = await startOwnServer();
  const rules = [{ action: 'deny', host: 'denied.localhost' }];
  const settings = { sandbox: { hosts: ['denied.localhost'] }, permissions: { rules } };
  const rig = await startConfined(settings, { answers: 'nothing' });
  const [unlisted, denied] = await rig.commands(fetchVia('new.localhost', port), fetchVia('denied.localhost', port));
  expect(unlisted).toContain('it is not in sandbox.hosts');
  expect(denied).toContain('a permission rule denies it');
  expect(hits).toEqual([]);
});

test('a check that waits for a host needs the person, and Stop takes its card back', async () => {
  const { port, hits } = await startOwnServer();
  const rig = await startConfined({ checks: [fetchVia('new.localhost', port)] });
  initRepository(rig, {});
  rig.model.script([write('a.txt', 'a')]);
  const id = await rig.start();
  await rig.asked();
  await rig.call('sessions.stop', { sessionId: id, subtree: true });
  await rig.idle(id);
  expect([rig.requests(), hits]).toEqual([[], []]);
});

test('a background server is reached by its own session and the person, and stays confined across a restart', async () => {
  const taken = await startOwnServer();
  const rig = await startConfined({ sandbox: { hosts: ['api.localhost'] } });
  rig.put(
    'server.js',
    `require('node:http').createServer((_, response) => response.end('dev server'))
       .listen(${taken.port}, 'localhost', () => require('node:fs').writeFileSync('up', ''));
     setInterval(() => require('node:fs').existsSync('go') || !require('node:fs').existsSync('up') ? process.exit() : 0, 50);`,
  );
  const afterwards = `${fetchVia('api.localhost', taken.port)}; ${tryWriting('$HOME/x', 'own')}`;
  const ask = shell(`until [ -e up ]; do sleep 0.02; done; curl -sS localhost:${taken.port}`);
  const serve = call(['shell', { command: `node server.js; (${afterwards}) > report`, background: true }]);
  rig.model.script(inTurns({ lead: [serve, ask, undefined, ask], other: [ask] }));
  const id = await rig.start();
  await expect.poll(() => rig.session(id).status).toMatchObject({ on: 'commands' });
  const opened = async () => {
    await expect.poll(() => rig.call('sandbox.servers', { sessionId: id })).toMatchObject([{ port: taken.port }]);
    const [{ url }] = await rig.call('sandbox.servers', { sessionId: id });
    return (await fetch(url)).text();
  };
  expect(await opened()).toBe('dev server');
  expect(rig.outputs(await rig.run('@other'))[0]).toContain('[Exit code 7]');

  await rig.restart();
  expect(await opened()).toBe('dev server');
  await rig.call('sessions.send', { sessionId: id, text: 'Again.' });
  await expect.poll(() => rig.outputs(id)).toHaveLength(3);
  expect(rig.outputs(id).slice(1)).toEqual(['dev server\n[Exit code 0]', 'dev server\n[Exit code 0]']);

  rig.put('go', '');
  await expect.poll(() => rig.session(id).commands).toBeUndefined();
  expect(rig.read('report')).toContain('served');
  expect(written(rig.read('report'))).toEqual(['own']);
  await expect.poll(() => rig.call('sandbox.servers', { sessionId: id })).toEqual([]);
});

test('a check that is refused a host is the person’s to fix, in a trial and after an agent’s work', async () => {
  const { port } = await startOwnServer();
  const rig = await startConfined();
  initRepository(rig, { 'a.txt': '' });
  const { project } = rig;
  const { id: sessionId } = await rig.call('sessions.create', { project });
  await rig.call('proposals.accept', { sessionId, checks: [fetchVia('wanted.localhost', port)] });
  await rig.asked();
  await rig.answer({ kind: 'deny' });
  const failure = { environment: expect.stringContaining('The sandbox blocked') };
  await expect
    .poll(async () => (await rig.call('proposals.get', { project })).trial)
    .toMatchObject({ kind: 'failed', confined: true, failure });

  rig.model.script([write('b.txt', '')]);
  const id = await rig.start();
  await rig.asked();
  await rig.answer({ kind: 'deny' });
  await rig.idle(id);
  expect(rig.session(id).checks).toMatchObject({ failure });
  expect(rig.model.requests).toHaveLength(2);
});
