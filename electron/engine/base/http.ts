import { Agent, type ClientRequest, type IncomingMessage, type RequestOptions, request } from 'node:http';

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

/** The SDK adds headers from `OPENAI_*` variables that no option turns off, and those are not for every provider. */
const SENT_HEADERS = ['authorization', 'content-type', 'accept', 'x-api-key', 'anthropic-version'];
const MAX_ERROR_BYTES = 64 * 1024;
/** How long a response that is no longer wanted may take to end, so that its connection can be used again. */
const DRAIN_MS = 250;
const POOL = { keepAlive: true, maxFreeSockets: 512 };

type Send = (url: URL, options: RequestOptions) => ClientRequest;

async function route(url: URL, env: NodeJS.ProcessEnv): Promise<Send> {
  const secure = url.protocol === 'https:';
  const https = secure ? await import('node:https') : undefined;
  const proxied = Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name));
  const proxy = proxied ? await (await import('./proxy.ts')).proxyAgent(url, env, POOL) : undefined;
  const agent = proxy ?? new (https?.Agent ?? Agent)(POOL);
  return (to, options) => (https?.request ?? request)(to, { ...options, agent });
}

function bodyOf(incoming: IncomingMessage, limit: number, release: () => void): ReadableStream<Uint8Array> {
  let open = true;
  let size = 0;
  const leave = (): void => {
    open = false;
    release();
    if (!incoming.complete) setTimeout(() => incoming.complete || incoming.destroy(), DRAIN_MS).unref();
  };
  return new ReadableStream({
    start(controller) {
      const close = (): void => {
        if (!open) return;
        leave();
        controller.close();
      };
      incoming.on('data', (bytes: Buffer) => {
        if (open) controller.enqueue(bytes);
        size += bytes.length;
        if (size > limit) close();
      });
      incoming.on('end', close);
      // An error empties the stream's queue, so what came before it is given time to be read.
      incoming.on('error', (error) => setImmediate(() => open && controller.error(error)));
    },
    cancel: leave,
  });
}

function toResponse(incoming: IncomingMessage, release: () => void): Response {
  const status = incoming.statusCode ?? 500;
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const body = bodyOf(incoming, status < 300 ? Infinity : MAX_ERROR_BYTES, release);
  return new Response([204, 205, 304].includes(status) ? null : body, { status: Math.min(status, 599), headers });
}

/** A `fetch` with kept-alive connections and none of the built-in one's five-minute limits. It follows no redirect. */
export function nodeFetch(env: NodeJS.ProcessEnv): Fetch {
  const routes = new Map<string, Promise<Send>>();
  return async (address, { method, headers: given, body, signal }) => {
    const url = new URL(address);
    const routed = routes.get(url.origin) ?? route(url, env);
    routes.set(url.origin, routed);
    const send = await routed;
    const offered = given instanceof Headers ? given : new Headers(given);
    const headers: Record<string, string> = { 'user-agent': 'Coppice' };
    for (const name of SENT_HEADERS) {
      const value = offered.get(name);
      if (value) headers[name] = value;
    }
    const once = (): Promise<Response> =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const outgoing = send(url, { method, headers });
        const abort = (): void => void outgoing.destroy(new Error('The request was cancelled.'));
        const release = (): void => signal?.removeEventListener('abort', abort);
        signal?.addEventListener('abort', abort);
        let answered = false;
        outgoing.on('response', (incoming) => {
          answered = true;
          resolve(Promise.resolve().then(() => toResponse(incoming, release)));
        });
        outgoing.on('error', (error: NodeJS.ErrnoException) => {
          release();
          // The server closed an idle connection just as it was taken up again.
          if (!answered && outgoing.reusedSocket && error.code === 'ECONNRESET') resolve(once());
          else reject(error);
        });
        outgoing.end(typeof body === 'string' ? Buffer.from(body) : undefined);
      });
    return once();
  };
}
