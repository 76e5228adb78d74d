// Poll and push delivery of the MCP events draft, and resource subscriptions, behind one shape.
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Notification, RequestId } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { Fault, rethrowBug } from '#shared/errors.ts';
import { Refusal } from './failures.ts';
import type { Server } from './server.ts';
import { parseAnswer } from './wire.ts';

export const topicSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['poll', 'push']), name: z.string(), arguments: z.record(z.string(), z.unknown()) }),
  z.object({ kind: z.literal('resource'), uri: z.string() }),
]);
export type Topic = z.infer<typeof topicSchema>;

const occurrenceSchema = z.object({
  eventId: z.string().optional(),
  timestamp: z.string().optional(),
  data: z.unknown().optional(),
});
const positionSchema = z.object({ cursor: z.string().nullish(), truncated: z.boolean().optional() });
const pollSchema = positionSchema.extend({
  events: z.array(occurrenceSchema).default([]),
  hasMore: z.boolean().optional(),
  nextPollMs: z.number().optional(),
});
const terminatedSchema = z.object({ error: z.object({ code: z.number(), message: z.string() }) });

export type Occurrence = z.infer<typeof occurrenceSchema>;
export type Batch = z.infer<typeof positionSchema> & { events: Occurrence[] };

export interface Feed {
  server: Server;
  signal: AbortSignal;
  cursor(): string | null;
  /** The first batch, usually empty, shows that the server has taken the subscription. */
  deliver(batch: Batch): void;
}

const HOLD_MS = 25_000;
const MIN_POLL_MS = 1000;
const MAX_POLL_MS = 3_600_000;
/** Twice the draft's longest gap between heartbeats, and a little. */
const SILENCE_MS = 65_000;
const SUBSCRIPTION_ID = 'io.modelcontextprotocol/subscriptionId';

/** Follows the topic until the connection or the subscription ends. A `Refusal` means that trying again is no use. */
export function follow(topic: Topic, feed: Feed): Promise<void> {
  if (topic.kind === 'resource') return followResource(topic.uri, feed);
  const subscription = { name: topic.name, arguments: topic.arguments };
  return topic.kind === 'push' ? stream(subscription, feed) : poll(subscription, feed);
}

async function poll(subscription: object, { server, signal, cursor, deliver }: Feed): Promise<void> {
  // The first poll is not held, so that the agent hears at once whether its watch was taken.
  for (let timeoutMs = 0; ; timeoutMs = HOLD_MS) {
    const params = { ...subscription, cursor: cursor(), maxEvents: 20, timeoutMs };
    const page = parseAnswer(pollSchema, await server.request('events/poll', params, { signal, seconds: 60 }));
    const advanced = page.cursor !== params.cursor;
    deliver(page);
    const wait = Math.min(Math.max(page.nextPollMs ?? 0, MIN_POLL_MS), MAX_POLL_MS);
    await delay(page.hasMore && advanced ? 0 : wait, undefined, { signal });
  }
}

async function stream(subscription: object, { server, signal, cursor, deliver }: Feed): Promise<void> {
  const over = new AbortController();
  const silence = setTimeout(() => over.abort(new Fault('The event stream went silent.')), SILENCE_MS);
  let requestId: RequestId | undefined;
  const hear = ({ method, params }: Notification): void => {
    if (requestId === undefined || params?._meta?.[SUBSCRIPTION_ID] !== requestId) return;
    silence.refresh();
    if (method === 'notifications/events/terminated') {
      const error = terminatedSchema.safeParse(params).data?.error;
      over.abort(new Refusal(`The server ended it: ${error?.message ?? 'no reason given'}`, error?.code ?? 0));
    } else if (method !== 'notifications/events/error') {
      const event = method === 'notifications/events/event' ? occurrenceSchema.safeParse(params).data : undefined;
      deliver({ ...positionSchema.safeParse(params).data, events: event ? [event] : [] });
    }
  };
  server.on('notification', hear);
  try {
    const onSent = (id: RequestId): void => {
      requestId = id;
    };
    const asking = { signal: AbortSignal.any([signal, over.signal]), seconds: Number.POSITIVE_INFINITY, onSent };
    await server.request('events/stream', { ...subscription, cursor: cursor() }, asking);
    over.signal.throwIfAborted();
  } finally {
    clearTimeout(silence);
    server.off('notification', hear);
  }
}

async function followResource(uri: string, { server, signal, deliver }: Feed): Promise<void> {
  const counts = server.subscribers;
  counts.set(uri, (counts.get(uri) ?? 0) + 1);
  const hear = ({ method, params }: Notification): void => {
    if (method !== 'notifications/resources/updated' || typeof params?.uri !== 'string') return;
    if (params.uri === uri || params.uri.startsWith(uri.replace(/\/?$/, '/'))) {
      deliver({ events: [{ data: { updated: params.uri } }] });
    }
  };
  server.on('notification', hear);
  try {
    await server.request('resources/subscribe', { uri }, { signal });
    deliver({ events: [] });
    await once(server, 'down', { signal });
  } finally {
    server.off('notification', hear);
    const left = (counts.get(uri) ?? 1) - 1;
    counts.set(uri, left);
    if (left === 0 && server.state.kind === 'ready') server.request('resources/unsubscribe', { uri }).catch(rethrowBug);
  }
}
