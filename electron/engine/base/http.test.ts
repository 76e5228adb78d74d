import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createSocketServer, type Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { INNER_HOST, listen, startCompanyNetwork } from '#testing/company-network.ts';
import { makeScratch } from '#testing/scratch.ts';
import { httpFetch, NotSent } from './http.ts';
import { routeTo } from './http-routes.ts';

const textAt = async (url: string, env: NodeJS.ProcessEnv = {}) => (await httpFetch(env)(url)).text();

async function serve(answer: RequestListener = (_, response) => response.end('from the server')) {
  const server = createServer(answer);
  const port = await listen(server);
  onTestFinished(() => server.close().closeAllConnections());
  return { server, port, url: `http://127.0.0.1:${port}/` };
}

async function company() {
  const scratch = makeScratch();
  const { url, port } = await serve();
  const network = await startCompanyNetwork(scratch.root, url);
  onTestFinished(() => {
    network.close();
    scratch.remove();
  });
  return { ...scratch, ...network, url, port, secureUrl: `https://127.0.0.1:${network.securePort}/` };
}

test('the variables choose the proxy, and loopback and NO_PROXY go around it', async () => {
  const { proxy, url, port } = await company();
  // The same server, under a name that does not read as loopback.
  const far = `http://[::ffff:7f00:1]:${port}/`;
  const cases: [NodeJS.ProcessEnv, string, string][] = [
    [{ HTTP_PROXY: `http://${proxy}` }, far, 'proxy'],
    [{ http_proxy: ` ${proxy} ` }, far, 'proxy'],
    [{ ALL_PROXY: proxy }, far, 'proxy'],
    [{ HTTPS_PROXY: proxy }, far, 'server'],
    [{ HTTP_PROXY: proxy }, url, 'server'],
    [{ HTTP_PROXY: proxy, NO_PROXY: '*' }, far, 'server'],
    [{ HTTP_PROXY: proxy, no_proxy: `.example.org, ${new URL(far).host}` }, far, 'server'],
    [{ HTTP_PROXY: proxy, NO_PROXY: '[::ffff:7f00:1]:1' }, far, 'proxy'],
  ];
  for (const [env, to, by] of cases) expect(await textAt(to, env), JSON.stringify(env)).toBe(`from the ${by}`);
  await expect(textAt(far, { HTTP_PROXY: `ftp://me:secret@${proxy}` })).rejects.toThrow(
    /^HTTP_PROXY is not the address of an http, https or socks5 proxy$/,
  );
});

test('HTTPS goes through a tunnel, with the password of the proxy', async () => {
  const { proxy, certificate, asked } = await company();
  const env = { HTTPS_PROXY: `http://me:p%40ss@${proxy}`, NODE_EXTRA_CA_CERTS: certificate };
  expect(await textAt(`https://${INNER_HOST}/`, env)).toBe('from the server');
  expect(asked).toEqual([{ target: `${INNER_HOST}:443`, credentials: `Basic ${btoa('me:p@ss')}` }]);
});

test('a SOCKS proxy is asked for the host by name', async () => {
  const { socks, certificate, asked } = await company();
  const env = { ALL_PROXY: socks, NODE_EXTRA_CA_CERTS: certificate };
  expect(await textAt(`https://${INNER_HOST}/`, env)).toBe('from the server');
  expect(asked).toEqual([{ target: `${INNER_HOST}:443` }]);
});

test('a certificate is trusted only if the system or a variable names it, and the error says how', async () => {
  const { secureUrl, certificate, put, path } = await company();
  put('notepad.pem', `\ufeffOur authority\r\n${readFileSync(certificate, 'utf8').replaceAll('\n', '\r\n')}`);
  for (const name of ['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS', 'COPPICE_EXTRA_CA_CERTS']) {
    expect(await textAt(secureUrl, { [name]: path('notepad.pem') }), name).toBe('from the server');
  }
  await expect(textAt(secureUrl)).rejects.toThrow(/self.signed.*add its authority/);
  await expect(textAt(secureUrl, { NODE_EXTRA_CA_CERTS: path('gone.pem') })).rejects.toThrow(/gone\.pem, which is not/);
});

test('a silent server is waited for, before its headers and after them', async () => {
  const { server, url } = await serve(() => {});
  const opened = new Promise<Socket>((resolve) => subscribe('net.client.socket', ({ socket }) => resolve(socket)));
  const answer = httpFetch({})(url);
  const [, response] = await once(server, 'request');
  // The only clock on an open connection is the one that ends it when it is idle.
  const socket = await opened;
  socket.emit('timeout');
  response.write('late');
  const text = (await answer).text();
  socket.emit('timeout');
  response.end(' but whole');
  expect(await text).toBe('late but whole');
});

test("a proxy's refusal is not taken for the server's", async () => {
  const proxy = createSocketServer((socket) => socket.once('data', () => socket.end('HTTP/1.1 403 No\r\n\r\n')));
  onTestFinished(() => void proxy.close());
  const env = { HTTPS_PROXY: `127.0.0.1:${await listen(proxy)}` };
  await expect(textAt(`https://${INNER_HOST}/`, env)).rejects.toThrow('the proxy refused with status 403');
});

async function answering(text: string) {
  const server = createSocketServer((socket) => socket.on('error', () => {}).once('data', () => socket.end(text)));
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${await listen(server)}/`;
}

test.each([
  ['000 Odd\r\nContent-Length: 0', 'status 0'],
  ['101 Switching', 'status 101'],
  ['101 Switching\r\nConnection: Upgrade\r\nUpgrade: websocket', 'without a response'],
  ['407 Who\r\nContent-Length: 0', 'the proxy refused with status 407'],
])('the answer %j fails its request', async (head, cause) => {
  await expect(textAt(await answering(`HTTP/1.1 ${head}\r\n\r\n`))).rejects.toThrow(cause);
});

test('stray bytes after a response leave it whole', async () => {
  expect(await textAt(await answering('HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nokjunk'))).toBe('ok');
});

test('a proxy is asked for the address, whatever host a header names', async () => {
  const { proxy, asked } = await company();
  await httpFetch({ HTTP_PROXY: proxy })(`http://${INNER_HOST}:81/a?b`, { headers: { host: 'other.invalid' } });
  expect(asked).toEqual([{ target: `http://${INNER_HOST}:81/a?b` }]);
});

test.each(['proxy', 'socks'] as const)('an idle connection through a %s has a time limit', async (kind) => {
  const network = await company();
  const env = { HTTPS_PROXY: network[kind], NODE_EXTRA_CA_CERTS: network.certificate };
  const url = new URL(`https://${INNER_HOST}/`);
  await textAt(url.href, env);
  const { agent } = await routeTo(url, env);
  const limits = () =>
    Object.values(agent.freeSockets).flatMap((sockets = []) => sockets.map(({ timeout }) => timeout));
  await expect.poll(limits).toEqual([4000]);
});

test.each(['handshake', 'tunnel'])('a %s that is never answered is given up on, with nothing sent', async (kind) => {
  const mute = createSocketServer((socket) => onTestFinished(() => void socket.destroy()));
  onTestFinished(() => void mute.close());
  const address = `127.0.0.1:${await listen(mute)}`;
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const answer =
    kind === 'tunnel' ? textAt(`https://${INNER_HOST}`, { HTTPS_PROXY: address }) : textAt(`https://${address}`);
  await once((await once(mute, 'connection'))[0], 'data');
  vi.advanceTimersByTime(30_000);
  await expect(answer).rejects.toThrow(new NotSent('no connection in 30 s'));
});

test('one connection serves requests in turn, also after one that was not read to its end', async () => {
  const { server, url } = await serve();
  let connections = 0;
  server.on('connection', () => connections++);
  await (await httpFetch({})(url)).body?.cancel();
  await setImmediate();
  expect([await textAt(url), connections]).toEqual(['from the server', 1]);
});

test('a request can be aborted while it is still connecting', async () => {
  const mute = createSocketServer((socket) => onTestFinished(() => void socket.destroy()));
  onTestFinished(() => void mute.close());
  const stop = new AbortController();
  const answer = httpFetch({})(`https://127.0.0.1:${await listen(mute)}/`, { signal: stop.signal });
  await once(mute, 'connection');
  stop.abort(new Error('Stopped.'));
  await expect(answer).rejects.toThrow('Stopped.');
});

test('text that came just before a connection broke is read', async () => {
  const { url } = await serve((_, response) => response.write('half', () => response.destroy()));
  const reader = (await httpFetch({})(url)).body?.getReader();
  expect(Buffer.from((await reader?.read())?.value ?? []).toString()).toBe('half');
  await expect(reader?.read()).rejects.toThrow();
});

test('an endless error is cut short, and its connection closed', async () => {
  const { server, url } = await serve((_, response) => response.writeHead(500).write('x'.repeat(2 ** 20)));
  const closed = once(server, 'request').then(([, response]) => once(response, 'close'));
  expect((await textAt(url)).length).toBeLessThan(2 ** 18);
  await closed;
});
