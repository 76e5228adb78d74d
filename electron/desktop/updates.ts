import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { app } from 'electron';
import type { AppUpdater } from 'electron-updater';
import type { UpdateState } from '#shared/api/desktop.ts';
import { messageOf } from '#shared/errors.ts';
import type { Host } from '../engine/base/host.ts';

const CHECK_EVERY_MS = 24 * 3_600_000;

/** Fetches new versions, once the person has agreed to that. Nothing is contacted, or even loaded, before. */
export class Updates {
  state: UpdateState;
  readonly #log: Host['log'];
  readonly #onChange: () => void;
  /** The file's being there is the person's yes. */
  readonly #consent = join(app.getPath('userData'), 'check-for-updates');
  #updater: Promise<AppUpdater> | undefined;

  constructor(log: Host['log'], onChange: () => void) {
    this.#log = log;
    this.#onChange = onChange;
    const hasFeed =
      process.env.COPPICE_UPDATE_URL || (app.isPackaged && existsSync(join(process.resourcesPath, 'app-update.yml')));
    this.state = { kind: hasFeed ? 'off' : 'no-feed' };
    void this.#check();
    setInterval(() => void this.#check(), CHECK_EVERY_MS).unref();
  }

  async allow(on: boolean): Promise<void> {
    if (this.state.kind === 'no-feed') return;
    if (on) writeFileSync(this.#consent, '');
    else rmSync(this.#consent, { force: true });
    this.#become({ kind: 'off' });
    await this.#check();
  }

  /** Returns whether an installation has taken over the quitting. */
  async install(): Promise<boolean> {
    if (this.state.kind !== 'ready') return false;
    (await this.#updater)?.quitAndInstall(true, false);
    return true;
  }

  async #check(): Promise<void> {
    if (!['off', 'current', 'failed'].includes(this.state.kind) || !existsSync(this.#consent)) return;
    this.#become({ kind: 'checking' });
    try {
      this.#updater ??= this.#load();
      const found = await (await this.#updater).checkForUpdates();
      await found?.downloadPromise;
      if (!found) this.#become({ kind: 'failed', cause: 'This kind of installation cannot update itself.' });
      else
        this.#become(
          found.isUpdateAvailable ? { kind: 'ready', version: found.updateInfo.version } : { kind: 'current' },
        );
    } catch (error) {
      this.#become({ kind: 'failed', cause: messageOf(error).split('\n')[0] ?? '' });
    }
  }

  async #load(): Promise<AppUpdater> {
    const { autoUpdater: updater } = await import('electron-updater');
    const quiet = (): void => {};
    const warn = (text: unknown): void => this.#log('warn', `Updates: ${text}`);
    updater.logger = { info: quiet, debug: quiet, warn, error: warn };
    updater.autoInstallOnAppQuit = false;
    updater.autoRunAppAfterInstall = false;
    const url = process.env.COPPICE_UPDATE_URL;
    if (url) {
      const path = join(app.getPath('userData'), 'app-update.yml');
      writeFileSync(path, JSON.stringify({ provider: 'generic', url, updaterCacheDirName: 'coppice-updater' }));
      Object.assign(updater, { forceDevUpdateConfig: true, updateConfigPath: path });
    }
    return updater;
  }

  /** The person may have said no meanwhile. */
  #become(state: UpdateState): void {
    this.state = existsSync(this.#consent) ? state : { kind: 'off' };
    this.#onChange();
  }
}
