import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { Fault } from '#shared/errors.ts';
import type { Account } from './account.ts';
import { httpFetch } from './http-fetch.ts';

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
  account?: Account;
}

export function httpTransport({ url, headers, env, account }: Remote): StreamableHTTPClientTransport {
  if (!URL.canParse(url) || !/^https?:/i.test(url)) throw new Fault(`"${url}" is not an http(s) address.`, 'settings');
  return new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    fetch: dropCancelledStreams(account ? (target, init) => account.fetch(target, init) : httpFetch(env)),
  });
}
