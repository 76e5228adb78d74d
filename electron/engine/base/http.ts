import http from 'node:http';
import { routeTo, withAdvice } from './http-routes.ts';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

const CONNECT_SECONDS = 30;
const MAX_ERROR_BYTES = 64 * 1024;
/** How long a response that is no longer wanted may take to end, so that its connection can be used again. */
const DRAIN_MS = 250;
const AT_ONCE_MS = 1000;
const PROXY_WANTS_PASSWORD = 407;

/** A connection that was kept from an earlier request closed at once. Most likely the server was closing it already. */
export class ClosedAsReused extends Error {}

/** No part of the request has reached its server. */
export class NotSent extends Error {
  readonly code: string | undefined;

  constructor(message: string, cause?: NodeJS.ErrnoException) {
    super(message, { cause });
    // The SOCKS client keeps only the words of the system's error.
    this.code = cause?.code ?? /\bE[A-Z_]{4,}\b/.exec(message)?.[0];
  }
}

/**
 * The one HTTP client. It takes its proxy and certificates from `env`, keeps connections alive, and sends text or bytes.
 * It follows no redirect, sends nothing twice, and waits for an answer until `signal` aborts. The built-in `fetch` is
 * slower, gives up after five minutes, and drops text that came just before an error.
 */
export function httpFetch(env: NodeJS.ProcessEnv): Fetch {
  return async (address, { method, headers, body, signal } = {}) => {
    const url = new URL(address);
    const { forwarded, ...route } = await routeTo(url, env);
    signal?.throwIfAborted();
    const content = Buffer.isBuffer(body) ? body : body?.toString();
    const request = http.request(url, {
      ...route,
      method,
      auth: undefined,
      path: (forwarded ? url.origin : '') + url.pathname + url.search,
      headers: {
        'user-agent': 'Coppice',
        ...(content && { 'content-length': Buffer.byteLength(content) }),
        ...Object.fromEntries(new Headers(headers)),
      },
    });
    request.end(content);
    return responseTo(request, signal, env);
  };
}

/** Calls back once the request has a way to its server, through any tunnel and handshake. */
function onConnected(request: http.ClientRequest, connected: () => void): void {
  request.on('socket', (socket) => {
    const secure = 'encrypted' in socket;
    if (request.reusedSocket || !(secure || socket.connecting)) connected();
    else socket.once(secure ? 'secureConnect' : 'connect', connected);
  });
}

function responseTo(
  request: http.ClientRequest,
  signal: RequestInit['signal'],
  env: NodeJS.ProcessEnv,
): Promise<Response> {
  return new Promise((resolve, reject) => {
    let failure: unknown;
    const began = performance.now();
    let connected = false;
    let answer: http.IncomingMessage | undefined;
    const fail = (error: unknown): void => {
      failure ??= error;
      reject(failure);
      clearTimeout(timer);
      request.destroy();
    };
    const abort = (): void => fail(signal?.reason);
    const timer = setTimeout(() => fail(new NotSent(`no connection in ${CONNECT_SECONDS} s`)), CONNECT_SECONDS * 1000);
    const hearProxy = (status: number): void => fail(new NotSent(`the proxy refused with status ${status}`));

    signal?.addEventListener('abort', abort);
    onConnected(request, () => {
      connected = true;
      clearTimeout(timer);
    });
    request.on('close', () => {
      signal?.removeEventListener('abort', abort);
      if (!answer) fail(new Error('it closed without a response'));
    });
    request.on('error', (error: NodeJS.ErrnoException) => {
      const crossed = request.reusedSocket && !answer && performance.now() - began < AT_ONCE_MS;
      if (crossed && /^(ECONNRESET|EPIPE)$/.test(error.code ?? '')) return fail(new ClosedAsReused(error.message));
      // Stray bytes after a whole response do not spoil it.
      if (!answer?.complete) fail(connected ? error : new NotSent(withAdvice(error, env), error));
    });
    request.on(
      'proxyConnect',
      ({ statusCode = 200 }: { statusCode?: number }) => statusCode === 200 || hearProxy(statusCode),
    );
    request.on('response', (message) => {
      const status = Math.min(message.statusCode ?? 0, 599);
      if (status === PROXY_WANTS_PASSWORD) return hearProxy(status);
      if (status < 200) return fail(new Error(`it answered with status ${status}`));
      answer = message;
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
