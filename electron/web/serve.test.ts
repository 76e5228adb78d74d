import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { get } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { CLOSE_UNPAIRED, MAX_MESSAGE_BYTES } from '#shared/wire.ts';
import { spawnCli, startCliRig } from '#testing/cli.ts';
import { say } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startCliRig>>;
const serve = (rig: Rig, ...args: string[]) => spawnCli(['serve', ...args], { cwd: rig.project, env: rig.env });

async function startServer(rig: Rig, ...args: string[]) {
  const { child, ended } = serve(rig, '--port', '0', ...args);
  const link = new URL((await once(child.stdout, 'data'))[0].trim());
  const { origin } = link;
  const code = link.hash.replace('#pair=', '');
  const pair = (body = code, from = origin) =>
    fetch(`${origin}/pair`, { method: 'POST', body, headers: { origin: from } });
  return { child, ended, origin, code, pair };
}

/** A page's side of the socket. */
function connect(address: string, credential: string, { pageId = 'page', origin = address } = {}) {
  const socket = new WebSocket(`${address.replace('http', 'ws')}/socket`, ['coppice', credential, pageId], { origin });
  // biome-ignore lint/suspicious/noExplicitAny: it is whatever the server sent.
  const heard: any[] = [];
  socket.on('message', (data) => heard.push(JSON.parse(`${data}`))).on('error', (error) => heard.push(error.message));
  const closed = new Promise((resolve) => socket.on('close', resolve));
  onTestFinished(() => socket.terminate());
  let last = 0;
  async function call(name: string, input: object, callId = ++last) {
    await expect.poll(() => heard[0]?.hello).toBeDefined();
    socket.send(JSON.stringify({ callId, name, input }));
    const answer = () => heard.find((message) => message.callId === callId)?.returned;
    await expect.poll(answer).toBeDefined();
    return answer();
  }
  return { socket, heard, closed, call };
}

async function paired(settings = {}) {
  const rig = await startCliRig(settings);
  const server = await startServer(rig, '.');
  const credential = await (await server.pair()).text();
  return { rig, server, credential, page: connect(server.origin, credential) };
}

test('a link pairs once and for five minutes, only from the page itself, and guessing is cut short', async () => {
  const rig = await startCliRig();
  const { origin, code, pair } = await startServer(rig);
  expect((await pair(code, 'http://127.0.0.1:1')).status).toBe(403);
  expect((await pair('x'.repeat(5000))).status).toBe(413);
  const credential = await (await pair()).text();
  expect((await pair()).status).toBe(403);

  const second = (await serve(rig, '--pair').ended).stdout.trim();
  expect(second).toMatch(`${origin}/#pair=`);
  const path = join(rig.home, 'devices.json');
  const saved = JSON.parse(readFileSync(path, 'utf8'));
  expect(JSON.stringify(saved)).not.toMatch(new RegExp(`${credential}|${second.split('=')[1]}`));
  expect(saved.links[0].expiresAt - Date.now()).toBeLessThanOrEqual(300_000);
  saved.links[0].expiresAt -= 300_000;
  writeFileSync(path, JSON.stringify(saved));
  expect(await (await pair(second.split('=')[1])).text()).toContain('five minutes');

  for (let guess = 0; guess < 8; guess++) expect((await pair('guess')).status).toBe(403);
  expect((await pair('guess')).status).toBe(429);
});

test('a stranger, another origin and another host name get nothing', async () => {
  const { server, credential, page } = await paired();
  const { origin } = server;
  const stranger = connect(origin, 'guess', { pageId: 'other' });
  expect([await stranger.closed, stranger.heard]).toEqual([CLOSE_UNPAIRED, []]);
  const foreign = connect(origin, credential, { origin: 'http://127.0.0.1:1' });
  await foreign.closed;
  expect(foreign.heard).toEqual(['Unexpected server response: 403']);

  const status = async (path: string, headers = {}) =>
    (await once(request(origin, { path, headers }).end(), 'response'))[0].resume().statusCode;
  expect(await status('/', { host: 'rebound.example' })).toBe(403);
  expect(await status('/../cli.js')).toBe(404);
  expect(await status('/artifacts/other/a/1')).toBe(403);
  expect((await fetch(origin)).headers.get('content-security-policy')).toContain("frame-ancestors 'none'");

  expect(await page.call('devices.share', { on: false, port: 1 })).toMatchObject({ ok: false });
  page.socket.send('x'.repeat(MAX_MESSAGE_BYTES + 1));
  expect([1006, 1009]).toContain(await page.closed);
});

test('a call that is asked again on a new connection is answered, and not done again', async () => {
  const { rig, server, credential, page } = await paired();
  const first = await page.call('sessions.create', { project: rig.project }, 7);
  page.socket.terminate();
  const again = connect(server.origin, credential);
  expect(await again.call('sessions.create', { project: rig.project }, 7)).toEqual(first);
  expect(again.heard[0].hello.remembers).toBe(true);
  expect((await again.call('sessions.list', {})).value).toHaveLength(1);
});

test('each page hears only the transcripts that it watches, and a revoked one nothing more', async () => {
  const { rig, server, credential, page } = await paired();
  const { link } = (await page.call('devices.invite', {})).value;
  const other = connect(server.origin, await (await server.pair(link.split('=')[1])).text(), { pageId: 'other' });
  const sessionId = (await page.call('sessions.create', { project: rig.project })).value.id;
  await page.call('desktop.watch', { sessionIds: [sessionId] });
  rig.model.script([say('Seen by one.')]);
  await other.call('sessions.send', { sessionId, text: 'Go.' });
  await expect.poll(() => JSON.stringify(page.heard)).toContain('"type":"reply"');
  const { devices } = (await other.call('devices.list', {})).value;
  expect(JSON.stringify(other.heard)).not.toContain('"type":"reply"');

  await other.call('devices.revoke', { id: devices.find(({ own }: { own: boolean }) => !own).id });
  expect(await page.closed).toBe(CLOSE_UNPAIRED);
  expect(await connect(server.origin, credential).closed).toBe(CLOSE_UNPAIRED);
});

test('no key is sent, and a form cannot save the gap over one', async () => {
  const keys = ['in-a-header-0123456789', 'in-an-env-0123456789', 'of-an-agent-0123456789'];
  const { page } = await paired({
    providers: { p: { baseURL: 'http://127.0.0.1:1/v1', headers: { 'x-api-key': keys[0] } } },
    mcpServers: { s: { command: 'none', env: { API_TOKEN: keys[1] } } },
    externalAgents: { a: { command: 'none', env: { OPENAI_API_KEY: keys[2] } } },
  });
  const { settings } = (await page.call('settings.get', {})).value;
  expect(keys.filter((key) => JSON.stringify(page.heard).includes(key))).toEqual([]);
  const saved = await page.call('settings.set', { path: ['externalAgents'], value: settings.externalAgents });
  expect(saved.message).toContain('holds a key');
});

test('beyond loopback it needs a certificate, and it names what else is wrong', async () => {
  const rig = await startCliRig();
  const refusal = async (...args: string[]) => {
    const { code, stderr } = await serve(rig, ...args).ended;
    return `${code} ${stderr}`;
  };
  expect(await refusal('--host', '0.0.0.0')).toMatch(/^2 .*--cert and --key/);
  expect(await refusal('--port', 'http')).toMatch(/^2 .*whole number/);

  const [cert, key] = [join(rig.root, 'cert.pem'), join(rig.root, 'key.pem')];
  const subject = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -newkey ec -pkeyopt ec_paramgen_curve:P-256';
  execFileSync('openssl', ['req', '-x509', '-nodes', '-out', cert, '-keyout', key, ...subject.split(' ')], {
    stdio: 'pipe',
  });
  const { origin, child, ended } = await startServer(rig, '--cert', cert, '--key', key);
  expect((await once(get(origin, { ca: readFileSync(cert) }), 'response'))[0].statusCode).toBe(200);
  expect(await refusal('--port', new URL(origin).port)).toMatch(/^2 .*another program has it/);
  child.kill('SIGTERM');
  expect((await ended).code).toBe(0);
});
