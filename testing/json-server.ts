import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { type Answer, refuse } from './scripted-model.ts';

type Body = Record<string, unknown>;

/** A server on loopback with a route for each path. A route gives JSON, or writes its own response. */
export async function startServer(routes: Record<string, (body: Body, count: number) => object | Answer | undefined>) {
  const seen: { path: string; body: Body; headers: IncomingHttpHeaders }[] = [];
  const at = (path: string) => seen.filter((request) => request.path === path);
  const server = createServer(async (request, response) => {
    const { url: path = '', headers } = request;
    const body = JSON.parse((await text(request)) || '{}');
    const answer = routes[path]?.(body, at(path).length) ?? refuse(404, 'Not Found');
    seen.push({ path, body, headers });
    if (typeof answer === 'function') answer(response);
    else response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, baseURL: `${origin}/v1`, seen, at, close };
}
