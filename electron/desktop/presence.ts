// What keeps the app going while nobody watches, and what ends it.
import { app, type BrowserWindow, Menu, nativeImage, powerSaveBlocker, Tray } from 'electron';
import { ask } from './ask.ts';
import type { SessionCounts } from './session-counts.ts';
import { ICON } from './window.ts';

/** Past this, quitting goes ahead, and the next start recovers as it would after a crash. */
const CLOSE_MS = 10_000;
const MAC = process.platform === 'darwin';

export class Presence {
  readonly #counts: SessionCounts;
  readonly #show: () => void;
  #quitting = false;
  #asking = false;
  #tray: Tray | undefined;
  #blocker: number | undefined;

  /** `finish` closes the engine, and returns whether an update has taken over the quitting. */
  constructor(finish: () => Promise<boolean>, counts: SessionCounts, show: () => void) {
    this.#counts = counts;
    this.#show = show;
    app.on('before-quit', () => {
      this.#quitting = true;
    });
    app.on('window-all-closed', () => {
      if (!MAC && !this.#tray) app.quit();
    });
    app.once('will-quit', async (event) => {
      event.preventDefault();
      setTimeout(() => app.exit(1), CLOSE_MS);
      if (!(await finish())) app.exit(0);
    });
    // Ctrl+C arrives from the terminal and again from the launcher. Electron's own handler dies of the second.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => this.#quitting || app.quit());
  }

  get quitting(): boolean {
    return this.#quitting;
  }

  /** Keeps the machine awake for as long as agents get on with their work. */
  refresh(): void {
    if (this.#counts.progressing.size > 0) {
      this.#blocker ??= powerSaveBlocker.start('prevent-app-suspension');
    } else if (this.#blocker !== undefined) {
      powerSaveBlocker.stop(this.#blocker);
      this.#blocker = undefined;
    }
  }

  guard(window: BrowserWindow): void {
    this.#tray?.destroy();
    this.#tray = undefined;
    window.on('close', async (event) => {
      if (this.#quitting || this.#counts.active.size === 0) return;
      event.preventDefault();
      const choice = await this.#ask(window, ['Keep running', 'Quit', 'Cancel']);
      if (choice === 'Quit') app.quit();
      if (choice !== 'Keep running') return;
      if (!MAC) this.#showTray();
      window.destroy();
    });
  }

  async quit(window: BrowserWindow | undefined): Promise<void> {
    if (this.#counts.active.size === 0 || (await this.#ask(window, ['Quit', 'Cancel'])) === 'Quit') app.quit();
  }

  async #ask<Choice extends string>(window: BrowserWindow | undefined, buttons: Choice[]): Promise<Choice | undefined> {
    if (this.#asking) return undefined;
    this.#asking = true;
    const count = this.#counts.active.size;
    const keeping = buttons.length > 2 ? 'Agents can keep running without the window: open Coppice to see them. ' : '';
    const choice = await ask(window, {
      type: 'question',
      message: count === 1 ? 'An agent has not finished.' : `${count} agents have not finished.`,
      detail: `${keeping}Quitting interrupts the work, and you can resume it next time.`,
      buttons,
      cancelId: buttons.length - 1,
    });
    this.#asking = false;
    return choice;
  }

  #showTray(): void {
    this.#tray = new Tray(nativeImage.createFromPath(ICON).resize({ width: 32 }));
    this.#tray.setToolTip('Coppice');
    this.#tray.on('click', this.#show);
    this.#tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: 'Open Coppice', click: this.#show },
        { label: 'Quit Coppice', click: () => this.quit(undefined) },
      ]),
    );
  }
}
