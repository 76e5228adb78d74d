import { EventEmitter } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import type { Notification, ServerCapabilities } from '@modelcontextprotocol/client';
import type { McpServerView, McpState } from '#shared/api/workbench.ts';
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import type { Publish } from '#shared/push.ts';
import type { Host } from '../../base/host.ts';
import { absolutePath, realFolder } from '../../base/paths.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Definition } from '../../config/mcp-json.ts';
import { usableSettings } from '../../config/program-keys.ts';
import { expandVariables } from '../../config/variables.ts';
import type { Programs } from '../../workspace/programs.ts';
import type { Account } from './account.ts';
import { BadRequest, Refusal, SessionExpired, SignInNeeded } from './failures.ts';
import type { Asking, Endpoint, Link } from './link.ts';
import { readPages, type ServerTool, toolSchema } from './wire.ts';

export interface ServerDeps {
  host: Host;
  publish: Publish;
  secrets: Secrets;
  programs: Programs;
}

const START_SECONDS = 30;
const CALL_SECONDS = 120;
const LOG_CHARS = 8000;

/** One configured server, through all its restarts. */
export class Server extends EventEmitter<{ notification: [Notification]; down: [] }> {
  readonly definition: Definition;
  state: McpState = { kind: 'idle' };
  /** Kept through a failure, so that agents' calls fail with the cause. */
  tools: ServerTool[] = [];
  capabilities: ServerCapabilities = {};
  instructions?: string;
  account?: Account;
  /** The last attempt failed, even if another is under way. */
  hasFailed = false;
  /** How many watches follow each resource. They share the connection's one subscription, which the last one ends. */
  readonly subscribers = new Map<string, number>();

  readonly #deps: ServerDeps;
  readonly #cwd: string;
  readonly #accountOf: (url: string) => Promise<Account>;
  #link?: Link;
  #settled: Promise<void> = Promise.resolve();
  #log = '';
  #closed = false;

  constructor(deps: ServerDeps, definition: Definition, cwd: string, accountOf: (url: string) => Promise<Account>) {
    super();
    this.setMaxListeners(0);
    this.#deps = deps;
    this.definition = definition;
    this.#cwd = cwd;
    this.#accountOf = accountOf;
  }

  get name(): string {
    return this.definition.name;
  }

  view(): McpServerView {
    return {
      ...this.definition,
      state: this.state,
      signedIn: this.account?.signedIn ?? false,
      tools: this.tools.map(({ name, description = '' }) => ({ name, description })),
      log: this.#deps.secrets.redact(stripVTControlCharacters(this.#log)),
    };
  }

  /** Networks come back, so a remote server is tried again. A program that failed waits for the person. */
  start(): Promise<void> {
    const { kind } = this.state;
    return kind === 'idle' || (kind === 'failed' && 'url' in this.definition.settings) ? this.restart() : this.#settled;
  }

  /** Never rejects: the outcome is in `state`. */
  restart(): Promise<void> {
    if (this.#closed) return this.#settled;
    const ending = this.#drop();
    this.#become({ kind: 'starting' });
    const attempt = this.state;
    this.#settled = Promise.all([this.#settled, ending]).then(() => this.#connect(attempt));
    return this.#settled;
  }

  async request(method: string, params: Record<string, unknown>, asking: Partial<Asking> = {}): Promise<unknown> {
    const seconds = this.definition.settings.timeout ?? CALL_SECONDS;
    const send = async (): Promise<unknown> => {
      await untilAborted(this.start(), asking.signal);
      if (!this.#link || this.state.kind !== 'ready') throw new Fault(this.trouble() ?? 'It is restarting.');
      return this.#link.request(method, params, { seconds, ...asking });
    };
    try {
      return await send().catch((error: unknown) => (error instanceof SessionExpired ? send() : Promise.reject(error)));
    } catch (error) {
      if (error instanceof Refusal || asking.signal?.aborted) throw error;
      const advice = this.trouble() ? ' The user can fix this in Settings, under MCP servers.' : '';
      throw new Fault(`The MCP server "${this.name}" failed. ${messageOf(error)}${advice}`);
    }
  }

  /** Why the server cannot be used. */
  trouble(): string | undefined {
    if (this.state.kind === 'needs-sign-in') return 'It needs a sign-in.';
    return this.state.kind === 'failed' ? this.state.cause : undefined;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.state = { kind: 'failed', cause: 'It was removed or changed.' };
    await Promise.all([this.#drop(), this.#settled]);
  }

  /** `attempt` is the state that this start was asked for in. Once that has passed, a later one has taken over. */
  async #connect(attempt: McpState, stateless = false): Promise<void> {
    try {
      const [{ Link }, endpoint] = await Promise.all([import('./link.ts'), this.#endpoint()]);
      if (this.state !== attempt) return;
      this.#log = '';
      const { folders, answers } = this.#deps.host;
      const manner = {
        stateless,
        root: this.#cwd === folders.user ? undefined : this.#cwd,
        elicits: answers === 'everything',
      };
      const link = new Link(
        endpoint,
        {
          log: (text) => {
            this.#log = (this.#log + text).slice(-LOG_CHARS);
          },
          notification: (notification) => {
            if (notification.method === 'notifications/tools/list_changed') this.#listTools(link).catch(rethrowBug);
            this.emit('notification', notification);
          },
          lost: (cause) => this.#fail(cause),
        },
        manner,
      );
      this.#link = link;
      try {
        await link.open(this.#startSeconds());
      } catch (error) {
        // The handshake comes first, since some older servers crash on anything else. The newest refuse it.
        if (stateless || this.state !== attempt || !(error instanceof Refusal || error instanceof BadRequest))
          throw error;
        await this.#drop();
        return await this.#connect(attempt, true);
      }
      this.capabilities = link.capabilities;
      this.instructions = link.instructions;
      if (link.capabilities.tools) await this.#listTools(link);
      if (this.state === attempt) this.#become({ kind: 'ready' });
    } catch (error) {
      if (this.state === attempt) this.#fail(error);
    }
  }

  async #endpoint(): Promise<Endpoint> {
    const settings = usableSettings(this.#deps, this.definition.settings, this.definition.source === 'editor');
    if ('command' in settings) {
      const absolute = (path: string): string => absolutePath(path, this.#cwd, this.#deps.host.folders.user);
      const cwd = realFolder(absolute(expandVariables(this.#deps, settings.cwd ?? '.')));
      const command = settings.command.startsWith('~/') ? absolute(settings.command) : settings.command;
      return { ...settings, command, cwd, env: { ...(await this.#deps.programs.env()), ...settings.env } };
    }
    const hasToken = Object.keys(settings.headers).some((name) => name.toLowerCase() === 'authorization');
    this.account = hasToken ? undefined : await this.#accountOf(settings.url);
    return { ...settings, env: this.#deps.host.env, account: this.account };
  }

  #startSeconds(): number {
    return Math.max(START_SECONDS, this.definition.settings.timeout ?? 0);
  }

  async #listTools(link: Link): Promise<void> {
    const seconds = this.#startSeconds();
    const tools = await readPages((page) => link.request('tools/list', page, { seconds }), 'tools', toolSchema);
    this.tools = [...new Map(tools.map((tool) => [tool.name, tool])).values()];
    this.#deps.publish({ type: 'stale', topic: 'mcp' });
  }

  #fail(error: unknown): void {
    const cause = this.#deps.secrets.redact(messageOf(error));
    this.#settled = Promise.all([this.#settled, this.#drop()]).then(() => {});
    if (error instanceof SessionExpired) this.#become({ kind: 'idle' });
    else this.#become(error instanceof SignInNeeded ? { kind: 'needs-sign-in' } : { kind: 'failed', cause });
  }

  async #drop(): Promise<void> {
    const link = this.#link;
    this.#link = undefined;
    if (link) this.emit('down');
    await link?.close();
  }

  #become(state: McpState): void {
    this.state = state;
    if (state.kind !== 'starting') this.hasFailed = state.kind === 'failed';
    this.#deps.publish({ type: 'stale', topic: 'mcp' });
  }
}

/** Stops waiting when the signal aborts. The work goes on, since other agents share it. */
export function untilAborted(work: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    void work.then(() => resolve(), reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}
