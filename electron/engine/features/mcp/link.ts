import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  ErrorCode,
  isJSONRPCRequest,
  McpError,
  type Notification,
  type RequestId,
  ResultSchema,
  type ServerCapabilities,
} from '@modelcontextprotocol/sdk/types.js';
import { Fault, messageOf } from '#shared/errors.ts';
import manifest from '../../../../package.json' with { type: 'json' };
import type { Program } from '../../base/start-program.ts';
import { Refusal, SessionExpired, SignInNeeded, Silence } from './failures.ts';
import { httpTransport, type Remote } from './http-transport.ts';
import { StdioTransport } from './stdio-transport.ts';

export type Endpoint = Program | Remote;

export interface Listeners {
  log(text: string): void;
  notification(notification: Notification): void;
  /** The link is of no more use. Heard once, and not after `close`. */
  lost(cause: Error): void;
}

export interface Asking {
  seconds: number;
  signal?: AbortSignal;
  /** With this, progress restarts the clock. */
  onProgress?(): void;
  /** Hears the request's id before anything can answer it. */
  onSent?(id: RequestId): void;
}

const PING_SECONDS = 10;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** One MCP session, from the handshake until it is lost or closed. Importing this file loads the SDK. */
export class Link {
  readonly #client = new Client({ name: 'Coppice', version: manifest.version });
  readonly #transport: Transport;
  readonly #listeners: Listeners;
  #onSent?: Asking['onSent'];
  #ended?: Error;
  #closing?: Promise<void>;
  #probing?: Promise<void>;

  constructor(endpoint: Endpoint, listeners: Listeners) {
    this.#listeners = listeners;
    const transport: Transport =
      'url' in endpoint ? httpTransport(endpoint) : new StdioTransport(endpoint, listeners.log);
    const send = transport.send.bind(transport);
    transport.send = (message, options) => {
      if (isJSONRPCRequest(message)) this.#onSent?.(message.id);
      return send(message, options);
    };
    this.#transport = transport;
    this.#client.fallbackNotificationHandler = async (notification) => listeners.notification(notification);
  }

  get capabilities(): ServerCapabilities {
    return this.#client.getServerCapabilities() ?? {};
  }

  get instructions(): string | undefined {
    return this.#client.getInstructions();
  }

  async open(seconds: number): Promise<void> {
    const transport = this.#transport;
    if (transport instanceof StdioTransport) transport.onclose = () => this.#lose(new Fault(transport.ending));
    // The SDK's own clock covers the request, but not the notification that follows it.
    const timer = setTimeout(() => this.#lose(new Silence(seconds)), Math.min(seconds * 1000, MAX_TIMER_MS));
    try {
      await this.#client.connect(transport, { timeout: MAX_TIMER_MS });
    } catch (error) {
      throw this.#explain(error, seconds);
    } finally {
      clearTimeout(timer);
    }
    // A server that dies in mid-answer shows only as a broken stream, whose request would wait out its whole time.
    this.#client.onerror = (error) => {
      if (/SSE stream/.test(error.message)) void this.#probe();
    };
  }

  async request(method: string, params: Record<string, unknown>, asking: Asking): Promise<unknown> {
    try {
      return await this.#send(method, params, asking);
    } catch (error) {
      asking.signal?.throwIfAborted();
      const failure = this.#explain(error, asking.seconds);
      if (failure instanceof SignInNeeded || failure instanceof SessionExpired) this.#lose(failure);
      else if (!(failure instanceof Refusal)) void this.#probe();
      throw failure;
    }
  }

  close(): Promise<void> {
    const transport = this.#transport;
    const healthy = !this.#ended;
    this.#ended ??= new Fault('It was stopped.');
    this.#closing ??= (async () => {
      if (healthy && transport instanceof StreamableHTTPClientTransport) {
        const goodbye = transport.terminateSession().catch((error: unknown) => {
          this.#listeners.log(`[Could not end the session: ${messageOf(error)}]\n`);
        });
        await Promise.race([goodbye, delay(500, undefined, { ref: false })]);
      }
      await transport.close();
    })();
    return this.#closing;
  }

  async #send(method: string, params: Record<string, unknown>, asking: Asking): Promise<unknown> {
    if (this.#ended) throw this.#ended;
    asking.signal?.throwIfAborted();
    // The SDK never lets go of a signal, and would cancel requests that were answered long ago.
    const own = new AbortController();
    const abort = (): void => own.abort('Cancelled');
    asking.signal?.addEventListener('abort', abort);
    this.#onSent = asking.onSent;
    const answer = this.#client.request({ method, params }, ResultSchema, {
      signal: own.signal,
      timeout: Math.min(asking.seconds * 1000, MAX_TIMER_MS),
      onprogress: asking.onProgress,
      resetTimeoutOnProgress: true,
    });
    this.#onSent = undefined;
    return answer.finally(() => asking.signal?.removeEventListener('abort', abort));
  }

  /** Tells one slow or failed request from a server that is gone. */
  #probe(): Promise<void> {
    this.#probing ??= this.#send('ping', {}, { seconds: PING_SECONDS })
      .then(
        () => {},
        (error: unknown) => {
          const failure = this.#explain(error, PING_SECONDS);
          if (failure instanceof Silence) this.#lose(new Fault('It has stopped answering.'));
          else if (!(failure instanceof Refusal)) this.#lose(failure);
        },
      )
      .finally(() => {
        this.#probing = undefined;
      });
    return this.#probing;
  }

  #lose(cause: Error): void {
    if (this.#ended) return;
    this.#ended = cause;
    void this.close();
    this.#listeners.lost(cause);
  }

  #explain(error: unknown, seconds: number): Error {
    if (error instanceof Fault) return error;
    if (error instanceof StreamableHTTPError && error.code !== undefined && error.code > 0) {
      if (error.code === 404 && this.#transport.sessionId) return new SessionExpired('It has forgotten the session.');
      const body = error.message.replace(/^.*?endpoint: ?/s, '').slice(0, 300);
      return new Fault(`It answered with HTTP ${error.code}${body ? `: ${body}` : '.'}`);
    }
    if (error instanceof McpError) {
      if (error.code === ErrorCode.RequestTimeout) return new Silence(seconds);
      if (error.code === ErrorCode.ConnectionClosed && this.#ended) return this.#ended;
      return new Refusal(error.message.replace(/^(MCP error -?\d+: )+/, ''), error.code);
    }
    const cause = error instanceof TypeError ? error.cause : undefined;
    return new Fault(cause ? `It could not be reached: ${messageOf(cause) || 'no connection'}` : messageOf(error));
  }
}
