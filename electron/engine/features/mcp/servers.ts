import { isDeepStrictEqual } from 'node:util';
import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import type { McpServerSettings } from '#shared/settings.ts';
import type { Config } from '../../config/config.ts';
import type { Definition } from '../../config/mcp-json.ts';
import { hideKeysOf } from '../../config/program-keys.ts';
import type { Account } from './account.ts';
import { readDefinitions } from './definitions.ts';
import { Server, type ServerDeps } from './server.ts';

export interface ServersDeps extends ServerDeps {
  config: Config;
}

/** Every server of this process: one for each name in a project, however many agents use it. */
export class Servers {
  readonly #deps: ServersDeps;
  readonly #byProject = new Map<string | undefined, Server[]>();
  readonly #byTree = new Map<string, Server[]>();
  readonly #accounts = new Map<string, Account>();
  readonly #closing = new Set<Promise<void>>();
  #unsubscribe?: () => void;
  #closed = false;

  constructor(deps: ServersDeps) {
    this.#deps = deps;
    deps.secrets.addSource((project) => this.#hideKeys(project, readDefinitions(deps.config, project).servers));
  }

  /** Brings the project's servers in line with its settings and `.mcp.json`. Starts none. */
  ofProject(project: string | undefined): { servers: Server[]; problems: string[] } {
    if (this.#closed) return { servers: [], problems: [] };
    this.#unsubscribe ??= this.#deps.config.onChange(() => this.#settingsChanged());
    const { servers: definitions, problems } = readDefinitions(this.#deps.config, project);
    this.#hideKeys(project, definitions);
    const servers = this.#renew(this.#byProject.get(project), definitions, project ?? this.#deps.host.folders.user);
    this.#byProject.set(project, servers);
    return { servers, problems };
  }

  /** An editor's server hides the project's of the same name. */
  ofSession({ project, treeId }: Session): { servers: Server[]; problems: string[] } {
    const { servers, problems } = this.ofProject(project);
    const lent = this.#byTree.get(treeId) ?? [];
    const own = servers.filter((server) => !lent.some(({ name }) => name === server.name));
    return { servers: [...own, ...lent], problems };
  }

  attach({ treeId, project }: Session, lent: Record<string, McpServerSettings>): void {
    const definitions = Object.entries(lent).map(
      ([name, settings]): Definition => ({ name, settings, source: 'editor' }),
    );
    this.#byTree.set(treeId, this.#renew(this.#byTree.get(treeId), definitions, project));
  }

  /** Connects anew wherever the account is in use, after a sign-in or sign-out. */
  async reconnect(account: Account): Promise<void> {
    await Promise.all(this.#all().map((server) => server.account === account && server.restart()));
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#unsubscribe?.();
    for (const account of this.#accounts.values()) account.cancelSignIn();
    await Promise.all([...this.#all().map((server) => server.close()), ...this.#closing]);
  }

  /** Makes all of a project's keys known before any server starts, or the first would inherit those of the rest. */
  #hideKeys(project: string | undefined, definitions: Definition[]): void {
    const { config, host, secrets } = this.#deps;
    for (const { apiKeyEnv } of Object.values(config.settings(project).providers)) {
      if (apiKeyEnv) secrets.add(host.env[apiKeyEnv]);
    }
    const settings = definitions.map((definition) => definition.settings);
    hideKeysOf(this.#deps, settings);
  }

  #all(): Server[] {
    return [...this.#byProject.values(), ...this.#byTree.values()].flat();
  }

  #renew(old: Server[] = [], definitions: Definition[], cwd: string): Server[] {
    const servers = definitions
      .toSorted((a, b) => (a.name < b.name ? -1 : 1))
      .map(
        (definition) =>
          old.find((server) => isDeepStrictEqual(server.definition, definition)) ??
          new Server(this.#deps, definition, cwd, (url) => this.#account(url)),
      );
    for (const server of old.filter((each) => !servers.includes(each))) {
      const closing: Promise<void> = server.close().finally(() => this.#closing.delete(closing));
      this.#closing.add(closing);
    }
    return servers;
  }

  async #account(url: string): Promise<Account> {
    const { Account } = await import('./account.ts');
    const account = this.#accounts.get(url) ?? new Account(this.#deps, url);
    this.#accounts.set(url, account);
    return account;
  }

  #settingsChanged(): void {
    for (const project of this.#byProject.keys()) {
      try {
        this.ofProject(project);
      } catch (error) {
        // Settings that are broken for now, as in mid-edit, leave the servers running.
        if (!(error instanceof Fault)) throw error;
      }
    }
    this.#deps.publish({ type: 'stale', topic: 'mcp' });
  }
}

export function findServer(servers: readonly Server[], name: string): Server {
  const server = servers.find((each) => each.name === name);
  if (server) return server;
  const names = servers.map((each) => each.name).join(', ') || 'none';
  throw new Fault(`There is no MCP server named "${name}". The servers are: ${names}.`, 'usage');
}
