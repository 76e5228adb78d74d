// The page's line to the server, where no Electron is there to give it one.
import { create } from 'zustand';
import type { Returned } from '#shared/api/index.ts';
import type { Push } from '#shared/push.ts';
import {
  CLOSE_UNPAIRED,
  type FromPage,
  HEARTBEAT_MS,
  MAX_MESSAGE_BYTES,
  PROTOCOL,
  SOCKET_PATH,
  type ToPage,
} from '#shared/wire.ts';

const RETRY_MS = [250, 1000, 2000, 5000];
const WATCH = 'desktop.watch';

export const useConnection = create<{ state: 'opening' | 'open' | 'lost' | 'unpaired' }>(() => ({ state: 'opening' }));

interface OpenCall {
  text: string;
  sent: boolean;
  settle(returned: Returned<unknown>): void;
}

const failure = (message: string): Returned<never> => ({ ok: false, kind: 'failed', message });

/** Connects again whenever the connection is lost, and then asks again for the answers that it has not had. */
export class Connection {
  readonly pageId = crypto.randomUUID();
  readonly #hear: (pushes: Push[]) => void;
  readonly #calls = new Map<number, OpenCall>();
  #credential = '';
  #socket: WebSocket | undefined;
  /** Until the next attempt, or until a silent connection is given up. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  #attempts = 0;
  #lastCallId = 0;
  #watched: unknown;
  #version: string | undefined;

  constructor(hear: (pushes: Push[]) => void) {
    this.#hear = hear;
    const tryNow = (): unknown => useConnection.getState().state === 'lost' && this.#connect();
    window.addEventListener('online', tryNow);
    document.addEventListener('visibilitychange', tryNow);
  }

  open(credential: string): void {
    this.#credential = credential;
    this.#connect();
  }

  async call(name: string, input: unknown): Promise<Returned<unknown>> {
    const { state } = useConnection.getState();
    if (name === WATCH) this.#watched = input;
    // A click that took effect minutes later would surprise.
    if (state === 'lost' && this.#version)
      return name === WATCH ? { ok: true, value: undefined } : failure('There is no connection, so nothing was done.');
    const callId = ++this.#lastCallId;
    const text = JSON.stringify({ callId, name, input } satisfies FromPage);
    if (new Blob([text]).size > MAX_MESSAGE_BYTES)
      return failure(`A browser can send at most ${MAX_MESSAGE_BYTES / 2 ** 20} MB at once.`);
    return new Promise((settle) => {
      this.#calls.set(callId, { text, sent: state === 'open', settle });
      if (state === 'open') this.#socket?.send(text);
    });
  }

  #connect(): void {
    this.#hangUp();
    const socket = new WebSocket(location.origin.replace('http', 'ws') + SOCKET_PATH, [
      PROTOCOL,
      this.#credential,
      this.pageId,
    ]);
    socket.onmessage = ({ data }) => this.#take(JSON.parse(data));
    socket.onclose = ({ code }) => this.#lose(code);
    this.#socket = socket;
    this.#expectMore();
  }

  #hangUp(): void {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
    this.#socket = undefined;
  }

  #expectMore(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lose(), 2.5 * HEARTBEAT_MS);
  }

  #lose(code?: number): void {
    this.#hangUp();
    useConnection.setState({ state: code === CLOSE_UNPAIRED ? 'unpaired' : 'lost' });
    if (code !== CLOSE_UNPAIRED)
      this.#timer = setTimeout(() => this.#connect(), RETRY_MS[this.#attempts++] ?? RETRY_MS.at(-1));
  }

  #take(message: ToPage): void {
    this.#expectMore();
    if ('hello' in message) this.#greet(message.hello);
    else if ('pushes' in message) this.#hear(message.pushes);
    else {
      this.#settle(message.callId, message.returned);
      this.#socket?.send(JSON.stringify({ heard: message.callId } satisfies FromPage));
    }
  }

  #greet({ remembers, version }: Extract<ToPage, { hello: unknown }>['hello']): void {
    const earlier = this.#version;
    if (earlier && earlier !== version) return void location.reload();
    this.#version = version;
    this.#attempts = 0;
    for (const [callId, call] of this.#calls) {
      if (call.sent && !remembers)
        this.#settle(callId, failure('The server was restarted before it answered. Look whether this was done.'));
      else this.#socket?.send(call.text);
      call.sent = true;
    }
    useConnection.setState({ state: 'open' });
    if (!earlier) return;
    if (this.#watched) void this.call(WATCH, this.#watched);
    this.#hear([{ type: 'stale', topic: '' }]);
  }

  #settle(callId: number, returned: Returned<unknown>): void {
    this.#calls.get(callId)?.settle(returned);
    this.#calls.delete(callId);
  }
}
