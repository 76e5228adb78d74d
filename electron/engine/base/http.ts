import type { Dispatcher } from 'undici';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

const MAX_ERROR_BYTES = 64 * 1024;
/** How long a response that is no longer wanted may take to end, so that its connection can be used again. */
const DRAIN_MS = 250;

/**
 * The one HTTP client. It takes its proxy and certificates from `env`, keeps connections alive, and sends text or bytes.
 * It follows no redirect, sends nothing twice, and waits for an answer until `signal` aborts.
 */
export function httpFetch(env: NodeJS.ProcessEnv): Fetch {
  return async (address, { method = 'GET', headers, body, signal } = {}) => {
    const url = new URL(address);
    const { dispatcherFor, withAdvice } = await import('./http-routes.ts');
    signal?.throwIfAborted();
    const request = {
      origin: url.origin,
      path: url.pathname + url.search,
      method,
      headers: { 'user-agent': 'Coppice', ...Object.fromEntries(new Headers(headers)) },
      body: Buffer.isBuffer(body) ? body : body?.toString(),
      headersTimeout: 0,
      bodyTimeout: 0,
    };
    return new Promise((resolve, reject) => {
      dispatcherFor(url, env).dispatch(
        request,
        receiver(resolve, (error) => reject(withAdvice(error, env)), signal),
      );
    });
  };
}

/** Turns undici's callbacks into a `Response`. Its own `fetch` is slower, and drops text that came just before an error. */
function receiver(
  resolve: (response: Response) => void,
  reject: (error: unknown) => void,
  signal: AbortSignal | null | undefined,
): Dispatcher.DispatchHandler {
  let request: Dispatcher.DispatchController | undefined;
  /** Unset once nothing more is to be read. */
  let stream: ReadableStreamDefaultController<Uint8Array> | undefined;
  let room = Number.POSITIVE_INFINITY;
  let drain: NodeJS.Timeout | undefined;

  const abort = (): void => {
    // undici cannot abort a request that is still connecting.
    reject(signal?.reason);
    request?.abort(signal?.reason);
  };
  const leave = (): void => {
    stream = undefined;
    signal?.removeEventListener('abort', abort);
    drain ??= setTimeout(() => request?.abort(new Error('The response is no longer wanted.')), DRAIN_MS).unref();
  };
  const finish = (): void => {
    request = undefined;
    clearTimeout(drain);
    signal?.removeEventListener('abort', abort);
  };
  signal?.addEventListener('abort', abort);

  return {
    onRequestStart(controller): void {
      request = controller;
      if (signal?.aborted) abort();
    },
    onResponseStart(_, status, fields): void {
      if (status < 200) return;
      if (status >= 300) room = MAX_ERROR_BYTES;
      const headers = Object.entries(fields).map(([name, value]): [string, string] => [name, String(value)]);
      const start = (controller: typeof stream): void => {
        stream = controller;
      };
      const body = [204, 205, 304].includes(status) ? null : new ReadableStream({ start, cancel: leave });
      resolve(new Response(body, { status: Math.min(status, 599), headers }));
    },
    onResponseData(_, bytes): void {
      stream?.enqueue(bytes);
      room -= bytes.length;
      if (room >= 0) return;
      stream?.close();
      leave();
    },
    onResponseEnd(): void {
      finish();
      stream?.close();
    },
    onResponseError(_, error): void {
      finish();
      reject(error);
      // An error empties the stream's queue, so what came before it is given time to be read.
      setImmediate(() => stream?.error(error));
    },
  };
}
