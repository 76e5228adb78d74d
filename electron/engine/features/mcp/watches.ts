import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Fault, messageOf } from '#shared/errors.ts';
import { newId } from '../../base/ids.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Config } from '../../config/config.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import { ignoreAbort, Refusal } from './failures.ts';
import { type Batch, follow, type Occurrence, type Topic, topicSchema } from './feeds.ts';
import { endedMessage, eventsMessage } from './prompts.ts';
import { untilAborted } from './server.ts';
import { findServer, type Servers } from './servers.ts';

export interface WatchDeps {
  secrets: Secrets;
  store: Store;
  config: Config;
  sessions: Sessions;
}

const watchSchema = z.object({
  id: z.string(),
  sessionId: z.string(),
  server: z.string(),
  topic: topicSchema,
  cursor: z.string().nullable(),
  /** One entry for each event delivered: its id, if it had one. */
  delivered: z.array(z.string().nullable()),
});
type Watch = z.infer<typeof watchSchema>;

const MAX_WATCHES = 8;
/** Each event can cost a model request, with nobody looking. */
export const MAX_EVENTS = 50;
const RETRY_MS = [1000, 5000, 15_000, 60_000];

/** The server events that sessions wait for. A watch is stored, and goes on from its cursor when its session next runs. */
export class Watches {
  readonly #deps: WatchDeps;
  readonly #servers: Servers;
  readonly #table: KeyValueTable<Watch>;
  readonly #live = new Map<string, { watch: Watch; stop: AbortController }>();

  constructor(deps: WatchDeps, servers: Servers) {
    this.#deps = deps;
    this.#servers = servers;
    this.#table = deps.store.table('mcp-watches', watchSchema);
  }

  of(sessionId: string): Watch[] {
    return [...this.#live.values()].map(({ watch }) => watch).filter((watch) => watch.sessionId === sessionId);
  }

  /** Resolves once the server has taken the subscription. */
  async add(sessionId: string, server: string, topic: Topic, signal: AbortSignal): Promise<Watch> {
    const own = this.of(sessionId);
    const same = own.find((watch) => watch.server === server && isDeepStrictEqual(watch.topic, topic));
    if (same) return same;
    if (own.length >= MAX_WATCHES) throw new Fault(`A session can have ${MAX_WATCHES} watches. End one first.`);
    const watch: Watch = { id: newId('watch'), sessionId, server, topic, cursor: null, delivered: [] };
    const opening = new Promise<void>((resolve, reject) => void this.#keep(watch, { resolve, reject }));
    await untilAborted(opening, signal).catch((error: unknown) => {
      this.remove(watch.id);
      throw error;
    });
    return watch;
  }

  resume(sessionId: string): void {
    for (const watch of this.#table.list(sessionId)) if (!this.#live.has(watch.id)) void this.#keep(watch);
  }

  remove(id: string): void {
    this.#live.get(id)?.stop.abort(new Fault('The watch was ended.'));
    this.#live.delete(id);
    this.#table.delete(id);
  }

  removeAll(sessionId: string): void {
    for (const { id } of [...this.of(sessionId), ...this.#table.list(sessionId)]) this.remove(id);
  }

  close(): void {
    for (const { stop } of this.#live.values()) stop.abort(new Fault('Coppice is closing.'));
    this.#live.clear();
  }

  /** Until the first batch, a failure belongs to the call that is `opening` the watch. */
  async #keep(watch: Watch, opening?: { resolve(): void; reject(error: unknown): void }): Promise<void> {
    const stop = new AbortController();
    const { signal } = stop;
    this.#live.set(watch.id, { watch, stop });
    let opened = !opening;
    let failures = 0;
    const deliver = (batch: Batch): void => {
      if (signal.aborted) return;
      opened = true;
      failures = 0;
      this.#deliver(watch, batch);
      opening?.resolve();
    };
    while (!signal.aborted) {
      const failure = await this.#follow(watch, signal, deliver).then(
        () => new Fault('The server closed the subscription.'),
        (error: unknown) => error,
      );
      const wait = failure instanceof Refusal ? undefined : RETRY_MS[failures++];
      if (!opened) {
        if (!signal.aborted) this.remove(watch.id);
        opening?.reject(failure);
      } else if (wait !== undefined) await delay(wait, undefined, { signal }).catch(ignoreAbort);
      else if (!signal.aborted) this.#end(watch, messageOf(failure));
    }
  }

  async #follow(watch: Watch, signal: AbortSignal, deliver: (batch: Batch) => void): Promise<void> {
    const server = findServer(this.#servers.ofSession(this.#deps.store.get(watch.sessionId)).servers, watch.server);
    await follow(watch.topic, { server, signal, deliver, cursor: () => watch.cursor });
  }

  /** The cursor moves in the transaction that posts the events, so that a crash neither loses nor repeats one. */
  #deliver(watch: Watch, { events, cursor, truncated = false }: Batch): void {
    const { store, sessions, secrets, config } = this.#deps;
    if (!config.settings(store.get(watch.sessionId).project).experimental.mcp_events) {
      this.#end(watch, 'Watching was turned off in the settings.');
      return;
    }
    const delivered = [...watch.delivered];
    const fresh: Occurrence[] = [];
    for (const event of events) {
      if (delivered.length === MAX_EVENTS || (event.eventId && delivered.includes(event.eventId))) continue;
      delivered.push(event.eventId ?? null);
      fresh.push(event);
    }
    const moved = { ...watch, delivered, cursor: cursor ?? watch.cursor };
    store.transact(() => {
      this.#table.put(watch.id, moved, watch.sessionId);
      if (fresh.length > 0 || truncated) {
        const message = eventsMessage(watch, fresh, truncated);
        sessions.post(watch.sessionId, { ...message, text: secrets.redact(message.text) });
      }
      if (delivered.length === MAX_EVENTS) this.#end(watch, `It has reached its limit of ${MAX_EVENTS} events.`);
    });
    Object.assign(watch, moved);
  }

  #end(watch: Watch, cause: string): void {
    this.#deps.store.transact(() => {
      this.remove(watch.id);
      this.#deps.sessions.post(watch.sessionId, endedMessage(watch, this.#deps.secrets.redact(cause)));
    });
  }
}
