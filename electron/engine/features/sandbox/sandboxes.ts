import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { SandboxServer } from '#shared/api/workspace.ts';
import { Fault, rethrowBug, traceOf } from '#shared/errors.ts';
import type { Publish } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import type { Host } from '../../base/host.ts';
import { Locks } from '../../base/locks.ts';
import { realPath } from '../../base/paths.ts';
import { isAlive } from '../../base/process-identity.ts';
import type { Caller } from '../../calls/tool.ts';
import { modeOf } from '../../sessions/mode.ts';
import type { CommandRecord, CommandSandbox, Confined } from '../../workspace/run-command.ts';
import { bubblewrap } from '../../workspace/sandbox/bubblewrap.ts';
import { confinedEnv } from '../../workspace/sandbox/environment.ts';
import { copyNpmSettings } from '../../workspace/sandbox/home-layout.ts';
import { Layout } from '../../workspace/sandbox/layout.ts';
import { serveProxy } from '../../workspace/sandbox/proxy.ts';
import { seatbelt } from '../../workspace/sandbox/seatbelt.ts';
import { portOf } from '../../workspace/sandbox/sockets.ts';
import { sandboxSupport } from '../../workspace/sandbox/support.ts';
import type { Network, SandboxSystem } from '../../workspace/sandbox/system.ts';
import { HOST_CARD, type HostDeps, Hosts } from './hosts.ts';
import { failureNote } from './prompts.ts';
import { type ConfinedCommand, Running } from './running.ts';
import { Servers } from './servers.ts';
import { cacheFolder, type LayoutDeps, SessionLayouts, sandboxFolder } from './session-layout.ts';

const LOOK_MS = 1000;
/** Longer than a command can take from getting its network to being on record. */
const KEEP_MS = 30_000;

export interface SandboxDeps extends HostDeps, LayoutDeps {
  host: Pick<Host, 'answers' | 'env' | 'folders' | 'log' | 'mode'>;
  publish: Publish;
}

/** What this engine holds for a session whose commands are confined. */
interface Sandbox {
  network: Network;
  servers: Servers;
  dropConnections(): void;
  usedAt: number;
  /** How many calls wait for the person's answer about a host. */
  attending: number;
  /** What its latest command could not see. */
  hidden: string[];
}

/** A background command, or a dev server of the person's. What a test run listens on must not take their ports. */
function mayServe(session: Session | undefined, { id }: ConfinedCommand): boolean {
  return id.startsWith('server_') || !!session?.commands?.some((command) => command.id === id);
}

export class Sandboxes implements CommandSandbox {
  readonly #deps: SandboxDeps;
  readonly #hosts: Hosts;
  readonly #layouts: SessionLayouts;
  readonly #running: Running;
  readonly #open = new Map<string, Sandbox>();
  readonly #locks = new Locks();
  #timer: NodeJS.Timeout | undefined;
  #looking: Promise<void> | undefined;

  constructor(deps: SandboxDeps) {
    this.#deps = deps;
    this.#hosts = new Hosts(deps);
    this.#layouts = new SessionLayouts(deps);
    this.#running = new Running(deps.store);
  }

  /** A child in a stricter mode would otherwise run its checks unconfined, and so be looser than its parent. */
  confines({ id }: Session): boolean {
    const { store } = this.#deps;
    const session = store.get(id);
    return (
      modeOf(this.#deps, session) === 'sandbox' || (!!session.parentId && this.confines(store.get(session.parentId)))
    );
  }

  async confine(session: Session, id: string, cwd: string, env: NodeJS.ProcessEnv): Promise<Confined> {
    const { config, host } = this.#deps;
    const { data, user: home } = host.folders;
    const { ports } = config.settings(session.project).sandbox;
    const sandbox = await this.#sandboxOf(session);
    const { network } = sandbox;
    const proxyPort = portOf(network.proxy);
    const folder = sandboxFolder(data, session.id);
    mkdirSync(join(folder, 'tmp'), { recursive: true, mode: 0o700 });
    const npmSettings = join(folder, 'npmrc');
    copyNpmSettings(home, npmSettings);

    const layout = new Layout((path) => this.#running.placeholders().has(path));
    const temp = (await this.#system()).layOut(layout, folder);
    await this.#layouts.fill(layout, session, env);
    layout.show(npmSettings);
    sandbox.hidden = layout
      .entries()
      .flatMap(([path, use]) => (/hidden|denied/.test(use) && path !== '/run' ? path : []));
    const siblings = this.#running.list(session.id).map(({ process }) => process);
    const { placeholders } = layout;
    return {
      wrapping: await network.wrap({ layout, cwd: realPath(cwd), folder, ports: [...ports, proxyPort], siblings }),
      env: confinedEnv(env, { home, temp, cache: cacheFolder(data, session.project), npmSettings, proxyPort }),
      register: (process) =>
        this.#running.add({ id, sessionId: session.id, process, network: network.id, proxyPort, placeholders }),
    };
  }

  explain({ confined, sessionId, startedAt }: CommandRecord, output: string, failed: boolean): string | undefined {
    if (!confined) return undefined;
    const refusals = this.#hosts.refusalsSince(sessionId, startedAt);
    return failureNote({ output, failed, refusals, hidden: this.#open.get(sessionId)?.hidden ?? [] });
  }

  /**
   * Waits for a command in the foreground. While the person is asked about a host, the session needs them and the
   * command cannot time out. If it has given up meanwhile, its result waits for their answer, so that a retry can work.
   */
  async attend<How>(
    run: Caller,
    wait: () => Promise<How>,
    is: (how: How) => 'timed-out' | 'failed' | 'over',
  ): Promise<How> {
    const { id } = run.session;
    const sandbox = this.#open.get(id);
    if (!sandbox) return wait();
    const over = new AbortController();
    let asked = false;
    const show = async (): Promise<void> => {
      while (await this.#hosts.until(id, true, over.signal)) {
        asked = true;
        await run.standBy({ kind: 'needs-you' }, () => this.#hosts.until(id, false, over.signal));
      }
    };
    const showing = show().catch((error: unknown) => run.signal.aborted || rethrowBug(error));
    sandbox.attending++;
    try {
      let how = await wait();
      while (is(how) === 'timed-out' && asked) {
        asked = this.#hosts.isAsking(id);
        how = await wait();
      }
      if (is(how) === 'failed') await this.#hosts.until(id, false, run.signal);
      return how;
    } finally {
      sandbox.attending--;
      over.abort();
      await showing;
    }
  }

  servers(sessionId: string): SandboxServer[] {
    return this.#open.get(sessionId)?.servers.list() ?? [];
  }

  /** Takes up the networks of the commands that earlier engines left running. */
  async recover(): Promise<void> {
    const { host, store } = this.#deps;
    const sessions = [...new Set(this.#running.list().map(({ sessionId }) => sessionId))].flatMap(
      (id) => store.find(id) ?? [],
    );
    this.#running.sweep();
    for (const session of sessions.filter(({ id, elsewhere }) => !elsewhere && !this.#open.has(id))) {
      const left = session.requests.filter((request) => request.kind === 'approval' && request.tool === HOST_CARD);
      for (const { id } of left) store.append(session.id, { type: 'answer', requestId: id });
      const serves = this.#running.list(session.id).some((command) => mayServe(session, command));
      if (host.answers !== 'nothing' && serves) await this.#sandboxOf(session).catch(rethrowBug);
    }
  }

  /** Removes the placeholders that no command needs any more. */
  tidy(): void {
    if (this.#open.size > 0) this.#running.sweep();
  }

  withdrawCards(sessionId: string): Promise<void> {
    return this.#hosts.withdraw(sessionId);
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#looking;
    await this.#hosts.withdraw();
    this.tidy();
    for (const [id, sandbox] of this.#open) await this.#shut(id, sandbox);
  }

  async #system(): Promise<SandboxSystem> {
    const support = await sandboxSupport(this.#deps.host.env);
    if (support.kind === 'none') throw new Fault(`The command was not run. ${support.problem}`);
    return support.kind === 'seatbelt' ? seatbelt : bubblewrap(support);
  }

  #sandboxOf({ id, project }: Session): Promise<Sandbox> {
    return this.#locks.hold(id, async () => {
      const sandbox = this.#open.get(id) ?? (await this.#make(id));
      sandbox.usedAt = Date.now();
      await sandbox.network.openPorts(this.#deps.config.settings(project).sandbox.ports);
      return sandbox;
    });
  }

  async #make(sessionId: string): Promise<Sandbox> {
    const left = this.#running.list(sessionId).find(({ process }) => isAlive(process));
    const network = await (await this.#system()).network(
      left && { id: left.network, member: left.process, proxyPort: left.proxyPort },
    );
    const dropConnections = serveProxy(network.proxy, this.#hosts.gate(sessionId), this.#deps.host.env);
    const sandbox = {
      network,
      servers: new Servers(network),
      dropConnections,
      usedAt: Date.now(),
      attending: 0,
      hidden: [],
    };
    this.#open.set(sessionId, sandbox);
    this.#timer ??= setInterval(() => {
      this.#looking ??= this.#look()
        .catch((error: unknown) => this.#deps.host.log(error instanceof Fault ? 'warn' : 'error', traceOf(error)))
        .finally(() => {
          this.#looking = undefined;
        });
    }, LOOK_MS).unref();
    return sandbox;
  }

  async #look(): Promise<void> {
    const { publish, store } = this.#deps;
    this.tidy();
    for (const [id, sandbox] of this.#open) {
      const session = store.find(id);
      const running = this.#running.list(id).filter(({ network }) => network === sandbox.network.id);
      const serving = running.find((command) => mayServe(session, command));
      if (await sandbox.servers.update(serving?.process)) publish({ type: 'stale', topic: 'sandbox' });
      const unused = running.length === 0 && sandbox.attending === 0;
      if (unused || session?.wrappingUp) await this.#hosts.withdraw(id);
      if (unused && !(session && isActive(session.status)) && Date.now() - sandbox.usedAt > KEEP_MS)
        await this.#shut(id, sandbox);
    }
  }

  async #shut(sessionId: string, { network, servers, dropConnections }: Sandbox): Promise<void> {
    this.#open.delete(sessionId);
    await servers.update(undefined);
    dropConnections();
    network.close();
  }
}
