import type { FetchLike } from '@modelcontextprotocol/client';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Fault } from '#shared/errors.ts';
import { httpFetch } from '../../base/http.ts';

const MAX_MESSAGE_BYTES = 10 * 1024 * 1024;
const END_OF_EVENT = /\n\r?\n|\r\r/;

/** An event stream may go on for ever, but none of its events may. */
function bounded(response: Response): Response {
  const isStream = response.headers.get('content-type')?.startsWith('text/event-stream');
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, controller): void {
      size = isStream && END_OF_EVENT.test(Buffer.from(bytes).toString('latin1')) ? 0 : size + bytes.length;
      if (size > MAX_MESSAGE_BYTES) throw new Fault('It sent a message of more than 10 MB.');
      controller.enqueue(bytes);
    },
  });
  return new Response(response.body?.pipeThrough(limit), response);
}

/** The SDK tells a failure of the network by the `TypeError` that the built-in `fetch` throws. */
export function mcpFetch(env: NodeJS.ProcessEnv): FetchLike {
  const send = httpFetch(env);
  return (url, init) =>
    send(url, init).then(bounded, (cause: unknown) => {
      throw init?.signal?.aborted ? cause : new TypeError('fetch failed', { cause });
    });
}

/** The events draft ends a stream over HTTP by dropping its request, which the SDK never does. */
function dropCancelledStreams(send: FetchLike): FetchLike {
  const streams = new Map<unknown, AbortController>();
  return (url, init) => {
    const body = typeof init?.body === 'string' ? init.body : '';
    if (!/"(events\/stream|notifications\/cancelled)"/.test(body)) return send(url, init);
    const message: { method?: string; id?: number; params?: { requestId?: number } } = JSON.parse(body);
    if (message.method === 'notifications/cancelled') {
      streams.get(message.params?.requestId)?.abort();
      streams.delete(message.params?.requestId);
    }
    if (message.method !== 'events/stream') return send(url, init);
    const stream = new AbortController();
    streams.set(message.id, stream);
    return send(url, { ...init, signal: AbortSignal.any([stream.signal, ...(init?.signal ? [init.signal] : [])]) });
  };
}

export interface Remote {
  url: string;
  headers: Record<string, string>;
  /** Names the proxy. */
  env: NodeJS.ProcessEnv;
  /** Without one, the headers are all the credentials there are. */
  account?: { fetch: FetchLike };
}

export function httpTransport({ url, headers, env, account }: Remote): StreamableHTTPClientTransport {
  if (!URL.canParse(url) || !/^https?:/i.test(url)) throw new Fault(`"${url}" is not an http(s) address.`, 'settings');
  return new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    fetch: dropCancelledStreams(account ? (target, init) => account.fetch(target, init) : mcpFetch(env)),
  });
}
