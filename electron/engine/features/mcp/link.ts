import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import {
  Client,
  type ElicitResult,
  isJSONRPCRequest,
  type McpSubscription,
  type Notification,
  ProtocolError,
  type RequestId,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  type ServerCapabilities,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import type { JsonObject } from '#shared/json.ts';
import manifest from '../../../../package.json' with { type: 'json' };
import type { Program } from '../../base/start-program.ts';
import { BadRequest, Refusal, SessionExpired, SignInNeeded, Silence } from './failures.ts';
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
  /** Puts the server's questions to the person. The clock rests meanwhile. */
  elicit?(params: unknown, lapse: AbortSignal): Promise<ElicitResult>;
  /** Of the tool that is called. It names the arguments that go into headers too. */
  inputSchema?: JsonObject;
}

export interface Manner {
  /** Speaks the revision of 2026, which has no handshake and no session. */
  stateless: boolean;
  /** The folder that the server is to work in. */
  root?: string;
  /** Somebody is there to answer its questions. */
  elicits: boolean;
}

const PING_SECONDS = 10;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** One MCP session, from the handshake until it is lost or closed. Importing this file loads the SDK. */
export class Link {
  readonly #client: Client;
  /** Of the requests under way. A server's question does not say which it belongs to, so it goes to the latest. */
  readonly #askers = new Set<NonNullable<Asking['elicit']>>();
  readonly #subscriptions = new Map<unknown, McpSubscription>();
  readonly #transport: Transport;
  readonly #listeners: Listeners;
  #onSent?: Asking['onSent'];
  #ended?: Error;
  #closing?: Promise<void>;
  #probing?: Promise<void>;

  constructor(endpoint: Endpoint, listeners: Listeners, { stateless, root, elicits }: Manner) {
    this.#listeners = listeners;
    this.#client = new Client(
      { name: 'Coppice', version: manifest.version },
      {
        capabilities: { ...(root && { roots: {} }), ...(elicits && { elicitation: { form: {} } }) },
        versionNegotiation: { mode: stateless ? 'auto' : 'legacy' },
        logger: { warn: (text) => listeners.log(`[${text}]\n`) },
      },
    );
    if (root) this.#client.setRequestHandler('roots/list', () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
    if (elicits) {
      this.#client.setRequestHandler(
        'elicitation/create',
        ({ params }, { mcpReq }) => [...this.#askers].at(-1)?.(params, mcpReq.signal) ?? { action: 'cancel' },
      );
    }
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

  get #stateless(): boolean {
    return this.#client.getProtocolEra() === 'modern';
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
    if (this.#stateless && this.capabilities.tools?.listChanged)
      this.#client.listen({ toolsListChanged: true }).catch(rethrowBug);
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
    if (this.#stateless && /^resources\/(un)?subscribe$/.test(method)) return this.#subscribe(`${params.uri}`, method);
    // The SDK never lets go of a signal, and would cancel requests that were answered long ago.
    const own = new AbortController();
    const over = new AbortController();
    asking.signal?.addEventListener('abort', () => own.abort('Cancelled'), { signal: over.signal });
    let questions = 0;
    const silence = new Silence(asking.seconds);
    const clock = setTimeout(() => questions > 0 || own.abort(silence), Math.min(asking.seconds * 1000, MAX_TIMER_MS));
    const { elicit, onProgress, inputSchema } = asking;
    const asker: Asking['elicit'] =
      elicit &&
      ((form, lapse) => {
        questions++;
        return elicit(form, AbortSignal.any([lapse, over.signal])).finally(() => {
          questions--;
          if (!over.signal.aborted) clock.refresh();
        });
      });
    const onprogress = (): void => {
      clock.refresh();
      onProgress?.();
    };
    const options = { signal: own.signal, timeout: MAX_TIMER_MS, onprogress: onProgress && onprogress };
    if (asker) this.#askers.add(asker);
    try {
      this.#onSent = asking.onSent;
      const tool = { ...params, name: `${params.name}` };
      const answer =
        this.#stateless && inputSchema
          ? this.#client.callTool(tool, {
              ...options,
              toolDefinition: { name: tool.name, inputSchema: { ...inputSchema, type: 'object' } },
            })
          : this.#client.request({ method, params }, z.looseObject({}), options);
      this.#onSent = undefined;
      return await answer;
    } catch (error) {
      throw own.signal.reason === silence ? silence : error;
    } finally {
      over.abort();
      clearTimeout(clock);
      if (asker) this.#askers.delete(asker);
    }
  }

  /** Without a session, a subscription is a request that stays open. */
  async #subscribe(uri: string, method: string): Promise<object> {
    const earlier = this.#subscriptions.get(uri);
    this.#subscriptions.delete(uri);
    if (method === 'resources/subscribe') {
      const subscription = await this.#client.listen({ resourceSubscriptions: [uri] });
      this.#subscriptions.set(uri, subscription);
      void subscription.closed.then(
        (by) => by === 'local' || this.#lose(new SessionExpired('It ended a subscription.')),
      );
    }
    await earlier?.close();
    return {};
  }

  /** Tells one slow or failed request from a server that is gone. */
  #probe(): Promise<void> {
    this.#probing ??= this.#send(this.#stateless ? 'server/discover' : 'ping', {}, { seconds: PING_SECONDS })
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
    if (error instanceof SdkHttpError) {
      if (error.status === 404 && this.#transport.sessionId) return new SessionExpired('It has forgotten the session.');
      const body = error.message.replace(/^.*?endpoint: ?/s, '').slice(0, 300);
      const text = `It answered with HTTP ${error.status}${body ? `: ${body}` : '.'}`;
      return error.status === 400 ? new BadRequest(text) : new Fault(text);
    }
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) return new Silence(seconds);
    if (error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed && this.#ended) return this.#ended;
    if (error instanceof ProtocolError)
      return new Refusal(error.message.replace(/^(MCP error -?\d+: )+/, ''), error.code);
    const cause = error instanceof TypeError ? error.cause : undefined;
    return new Fault(cause ? `It could not be reached: ${messageOf(cause) || 'no connection'}` : messageOf(error));
  }
}
