import * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { Fault, messageOf } from '#shared/errors.ts';
import { SHARE_SPENT, WORKER } from '#shared/external.ts';
import type { Session } from '#shared/session.ts';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import manifest from '../../../../package.json' with { type: 'json' };
import type { Host } from '../../base/host.ts';
import type { Program } from '../../base/start-program.ts';
import { usableSettings } from '../../config/program-keys.ts';
import type { VariableDeps } from '../../config/variables.ts';
import type { Programs } from '../../workspace/programs.ts';
import { AgentProcess } from './agent-process.ts';
import { UNANSWERED } from './feed.ts';

const AUTH_REQUIRED = -32000;

/** The agent answered a request with an error, and is otherwise well. */
export class Refusal extends Fault {}

export class SignedOut extends Refusal {}

/** Another Coppice has reached the budget of its tree. */
export class ShareSpent extends Refusal {}

/** How Claude Code and Codex say who pays. An `account` is a subscription, and `none` is nobody. */
const accountSchema = z.object({ authStatus: z.object({ kind: z.string(), label: z.string() }) });
/** How Claude Code lists its background work. */
const tasksSchema = z.object({
  message: z.object({
    tasks: z.array(z.object({ task_type: z.string(), description: z.string(), ambient: z.boolean().optional() })),
  }),
});

export interface Listener {
  update(sessionId: string, update: acp.SessionUpdate): void;
  backgroundEnded?(names: string[]): void;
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
  if (code === SHARE_SPENT) return new ShareSpent(message);
  const said = `It answered: ${message}${data ? ` ${JSON.stringify(data).slice(0, 1000)}` : ''}`;
  if (code !== AUTH_REQUIRED) return new Refusal(said);
  return new SignedOut(
    `${said}\nSign in with its own command in a terminal, or with Test under Settings › External agents. Then retry.`,
  );
}

/** A connection to an external agent, on which no request can wait for ever. */
export class Link {
  listener: Listener | undefined;
  account: z.infer<typeof accountSchema>['authStatus'] | undefined;
  /** What it runs in the background, apart from subagents. */
  background: string[] = [];
  readonly #process: AgentProcess;
  readonly #connection: acp.ClientConnection;
  /** One for each open request. */
  readonly #silences = new Set<NodeJS.Timeout>();
  #asking = 0;

  constructor(program: Program) {
    this.#process = new AgentProcess(program, () => this.#endSilence());
    this.#connection = acp
      .client({ name: 'coppice' })
      .onNotification('session/update', ({ params }) =>
        this.#hear(() => this.listener?.update(params.sessionId, params.update)),
      )
      .onNotification('_auth/status_update', accountSchema, ({ params }) => {
        this.account = params.authStatus;
      })
      .onNotification('_claude/sdkMessage', tasksSchema, ({ params }) => this.#hear(() => this.#noteTasks(params)))
      .onRequest('session/request_permission', ({ params, signal }) => this.#permit(params, signal))
      .connect(this.#process.stream);
  }

  get isOpen(): boolean {
    return !this.#connection.signal.aborted;
  }

  get closed(): Promise<void> {
    return this.#connection.closed;
  }

  async greet(seconds: number, signal?: AbortSignal): Promise<acp.InitializeResponse> {
    const clientInfo = { name: 'coppice', title: 'Coppice', version: manifest.version };
    const protocolVersion = acp.PROTOCOL_VERSION;
    const clientCapabilities = { subagents: {}, auth: { terminal: true }, _meta: { [WORKER]: true } };
    const greeting = await this.request(
      'initialize',
      { protocolVersion, clientInfo, clientCapabilities },
      seconds,
      signal,
    );
    if (greeting?.protocolVersion === protocolVersion) return greeting;
    throw new Fault(`It speaks version ${greeting?.protocolVersion} of ACP, and Coppice version ${protocolVersion}.`);
  }

  /** Fails if the agent breaks, or says nothing for `seconds` while it is not waiting for the person. */
  request<Method extends acp.AgentRequestMethod>(
    method: Method,
    params: acp.AgentRequestParamsByMethod[Method],
    seconds: number,
    signal?: AbortSignal,
  ): Promise<acp.AgentRequestResponsesByMethod[Method]> {
    return this.#bounded(() => this.#connection.agent.request(method, params), seconds, signal);
  }

  /** The same, for a method outside stable ACP. */
  extension(method: string, params: object, seconds: number, signal?: AbortSignal): Promise<unknown> {
    return this.#bounded(() => this.#connection.agent.request(method, params), seconds, signal);
  }

  async #bounded<Answer>(send: () => Promise<Answer>, seconds: number, signal?: AbortSignal): Promise<Answer> {
    const stop = (): void => this.#drop('It was stopped.');
    signal?.throwIfAborted();
    signal?.addEventListener('abort', stop);
    const silence = setTimeout(() => {
      if (this.#asking === 0) this.#drop(`It sent nothing for ${seconds} s and timed out.`);
    }, seconds * 1000);
    this.#silences.add(silence);
    try {
      return await send();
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

  /** Adds the end of its stderr, which is whole only once it has been closed. */
  explain(cause: string): string {
    return this.#process.explain(cause);
  }

  #noteTasks({ message: { tasks } }: z.infer<typeof tasksSchema>): void {
    const before = this.background;
    this.background = tasks
      .filter(({ ambient, task_type }) => !ambient && task_type !== 'local_agent')
      .map(({ description }) => description);
    const ended = before.filter((name) => !this.background.includes(name));
    if (ended.length > 0) this.listener?.backgroundEnded?.(ended);
  }

  #drop(cause: string): void {
    this.#connection.close(new Fault(cause));
  }

  #endSilence(): void {
    for (const silence of this.#silences) silence.refresh();
  }

  #hear(tell: () => void): void {
    try {
      tell();
    } catch (error) {
      this.#drop(messageOf(error));
    }
  }

  async #permit(request: acp.RequestPermissionRequest, withdrawn: AbortSignal): Promise<acp.RequestPermissionResponse> {
    this.#asking++;
    try {
      return (await this.listener?.permit(request, withdrawn)) ?? UNANSWERED;
    } finally {
      this.#asking--;
      this.#endSilence();
    }
  }
}
