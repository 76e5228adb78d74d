// MCP servers for tests: the reference server over both transports, and one on loopback that answers from a script.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

const EVERYTHING = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js');

const preload = (code: string) => ['--import', `data:text/javascript,${encodeURIComponent(code)}`];

/** Settings for the reference server. Each process that starts adds its id to `pidFile`. */
export function everything(pidFile: string, more = '') {
  const note = `import { appendFileSync } from 'node:fs'; appendFileSync(${JSON.stringify(pidFile)}, process.pid + '\\n');`;
  return { command: process.execPath, args: [...preload(note + more), EVERYTHING, 'stdio'] };
}

/** Left alone, the reference server would listen on every interface, and on a port that must be chosen beforehand. */
const ON_LOOPBACK = `
  import { Server } from 'node:net';
  const { listen } = Server.prototype;
  Server.prototype.listen = function () {
    return listen.call(this, 0, '127.0.0.1', () => process.send(this.address().port));
  };`;

export async function startEverythingOverHttp() {
  const child = spawn(process.execPath, [...preload(ON_LOOPBACK), EVERYTHING, 'streamableHttp'], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const [port] = await once(child, 'message');
  return { url: `http://127.0.0.1:${port}/mcp`, kill: () => void child.kill('SIGKILL') };
}

export interface Exchange {
  id: number;
  // biome-ignore lint/suspicious/noExplicitAny: each script knows its own method's parameters.
  params: any;
  response: ServerResponse;
  /** Turns the answer into a stream, and sends a notification on it. */
  notify(method: string, params: object): void;
}

/** A method returns its result, throws an error, or returns nothing to leave the request open. */
export type Methods = Record<string, (exchange: Exchange) => object | undefined>;

/** Returns true if it has answered the request itself. */
export type Gate = (request: IncomingMessage, response: ServerResponse, body: string) => boolean;

export async function startScriptedMcp(methods: Methods, gate: Gate = () => false) {
  const all: Methods = {
    initialize: ({ params }) => ({
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {}, resources: {} },
      serverInfo: { name: 'scripted', version: '1' },
    }),
    ping: () => ({}),
    'tools/list': () => ({ tools: [{ name: 'hello', inputSchema: { type: 'object' } }] }),
    'tools/call': ({ params }) => ({ content: [{ type: 'text', text: `ran ${params.name}` }] }),
    ...methods,
  };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (gate(request, response, body)) return;
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const { id, method, params } = JSON.parse(body);
    if (id === undefined) return void response.writeHead(202).end();
    const answer = (fields: object) =>
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify({ jsonrpc: '2.0', id, ...fields }));
    const notify = (name: string, fields: object) => {
      if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', method: name, params: fields })}\n\n`);
    };
    const run = all[method];
    if (!run) return void answer({ error: { code: -32601, message: 'Method not found' } });
    try {
      const result = run({ id, params, response, notify });
      if (result) answer({ result });
    } catch (error) {
      answer({ error: { code: -32602, message: String(error) } });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, url: `${origin}/mcp`, close: () => server.close().closeAllConnections() };
}
