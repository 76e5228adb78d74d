import * as acp from '@agentclientprotocol/sdk';
import { Fault, messageOf } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import manifest from '../../../../package.json' with { type: 'json' };
import type { Host } from '../../base/host.ts';
import type { Program } from '../../base/start-program.ts';
import { usableSettings } from '../../config/program-keys.ts';
import type { VariableDeps } from '../../config/variables.ts';
import type { Programs } from '../../workspace/programs.ts';
import { AgentProcess } from './agent-process.ts';

const AUTH_REQUIRED = -32000;

/** The agent answered a request with an error, and is otherwise well. */
export class Refusal extends Fault {}

export interface Listener {
  update(update: acp.SessionUpdate): void;
  /** `withdrawn` aborts when the agent no longer wants an answer, or is gone. */
  permit(request: acp.RequestPermissionRequest, withdrawn: AbortSignal): Promise<acp.RequestPermissionResponse>;
}

export interface ProgramDeps extends VariableDeps {
  host: Host;
  programs: Programs;
}

export async function programOf(
  deps: ProgramDeps,
  settings: ExternalAgentSettings,
  session?: Session,
): Promise<Program> {
  const { command, args, env } = usableSettings(deps, settings);
  const cwd = session?.cwd ?? deps.host.folders.user;
  // Some agents believe `PWD` over their real folder, and would work outside their worktree.
  return { command, args, cwd, env: { ...(await deps.programs.env(session)), PWD: cwd, ...env } };
}

function refusalOf({ code, message, data }: acp.RequestError): Refusal {
  const advice = code === AUTH_REQUIRED ? '\nSign in with its own command in a terminal, then retry.' : '';
  return new Refusal(`It answered: ${message}${data ? ` ${JSON.stringify(data).slice(0, 1000)}` : ''}${advice}`);
}

/** A connection to an external agent, on which no request can wait for ever. */
export class Link {
  /** Until there is one, updates are dropped: those of `session/load` retell what the transcript already holds. */
  listener: Listener | undefined;
  readonly #process: AgentProcess;
  readonly #connection: acp.ClientConnection;
  /** One for each open request. */
  readonly #silences = new Set<NodeJS.Timeout>();
  #asking = 0;

  constructor(program: Program) {
    this.#process = new AgentProcess(program, () => this.#endSilence());
    this.#connection = acp
      .client({ name: 'coppice' })
      .onNotification('session/update', ({ params }) => this.#hear(params.update))
      .onRequest('session/request_permission', ({ params, signal }) => this.#permit(params, signal))
      .connect(this.#process.stream);
  }

  async greet(seconds: number, signal?: AbortSignal): Promise<acp.InitializeResponse> {
    const clientInfo = { name: 'coppice', title: 'Coppice', version: manifest.version };
    const protocolVersion = acp.PROTOCOL_VERSION;
    const greeting = await this.request('initialize', { protocolVersion, clientInfo }, seconds, signal);
    if (greeting?.protocolVersion === protocolVersion) return greeting;
    throw new Fault(`It speaks version ${greeting?.protocolVersion} of ACP, and Coppice version ${protocolVersion}.`);
  }

  /** Fails if the agent breaks, or says nothing for `seconds` while it is not waiting for the person. */
  async request<Method extends acp.AgentRequestMethod>(
    method: Method,
    params: acp.AgentRequestParamsByMethod[Method],
    seconds: number,
    signal?: AbortSignal,
  ): Promise<acp.AgentRequestResponsesByMethod[Method]> {
    const stop = (): void => this.#drop('It was stopped.');
    signal?.throwIfAborted();
    signal?.addEventListener('abort', stop);
    const silence = setTimeout(() => {
      if (this.#asking === 0) this.#drop(`It sent nothing for ${seconds} s and timed out.`);
    }, seconds * 1000);
    this.#silences.add(silence);
    try {
      return await this.#connection.agent.request(method, params);
    } catch (error) {
      throw error instanceof acp.RequestError ? refusalOf(error) : (this.#process.fault ?? error);
    } finally {
      clearTimeout(silence);
      this.#silences.delete(silence);
      signal?.removeEventListener('abort', stop);
    }
  }

  cancel(sessionId: string): void {
    // On a closed connection the prompt has failed already, and tells why.
    this.#connection.agent
      .notify('session/cancel', { sessionId })
      .catch((error: unknown) => this.#drop(messageOf(error)));
  }

  close(): Promise<void> {
    this.#connection.close();
    return this.#process.end();
  }

  /** Ends the agent, and words what went wrong with the end of its stderr. */
  async closeAndExplain(error: unknown): Promise<string> {
    await this.close();
    return this.#process.explain(messageOf(error));
  }

  #drop(cause: string): void {
    this.#connection.close(new Fault(cause));
  }

  #endSilence(): void {
    for (const silence of this.#silences) silence.refresh();
  }

  #hear(update: acp.SessionUpdate): void {
    try {
      this.listener?.update(update);
    } catch (error) {
      this.#drop(messageOf(error));
    }
  }

  async #permit(request: acp.RequestPermissionRequest, withdrawn: AbortSignal): Promise<acp.RequestPermissionResponse> {
    this.#asking++;
    try {
      return (await this.listener?.permit(request, withdrawn)) ?? { outcome: { outcome: 'cancelled' } };
    } finally {
      this.#asking--;
      this.#endSilence();
    }
  }
}
