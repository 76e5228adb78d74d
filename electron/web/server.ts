// The page, pairing and the socket, over HTTP. Only the page's own files are given to a stranger.
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { type AddressInfo, isIPv6 } from 'node:net';
import { type Duplex, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { WebSocketServer } from 'ws';
import { Fault, messageOf, systemCode, traceOf } from '#shared/errors.ts';
import { ARTIFACTS_PATH, MAX_MESSAGE_BYTES, PAIR_PATH, PROTOCOL, SOCKET_PATH } from '#shared/wire.ts';
import { artifactPage } from '../page/artifact-page.ts';
import { pageFile } from '../page/files.ts';
import { deviceName } from './device-name.ts';
import { type VisitorDeps, Visitors } from './visitors.ts';

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/;
const MAX_PAIRING_BYTES = 200;
const MAX_FAILED_PAIRINGS = 10;
const PAIRING_WINDOW_MS = 60_000;

export interface Listening {
  port: number;
  /** Loopback unless given. */
  host?: string;
  /** Where browsers reach it, if not where it listens. */
  url?: string;
  tls?: { cert: string; key: string };
}

export interface WebServer {
  /** The origin that links name. */
  address: string;
  visitors: Visitors;
  close(): void;
}

const refusal = (status: number, words: string): Response => new Response(words, { status });

async function listen({
  port,
  host = '127.0.0.1',
  url,
  tls,
}: Listening): Promise<{ server: http.Server; address: string }> {
  const name = isIPv6(host) ? `[${host}]` : host;
  if (!tls && !LOOPBACK.test(name))
    throw new Fault(
      `To listen on ${host}, give --cert and --key. Or stay on loopback, behind ssh -L or Tailscale.`,
      'usage',
    );
  if (!url && ['0.0.0.0', '::'].includes(host))
    throw new Fault(`To listen on ${host}, give --url with the address that browsers will use.`, 'usage');
  try {
    const server = tls ? https.createServer(tls) : http.createServer();
    await once(server.listen(port, host), 'listening');
    const own = `${tls ? 'https' : 'http'}://${name}:${(server.address() as AddressInfo).port}`;
    return { server, address: new URL(url ?? own).origin };
  } catch (error) {
    const cause =
      systemCode(error) === 'EADDRINUSE' ? 'another program has it. Choose another port.' : messageOf(error);
    throw new Fault(`Cannot listen on port ${port}: ${cause}`, 'usage');
  }
}

export async function startServer(deps: VisitorDeps, listening: Listening): Promise<WebServer> {
  const { engine, devices, log } = deps;
  devices.read();
  const { server, address } = await listen(listening);
  devices.update(() => ({ address }));
  const visitors = new Visitors(deps, address);
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_MESSAGE_BYTES,
    handleProtocols: () => PROTOCOL,
  });
  let failures: number[] = [];

  /** Any other name was pointed at this machine by someone else. A tunnel may give loopback any port. */
  const isOwnHost = ({ host = '' }: http.IncomingHttpHeaders): boolean =>
    LOOPBACK.test(host) || host === new URL(address).host;
  const isOwnPage = (headers: http.IncomingHttpHeaders): boolean =>
    isOwnHost(headers) &&
    [address, `${listening.tls ? 'https' : 'http'}://${headers.host}`].includes(headers.origin ?? '');

  async function pair(request: http.IncomingMessage): Promise<Response> {
    const { headers } = request;
    if (!isOwnPage(headers)) return refusal(403, 'Only the page of Coppice itself can pair.');
    if (!(Number(headers['content-length']) <= MAX_PAIRING_BYTES)) return refusal(413, 'That is not a pairing link.');
    const code = await text(request);
    failures = failures.filter((at) => at > Date.now() - PAIRING_WINDOW_MS);
    if (failures.length >= MAX_FAILED_PAIRINGS) return refusal(429, 'Too many links have failed. Wait a minute.');
    const credential = devices.pair(code, deviceName(headers['user-agent']));
    if (credential) return new Response(credential);
    failures.push(Date.now());
    return refusal(403, 'This link has been used, or is more than five minutes old.');
  }

  /** A frame can send no credential, so its address holds the id of the page that shows it. */
  async function artifact(pathname: string): Promise<Response> {
    const [, , pageId = '', artifactId = '', version] = pathname.split('/');
    if (!visitors.isOnline(pageId)) return refusal(403, 'This page is not connected.');
    const { format, content } = await engine.call('artifacts.read', { artifactId, version: Number(version) });
    return artifactPage(format, content);
  }

  async function route(request: http.IncomingMessage): Promise<Response> {
    if (!isOwnHost(request.headers)) return refusal(403, `Coppice is served at ${address}, and under no other name.`);
    const [pathname = ''] = (request.url ?? '').split('?');
    if (request.method === 'POST' && pathname === PAIR_PATH) return pair(request);
    if (request.method !== 'GET') return refusal(405, 'Only GET is served.');
    if (pathname.startsWith(`${ARTIFACTS_PATH}/`)) return artifact(pathname);
    const file = await pageFile(pathname === '/' ? '/index.html' : pathname, "'self'");
    // Their names hold a hash of their contents.
    file.headers.set(
      'cache-control',
      file.ok && pathname.startsWith('/assets/') ? 'max-age=31536000, immutable' : 'no-cache',
    );
    return file;
  }

  function explain(error: unknown): Response {
    if (error instanceof Fault) return refusal(400, error.message);
    if (systemCode(error) !== 'ECONNRESET') log('error', traceOf(error));
    return refusal(500, 'The server failed. Its log has the cause.');
  }

  server.on('request', async (request, response) => {
    const answer = await route(request).catch(explain);
    const zipped = /\bgzip\b/.test(`${request.headers['accept-encoding']}`);
    response.writeHead(answer.status, {
      ...Object.fromEntries(answer.headers),
      ...(zipped && { 'content-encoding': 'gzip' }),
    });
    const body = Readable.from([Buffer.from(await answer.arrayBuffer())]);
    // It fails only when the browser has gone.
    await Promise.allSettled([pipeline([body, ...(zipped ? [createGzip()] : []), response])]);
  });

  server.on('upgrade', (request: http.IncomingMessage, stream: Duplex, head: Buffer) => {
    stream.on('error', () => stream.destroy());
    if (request.url !== SOCKET_PATH || !isOwnPage(request.headers))
      return void stream.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n');
    const [, credential = '', pageId = ''] = (request.headers['sec-websocket-protocol'] ?? '').split(/,\s*/);
    sockets.handleUpgrade(request, stream, head, (socket) => {
      socket.on('error', (error) => log('warn', `A browser's connection failed: ${error.message}`));
      try {
        visitors.admit(socket, credential, pageId);
      } catch (error) {
        log(error instanceof Fault ? 'warn' : 'error', traceOf(error));
        socket.terminate();
      }
    });
  });

  return {
    address,
    visitors,
    close: () => {
      visitors.close();
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
}
