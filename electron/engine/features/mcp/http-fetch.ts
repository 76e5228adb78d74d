import type { IncomingMessage } from 'node:http';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { Fault } from '#shared/errors.ts';
import { proxyAgent } from '../../base/proxy.ts';

const MAX_MESSAGE_BYTES = 10 * 1024 * 1024;
const END_OF_EVENT = /\n\r?\n|\r\r/;

/** An event stream may go on for ever, but none of its events may. */
async function* bounded(incoming: IncomingMessage): AsyncGenerator<Uint8Array> {
  const isStream = incoming.headers['content-type']?.startsWith('text/event-stream');
  let size = 0;
  for await (const bytes of incoming) {
    size = isStream && END_OF_EVENT.test(bytes.toString('latin1')) ? 0 : size + bytes.length;
    if (size > MAX_MESSAGE_BYTES) throw new Fault('It sent a message of more than 10 MB.');
    yield bytes;
  }
}

function toResponse(incoming: IncomingMessage): Response {
  const status = Math.min(incoming.statusCode ?? 500, 599);
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  if ([204, 205, 304].includes(status)) {
    incoming.resume();
    return new Response(null, { status, headers });
  }
  const chunks = bounded(incoming);
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void incoming.destroy(),
  });
  return new Response(body, { status, headers });
}

/**
 * The built-in `fetch` ignores proxy variables and gives up after five silent minutes, whatever the server's `timeout`.
 * This one follows no redirect, which the SDK does itself, and never sends twice, since a tool could run twice.
 */
export function httpFetch(env: NodeJS.ProcessEnv): FetchLike {
  return async (address, { method, headers: given, body, signal } = {}) => {
    const url = new URL(address);
    const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
    const headers = { 'user-agent': 'Coppice', ...Object.fromEntries(new Headers(given)) };
    const options = { method, headers, signal: signal ?? undefined, agent: await proxyAgent(url, env, {}) };
    const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
      request(url, options, resolve)
        .on('error', (cause) => reject(signal?.aborted ? signal.reason : new TypeError('fetch failed', { cause })))
        .end(body ? String(body) : undefined);
    });
    return toResponse(incoming);
  };
}
