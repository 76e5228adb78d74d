import { app, type BrowserWindow, clipboard, shell } from 'electron';
import type { Opening } from '#shared/api/desktop.ts';
import { messageOf } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import manifest from '../../package.json' with { type: 'json' };
import { FALLBACK_VERSION } from '../cli/runtime-fallback.ts';
import type { WindowArgs } from '../cli/window-args.ts';
import type { Host } from '../engine/base/host.ts';
import type { Log } from '../engine/base/log.ts';
import type { Secrets } from '../engine/base/secrets.ts';
import type { Engine } from '../engine/engine.ts';
import { answer } from '../page/answer.ts';
import { Feed } from '../page/feed.ts';
import { Devices } from '../web/devices.ts';
import { hostArtifacts } from './artifact-frames.ts';
import { Attention } from './attention.ts';
import { diagnostics } from './diagnostics.ts';
import { deliver, openGate } from './gate.ts';
import { desktopHandlers } from './handlers.ts';
import { installCommand } from './install-command.ts';
import { installMenu } from './menu.ts';
import { Presence } from './presence.ts';
import { SessionCounts } from './session-counts.ts';
import { sharingHandlers } from './sharing.ts';
import { Updates } from './updates.ts';
import { createWindow } from './window.ts';

type Target = Pick<Opening, 'project' | 'sessionId'>;

interface Deps {
  engine: Engine;
  host: Host;
  log: Log;
  secrets: Secrets;
}

/** Joins the engine to the one window, which can be closed and opened again while the engine runs. */
export class WindowController {
  readonly #deps: Deps;
  readonly #presence: Presence;
  readonly #feed = new Feed((pushes) => deliver(this.#window?.webContents, { pushes }));
  readonly #sharing: ReturnType<typeof sharingHandlers>;
  readonly #updates: Updates;
  #window: BrowserWindow | undefined;
  /** What a new window is to show. A reload must not go back to it. */
  #target: Promise<Target> | undefined;

  constructor(deps: Deps, sessions: Session[]) {
    const { engine, host, log, secrets } = deps;
    this.#deps = deps;
    const onChange = (): void => this.#feed.add({ type: 'stale', topic: 'devices' });
    const devices = new Devices(host.folders.data);
    this.#sharing = sharingHandlers({ engine, log: log.write, secrets, devices, onChange }, (text) => this.alert(text));
    const counts = new SessionCounts();
    counts.update(sessions, []);
    const attention = new Attention(
      counts,
      () => this.#window,
      (sessionId) => this.#show(Promise.resolve({ sessionId })),
    );
    this.#updates = new Updates(log.write, () => this.#feed.add({ type: 'stale', topic: 'updates' }));
    const finish = async (): Promise<boolean> => {
      // Those of `coppice run` count too, since it runs from the same files.
      const working = [...counts.sessions.values()].some(({ status }) => isActive(status));
      await engine.close();
      return !working && this.#updates.install();
    };
    this.#presence = new Presence(finish, counts, () => this.#show());
    engine.subscribe((push) => {
      this.#feed.add(push);
      if (push.type !== 'commit') return;
      counts.update(push.sessions, push.removed);
      attention.refreshSoon();
      this.#presence.refresh();
    });
    installMenu({
      command: (id) => {
        this.#show();
        this.#feed.add({ type: 'command', id });
      },
      quit: () => this.#presence.quit(this.#window),
      copyDiagnostics: () => this.#copyDiagnostics(),
      showLog: () => shell.showItemInFolder(log.path),
      installCommand,
    });
    app.on('activate', () => this.#show());
  }

  /** Shows what a command line asked for. */
  launch({ folders: [path], demo }: WindowArgs): void {
    const find = async (): Promise<Target> => {
      const project = path && (await this.#deps.engine.call('projects.open', { path })).path;
      return demo ? this.#deps.engine.call('demo.start', {}) : { project };
    };
    const report = (error: unknown): Target => {
      this.alert(messageOf(error));
      return {};
    };
    this.#show(path || demo ? find().catch(report) : undefined);
  }

  alert(text: string): void {
    this.#feed.add({ type: 'alert', text });
  }

  #show(target?: Promise<Target>): void {
    if (this.#presence.quitting) return;
    if (!this.#window) {
      this.#target = target;
      this.#window = this.#createWindow();
      return;
    }
    void target?.then((found) => this.#feed.add({ type: 'open', ...found }));
    if (this.#window.isMinimized()) this.#window.restore();
    this.#window.show();
  }

  #createWindow(): BrowserWindow {
    const { engine, log } = this.#deps;
    const feed = this.#feed;
    const window = createWindow(log.write);
    const page = window.webContents;
    const desktop = desktopHandlers({
      window,
      feed,
      updates: this.#updates,
      opening: () => this.#opening(),
      copyDiagnostics: () => this.#copyDiagnostics(),
    });
    const handlers = { ...desktop, ...this.#sharing };
    openGate(page, feed, (name, input) => answer({ ...this.#deps, log: log.write, handlers }, name, input));
    hostArtifacts(page, engine);
    this.#presence.guard(window);

    page.once('did-navigate', () =>
      page.on('did-navigate', () => {
        this.#target = undefined;
        feed.reset();
      }),
    );
    page.on('render-process-gone', () => feed.reset());
    window.on('closed', () => {
      this.#window = undefined;
      feed.reset();
    });
    return window;
  }

  async #opening(): Promise<Opening> {
    const fallbackElectron = process.versions.electron === FALLBACK_VERSION ? FALLBACK_VERSION : undefined;
    return { version: manifest.version, fallbackElectron, ...(await this.#target) };
  }

  async #copyDiagnostics(): Promise<void> {
    const { engine, host, log } = this.#deps;
    await clipboard.writeText(diagnostics(host, log, await engine.call('sessions.list', {})));
  }
}
