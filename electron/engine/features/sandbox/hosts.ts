import { EventEmitter, once } from 'node:events';
import { z } from 'zod';
import { Fault, rethrowBug } from '#shared/errors.ts';
import type { Approval } from '#shared/requests.ts';
import type { Session } from '#shared/session.ts';
import { matchesWildcard } from '../../base/globs.ts';
import type { Host } from '../../base/host.ts';
import { newId } from '../../base/ids.ts';
import type { Permissions } from '../../calls/permissions/permissions.ts';
import type { Config } from '../../config/config.ts';
import type { Requests } from '../../sessions/requests.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import type { Destination, Gate } from '../../workspace/sandbox/proxy.ts';

/** The `tool` of the cards that are made here. */
export const HOST_CARD = 'sandbox';
const MAX_CARDS = 10;
const MAX_REFUSALS = 20;

const REGISTRIES = `
  registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io pypi.org files.pythonhosted.org
  crates.io index.crates.io static.crates.io proxy.golang.org sum.golang.org rubygems.org index.rubygems.org
  repo.maven.apache.org repo1.maven.org plugins.gradle.org api.nuget.org repo.packagist.org
  conda.anaconda.org repo.anaconda.com`
  .trim()
  .split(/\s+/);

const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
/** Nobody else can own such a name, so if it leads to this machine, the person meant it to. */
const RESERVED_NAME = /\.(localhost|test)$/;

export interface HostDeps {
  host: Pick<Host, 'answers'>;
  store: Store;
  config: Config;
  permissions: Permissions;
  requests: Requests;
}

interface Card {
  sessionId: string;
  destination: Destination;
  lapse: AbortController;
  closed: Promise<unknown>;
}

function nameOf({ host, port }: Destination): string {
  return port === 80 || port === 443 ? host : `${host}:${port}`;
}

function cardFor(name: string): Approval {
  const label = REGISTRIES.includes(name) ? 'the usual package registries' : name;
  return {
    kind: 'approval',
    tool: HOST_CARD,
    verb: 'reach',
    subject: name,
    reason:
      'A command in the sandbox is connecting to this host, and could send it anything that it can read. Allow holds for this tree, and Always allow for all your projects.',
    always: { label, rules: [] },
  };
}

/** Decides which hosts confined commands reach. A connection waits while the person is asked, once for each host. */
export class Hosts {
  readonly #deps: HostDeps;
  /** By tree and host: whether the person allowed it. */
  readonly #answers: KeyValueTable<boolean>;
  readonly #cards = new Map<string, Card>();
  readonly #refusals = new Map<string, { at: number; text: string }[]>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(deps: HostDeps) {
    this.#deps = deps;
    this.#answers = deps.store.table('sandbox-hosts', z.boolean());
    deps.config.onChange(() => this.#closeDecided());
  }

  gate(sessionId: string): Gate {
    return {
      admit: async (destination) => {
        const asks = this.#deps.host.answers !== 'nothing' && this.#decide(sessionId, destination) === undefined;
        if (asks) await this.#ask(sessionId, destination);
        const decision =
          this.#decide(sessionId, destination) ?? 'nobody has allowed it, and it is not in sandbox.hosts';
        if (decision !== true) this.#refuse(sessionId, destination, decision);
      },
      admitLocal: (destination) => {
        if (RESERVED_NAME.test(destination.host) || this.#isOpen(this.#deps.store.get(sessionId), destination)) return;
        this.#refuse(sessionId, destination, 'it is a local address, and the port is not in sandbox.ports');
      },
    };
  }

  isAsking(sessionId: string): boolean {
    return [...this.#cards.values()].some((card) => card.sessionId === sessionId);
  }

  /** Resolves once the person is being asked or, with `asking` false, no longer is. False if `signal` aborted first. */
  async until(sessionId: string, asking: boolean, signal: AbortSignal): Promise<boolean> {
    while (!signal.aborted && this.isAsking(sessionId) !== asking) {
      await once(this.#changes, 'change', { signal }).catch((error: unknown) => signal.aborted || rethrowBug(error));
    }
    return !signal.aborted;
  }

  refusalsSince(sessionId: string, since: number): string[] {
    const recent = (this.#refusals.get(sessionId) ?? []).filter(({ at }) => at >= since);
    return [...new Set(recent.map(({ text }) => text))];
  }

  /** Takes back the session's cards, or everybody's. */
  async withdraw(sessionId?: string): Promise<void> {
    const cards = [...this.#cards.values()].filter((card) => !sessionId || card.sessionId === sessionId);
    for (const { lapse } of cards) lapse.abort();
    await Promise.all(cards.map(({ closed }) => closed));
  }

  #isOpen({ project }: Session, { port }: Destination): boolean {
    return this.#deps.config.settings(project).sandbox.ports.includes(port);
  }

  /** True, or why not. Undefined if that is for the person to say. */
  #decide(sessionId: string, destination: Destination): true | string | undefined {
    const { config, permissions, store } = this.#deps;
    const session = store.get(sessionId);
    const { host, port } = destination;
    if (LOOPBACK.test(host)) return this.#isOpen(session, destination) || 'the port is not in sandbox.ports';
    if (permissions.deniesHost(session, nameOf(destination))) return 'a permission rule denies it';
    const allows = (pattern: string): boolean =>
      [host, `${host}:${port}`].some((name) => matchesWildcard(pattern.toLowerCase().replace(/\.(?=:|$)/, ''), name));
    if (config.settings(session.project).sandbox.hosts.some(allows)) return true;
    const answer = this.#answers.get(`${session.treeId} ${nameOf(destination)}`);
    return answer === false ? 'the user denied it' : answer;
  }

  #note(sessionId: string, text: string): void {
    this.#refusals.set(
      sessionId,
      [...(this.#refusals.get(sessionId) ?? []), { at: Date.now(), text }].slice(-MAX_REFUSALS),
    );
  }

  #refuse(sessionId: string, destination: Destination, why: string): never {
    const text = `${nameOf(destination)} is blocked: ${why}.`;
    this.#note(sessionId, text);
    throw new Fault(text);
  }

  #ask(sessionId: string, destination: Destination): Promise<unknown> | undefined {
    const key = `${sessionId} ${nameOf(destination)}`;
    const open = [...this.#cards.values()].filter((card) => card.sessionId === sessionId);
    if (!this.#cards.has(key) && open.length < MAX_CARDS) {
      const lapse = new AbortController();
      const closed = this.#put(sessionId, nameOf(destination), lapse.signal).finally(() => {
        this.#cards.delete(key);
        this.#closeDecided();
        this.#changes.emit('change');
      });
      this.#cards.set(key, { sessionId, destination, lapse, closed });
      this.#changes.emit('change');
    }
    return this.#cards.get(key)?.closed;
  }

  async #put(sessionId: string, name: string, lapse: AbortSignal): Promise<void> {
    const { config, requests, store } = this.#deps;
    const { treeId } = store.get(sessionId);
    const answer = await requests.ask(sessionId, { ...cardFor(name), id: newId('q'), at: Date.now() }, lapse);
    if (!answer) return;
    this.#answers.put(`${treeId} ${name}`, answer.kind === 'allow', treeId);
    if (answer.kind === 'deny' && answer.reason?.trim())
      this.#note(sessionId, `The user said: ${answer.reason.trim()}`);
    if (answer.kind !== 'allow' || !answer.always) return;
    const hosts = [...config.settings().sandbox.hosts, ...(REGISTRIES.includes(name) ? REGISTRIES : [name])];
    config.set(undefined, ['sandbox', 'hosts'], [...new Set(hosts)]);
  }

  #closeDecided(): void {
    for (const { sessionId, destination, lapse } of this.#cards.values()) {
      try {
        if (this.#decide(sessionId, destination) !== undefined) lapse.abort();
      } catch (error) {
        // Settings that are broken for the moment decide nothing.
        rethrowBug(error);
      }
    }
  }
}
