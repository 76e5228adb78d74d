// The one way out of a sandbox: an HTTP proxy that asks a gate about each host. It never looks inside TLS.
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { BlockList, connect, isIPv6, type Server, Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { connect as connectSecurely } from 'node:tls';
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import { proxyFor } from '../../base/http-routes.ts';
import { joinSockets } from './sockets.ts';

export interface Destination {
  /** In lower case. An IPv6 address is in brackets. */
  host: string;
  port: number;
}

export interface Gate {
  /** Resolves once the destination may be reached. A refusal is a `Fault`. */
  admit(destination: Destination): Promise<void>;
  /** The same, for one whose address turned out to be this machine's. */
  admitLocal(destination: Destination): void;
}

function destinationOf(url: URL): Destination {
  return { host: url.hostname.replace(/\.$/, ''), port: Number(url.port || (url.protocol === 'https:' ? 443 : 80)) };
}

/** This machine, and the link-local range in which clouds serve their keys. */
function isLocal(address: string): boolean {
  const local = new BlockList();
  local.addSubnet('127.0.0.0', 8);
  local.addSubnet('0.0.0.0', 8);
  local.addSubnet('169.254.0.0', 16);
  local.addSubnet('::', 127, 'ipv6');
  local.addSubnet('fe80::', 10, 'ipv6');
  for (const own of Object.values(networkInterfaces()).flatMap((all) => all ?? [])) {
    local.addAddress(own.address, own.family === 'IPv6' ? 'ipv6' : 'ipv4');
  }
  return local.check(address, isIPv6(address) ? 'ipv6' : 'ipv4');
}

/** The proxy that the person's own programs would use for this address. */
function upstreamFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const proxy = proxyFor(url, env);
  if (proxy.startsWith('socks')) throw new Fault('The sandbox cannot go through a SOCKS proxy.');
  return proxy ? new URL(proxy) : undefined;
}

async function connected(socket: Socket): Promise<Socket> {
  await once(socket, 'connect');
  return socket;
}

function dialUpstream(upstream: URL): Promise<Socket> {
  const { host, port } = destinationOf(upstream);
  return connected(upstream.protocol === 'https:' ? connectSecurely({ host, port }) : connect({ host, port }));
}

function signInAt({ username, password }: URL): Record<string, string> {
  const pair = Buffer.from(`${decodeURIComponent(username)}:${decodeURIComponent(password)}`);
  return username ? { 'proxy-authorization': `Basic ${pair.toString('base64')}` } : {};
}

/** Connects to the very addresses that were checked, so that a second lookup cannot give another. */
async function dial(gate: Gate, destination: Destination): Promise<Socket> {
  const { host, port } = destination;
  const name = host.endsWith('.localhost') ? 'localhost' : host.replace(/^\[|\]$/g, '');
  const addresses = await lookup(name, { all: true });
  if (addresses.some(({ address }) => isLocal(address))) gate.admitLocal(destination);
  return connected(
    connect({
      host: name,
      port,
      allowHalfOpen: true,
      autoSelectFamily: true,
      lookup: (_name, _options, found) => found(null, addresses),
    }),
  );
}

async function reach(gate: Gate, url: URL, env: NodeJS.ProcessEnv): Promise<{ socket: Socket; upstream?: URL }> {
  const destination = destinationOf(url);
  await gate.admit(destination);
  const upstream = upstreamFor(url, env);
  return { socket: await (upstream ? dialUpstream(upstream) : dial(gate, destination)), upstream };
}

function parse(address: string): URL {
  if (!URL.canParse(address) || !address.startsWith('http')) throw new Fault('That is not a web address.');
  return new URL(address);
}

async function tunnel(gate: Gate, env: NodeJS.ProcessEnv, target: string, client: Socket, head: Buffer): Promise<void> {
  const url = parse(`https://${target}`);
  const { socket, upstream } = await reach(gate, url, env);
  if (client.destroyed) return void socket.destroy();
  if (upstream) {
    const { host, port } = destinationOf(url);
    const headers = Object.entries({ host: `${host}:${port}`, ...signInAt(upstream) });
    socket.write(`CONNECT ${host}:${port} HTTP/1.1\r\n${headers.map((pair) => `${pair.join(': ')}\r\n`).join('')}\r\n`);
  } else client.write('HTTP/1.1 200 Connection established\r\n\r\n');
  socket.write(head);
  client.allowHalfOpen = true;
  joinSockets(client, socket);
}

async function pass(gate: Gate, env: NodeJS.ProcessEnv, asked: IncomingMessage, reply: ServerResponse): Promise<void> {
  const url = parse(asked.url ?? '');
  const { socket, upstream } = await reach(gate, url, env);
  if (reply.destroyed) return void socket.destroy();
  const { 'proxy-connection': _, 'proxy-authorization': __, ...headers } = asked.headers;
  const onward = request({
    createConnection: () => socket,
    method: asked.method,
    path: `${upstream ? url.origin : ''}${url.pathname}${url.search}`,
    headers: { ...headers, host: url.host, connection: 'close', ...(upstream && signInAt(upstream)) },
  });
  onward.on('error', () => reply.destroy());
  onward.on('response', (answer) => {
    answer.on('error', () => reply.destroy()).pipe(reply.writeHead(answer.statusCode ?? 502, answer.headers));
  });
  reply.on('close', () => socket.destroy());
  asked.pipe(onward);
}

/** Answers the connections of `listener` as a proxy. Returns the function that drops them all. */
export function serveProxy(listener: Server, gate: Gate, env: NodeJS.ProcessEnv): () => void {
  const refuse = (client: Socket, error: unknown): void => {
    rethrowBug(error);
    const status = error instanceof Fault ? '403 Blocked by the sandbox' : '502 Bad Gateway';
    client.end(`HTTP/1.1 ${status}\r\nconnection: close\r\n\r\n${messageOf(error)}\n`);
  };
  // A request waits for as long as the person takes to answer.
  const proxy = createServer({ requestTimeout: 0 }, (asked, reply) => {
    pass(gate, env, asked, reply).catch((error: unknown) => refuse(asked.socket, error));
  });
  proxy.on('connect', ({ url = '' }, client, head) => {
    if (client instanceof Socket) tunnel(gate, env, url, client, head).catch((error: unknown) => refuse(client, error));
  });
  const clients = new Set<Socket>();
  listener.on('connection', (client) => {
    clients.add(client);
    client.on('error', () => client.destroy()).on('close', () => clients.delete(client));
    proxy.emit('connection', client);
  });
  return () => {
    for (const client of clients) client.destroy();
  };
}
