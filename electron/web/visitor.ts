import type { WebSocket } from 'ws';
import type { Returned } from '#shared/api/index.ts';
import { type FromPage, fromPageSchema, HEARTBEAT_MS, type ToPage } from '#shared/wire.ts';
import manifest from '../../package.json' with { type: 'json' };
import type { Secrets } from '../engine/base/secrets.ts';
import { Feed } from '../page/feed.ts';

/** A page that has fallen this far behind is cut off, and catches up by asking. */
const MAX_UNSENT_BYTES = 32 * 1024 * 1024;
const REMEMBER_MS = 60 * 60_000;
const NOT_UNDERSTOOD = 1003;

function parse(text: string): FromPage | undefined {
  try {
    return fromPageSchema.safeParse(JSON.parse(text)).data;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return undefined;
  }
}

/** One page in a paired browser. It outlasts its connections, so that a call which is asked again is not done again. */
export class Visitor {
  readonly deviceId: string;
  readonly feed = new Feed((pushes) => this.#send({ pushes }));
  readonly #secrets: Secrets;
  readonly #answer: (name: string, input: unknown) => Promise<Returned<unknown>>;
  /** The calls whose answer the page may not have. */
  readonly #calls = new Map<number, Promise<Returned<unknown>>>();
  #socket: WebSocket | undefined;
  #seenAt: number | undefined;

  constructor(
    deviceId: string,
    secrets: Secrets,
    answer: (name: string, input: unknown) => Promise<Returned<unknown>>,
  ) {
    this.deviceId = deviceId;
    this.#secrets = secrets;
    this.#answer = answer;
  }

  get online(): boolean {
    return this.#socket !== undefined;
  }

  get forgotten(): boolean {
    return !this.online && Date.now() - (this.#seenAt ?? 0) > REMEMBER_MS;
  }

  connect(socket: WebSocket): void {
    this.#socket?.terminate();
    this.#socket = socket;
    this.#send({ hello: { remembers: this.#seenAt !== undefined, version: manifest.version } });
    this.#seenAt = Date.now();
    this.feed.listen();
    const isCurrent = (): boolean => this.#socket === socket;
    socket.on('message', (data) => isCurrent() && this.#take(parse(data.toString())));
    socket.on('pong', () => (this.#seenAt = Date.now()));
    socket.on('close', () => isCurrent() && this.close());
  }

  /** Call it every `HEARTBEAT_MS`. */
  beat(): void {
    if (Date.now() - (this.#seenAt ?? 0) > 6 * HEARTBEAT_MS) this.#socket?.terminate();
    this.#socket?.ping();
    this.#send({ pushes: [] });
  }

  /** From here on nothing is heard or sent, whether or not the other side agrees. */
  close(code?: number): void {
    this.#socket?.close(code);
    this.#socket = undefined;
    this.feed.reset();
  }

  async #take(message: FromPage | undefined): Promise<void> {
    if (!message) return this.close(NOT_UNDERSTOOD);
    if ('heard' in message) return void this.#calls.delete(message.heard);
    const { callId, name, input } = message;
    const call = this.#calls.get(callId) ?? this.#answer(name, input);
    this.#calls.set(callId, call);
    const returned = await call;
    // The page must have heard of what a call changed by the time that the call returns.
    this.feed.flush();
    this.#send({ callId, returned });
  }

  #send(message: ToPage): void {
    const socket = this.#socket;
    if (socket && socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
    else socket?.send(this.#secrets.redact(JSON.stringify(message)));
  }
}
