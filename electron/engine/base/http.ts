import http from 'node:http';
import { routeTo, withAdvice } from './http-routes.ts';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

const CONNECT_SECONDS = 30;
const MAX_ERROR_BYTES = 64 * 1024;
/** How long a response that is no longer wanted may take to end, so that its connection can be used again. */
const DRAIN_MS = 250;

/**
 * The one HTTP client. It takes its proxy and certificates from `env`, keeps connections alive, and sends text or bytes.
 * It follows no redirect, sends nothing twice, and waits for an answer until `signal` aborts. The built-in `fetch` is
 * slower, gives up after five minutes, and drops text that came just before an error.
 */
export function httpFetch(env: NodeJS.ProcessEnv): Fetch {
  return async (address, { method, headers, body, signal } = {}) => {
    const url = new URL(address);
    const route = await routeTo(url, env);
    signal?.throwIfAborted();
    const fields = { 'user-agent': 'Coppice', ...Object.fromEntries(new Headers(headers)) };
    const request = http.request(url, { ...route, method, headers: fields, auth: undefined });
    request.end(Buffer.isBuffer(body) ? body : body?.toString());
    return responseTo(request, signal).catch((error: unknown) => Promise.reject(withAdvice(error, env)));
  };
}

function responseTo(request: http.ClientRequest, signal: RequestInit['signal']): Promise<Response> {
  return new Promise((resolve, reject) => {
    let failure: unknown;
    const fail = (error: unknown): void => {
      failure ??= error;
      reject(failure);
      request.destroy();
    };
    const abort = (): void => fail(signal?.reason);
    signal?.addEventListener('abort', abort);
    request.on('close', () => signal?.removeEventListener('abort', abort)).on('error', fail);
    request.on('socket', (socket) => {
      if (!socket.connecting) return;
      const giveUp = (): void => void (socket.connecting && fail(new Error(`no connection in ${CONNECT_SECONDS} s`)));
      const timer = setTimeout(giveUp, CONNECT_SECONDS * 1000).unref();
      request.on('close', () => clearTimeout(timer));
    });
    // Or the proxy's refusal would pass for the server's.
    request.on('proxyConnect', ({ statusCode = 200 }: { statusCode?: number }) => {
      if (statusCode !== 200) fail(new Error(`the proxy refused with status ${statusCode}`));
    });
    request.on('response', (message) => {
      const status = Math.min(message.statusCode ?? 500, 599);
      const headers = Object.entries(message.headers).map(([name, value]): [string, string] => [name, String(value)]);
      const room = status < 300 ? Number.POSITIVE_INFINITY : MAX_ERROR_BYTES;
      const body = bodyOf(message, room, () => failure ?? new Error('it closed before the response had ended'));
      resolve(new Response([204, 205, 304].includes(status) ? null : body, { status, headers }));
    });
  });
}

/** Ends after `limit` bytes. `cause` says why the connection broke. */
function bodyOf(message: http.IncomingMessage, limit: number, cause: () => unknown): ReadableStream<Uint8Array> {
  /** Unset once nothing more is to be read. */
  let stream: ReadableStreamDefaultController<Uint8Array> | undefined;
  let size = 0;
  const leave = (): void => {
    stream = undefined;
    if (!message.complete) setTimeout(() => message.complete || message.destroy(), DRAIN_MS).unref();
  };
  const end = (): void => {
    stream?.close();
    leave();
  };
  message.on('end', end).on('data', (bytes: Buffer) => {
    stream?.enqueue(bytes);
    size += bytes.length;
    if (stream && size > limit) end();
  });
  // An error empties the stream's queue, so what came before it is given time to be read.
  message.on('error', () => setImmediate(() => stream?.error(cause())));
  const start = (controller: typeof stream): void => {
    stream = controller;
  };
  return new ReadableStream({ start, cancel: leave });
}
