import * as acp from '@agentclientprotocol/sdk';
import { Fault, messageOf } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import manifest from '../../../package.json' with { type: 'json' };
import { expandVariables } from '../config/variables.ts';
import type { Core } from '../core.ts';
import type { Program } from '../workbench/mcp/stdio-transport.ts';
import { commandEnv } from '../workspace/environment.ts';
import { AgentProcess } from './agent-process.ts';

const AUTH_REQUIRED = -32000;

export interface Listener {
  update(update: acp.SessionUpdate): void;
  permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse>;
}

export async function programOf(
  core: Core,
  { command, args, env }: ExternalAgentSettings,
  session?: Session,
): Promise<Program> {
  const expand = (text: string): string => expandVariables(core, text);
  const own = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, expand(value)]));
  return {
    command: expand(command),
    args: args.map(expand),
    cwd: session?.cwd ?? core.host.folders.user,
    env: { ...(await commandEnv(core, session)), ...own },
  };
}

/** A connection to an external agent, on which no request can wait for ever. */
export class Link {
  /** Until there is one, updates are dropped: those of `session/load` retell what the transcript already holds. */
  listener: Listener | undefined;
  readonly #process: AgentProcess;
  readonly #connection: acp.ClientConnection;
  #asking = 0;

  constructor(program: Program) {
    this.#process = new AgentProcess(program);
    this.#connection = acp
      .client({ name: 'coppice' })
      .onNotification('session/update', ({ params }) => this.#hear(params.update))
      .onRequest('session/request_permission', ({ params }) => this.#permit(params))
      .connect(this.#process.stream);
  }

  greet(seconds: number, signal?: AbortSignal): Promise<acp.InitializeResponse> {
    const clientInfo = { name: 'coppice', title: 'Coppice', version: manifest.version };
    return this.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION, clientInfo }, seconds, signal);
  }

  /** Fails if the agent breaks, or says nothing for `seconds` while it is not waiting for the person. */
  async request<Method extends acp.AgentRequestMethod>(
    method: Method,
    params: acp.AgentRequestParamsByMethod[Method],
    seconds: number,
    signal?: AbortSignal,
  ): Promise<acp.AgentRequestResponsesByMethod[Method]> {
    const agent = this.#process;
    const stop = (): void => agent.fail('It was stopped.');
    signal?.throwIfAborted();
    signal?.addEventListener('abort', stop);
    agent.heardAt = Date.now();
    const watch = setInterval(
      () => {
        if (this.#asking > 0) agent.heardAt = Date.now();
        else if (Date.now() - agent.heardAt > seconds * 1000)
          agent.fail(`It sent nothing for ${seconds} s, and was taken to hang.`);
      },
      Math.min(1000, seconds * 250),
    );
    try {
      return await Promise.race([agent.failure, this.#connection.agent.request(method, params)]);
    } catch (error) {
      throw error instanceof acp.RequestError ? new Refusal(agent.explain(refusalText(error))) : error;
    } finally {
      clearInterval(watch);
      signal?.removeEventListener('abort', stop);
    }
  }

  async cancel(sessionId: string): Promise<void> {
    await this.#connection.agent.notify('session/cancel', { sessionId }).catch(() => {});
  }

  async close(): Promise<void> {
    this.listener = undefined;
    await this.#process.end();
    this.#connection.close();
  }

  #hear(update: acp.SessionUpdate): void {
    try {
      this.listener?.update(update);
    } catch (error) {
      this.listener = undefined;
      this.#process.fail(messageOf(error));
    }
  }

  async #permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    this.#asking++;
    try {
      return (await this.listener?.permit(request)) ?? { outcome: { outcome: 'cancelled' } };
    } finally {
      this.#asking--;
    }
  }
}

/** The agent answered a request with an error, and is otherwise well. */
export class Refusal extends Fault {}

function refusalText({ code, message, data }: acp.RequestError): string {
  const advice = code === AUTH_REQUIRED ? ' Sign in with its own command in a terminal, then retry.' : '';
  return `It answered: ${message}${data ? ` ${JSON.stringify(data).slice(0, 1000)}` : ''}${advice}`;
}
