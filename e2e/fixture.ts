// The real app in a real window, on scratch folders and a scripted model.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { _electron, test as base, type ElectronApplication, expect, type Page } from '@playwright/test';
import type { Bridge, Input, MethodName, Output } from '#shared/api/index.ts';
import { loggedErrors, makeScratch } from '#testing/scratch.ts';
import { startModel } from '#testing/scripted-model.ts';

export { expect };

export interface LaunchOptions {
  /** Laid over `{ model: 'scripted', titles: false, permissions: { mode: 'auto' } }`. `false` is a first run: no settings, no provider. */
  settings?: object | false;
  /** The command line. By default it names the scratch project. */
  args?: string[];
  env?: NodeJS.ProcessEnv;
}

const API_KEY = 'sk-test-0123456789';

function executable() {
  if (!process.env.COPPICE_TEST_ELECTRON) throw new Error('Run window tests with "npm run test:window".');
  return process.env.COPPICE_TEST_ELECTRON;
}

/** Calls the IPC table as the page does, and throws its failures. */
export async function callFrom<Name extends MethodName>(page: Page, name: Name, input: Input<Name>) {
  const returned = await page.evaluate(
    ([name, input]) => (window as unknown as { coppice: Bridge }).coppice.call(name, input as never),
    [name, input] as [MethodName, unknown],
  );
  if (!returned.ok) throw new Error(returned.message);
  return returned.value as Output<Name>;
}

export async function makeApp(main = resolve('dist/main.js')) {
  const scratch = makeScratch();
  const model = await startModel();
  const { DISPLAY, XAUTHORITY } = process.env;
  const errors: string[] = [];
  let running: { electron: ElectronApplication; page: Page } | undefined;
  let last: LaunchOptions = {};

  const current = () => {
    if (!running) throw new Error('Call app.launch() first.');
    return running;
  };

  /** What starts the app, for tests that need a second instance or expect no window. */
  function command({ settings, args = [scratch.project], env }: LaunchOptions = {}) {
    const provider = settings === false ? {} : { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: API_KEY };
    const all = Object.entries({ ...scratch.env, DISPLAY, XAUTHORITY, ...provider, ...env });
    const switches = ['--disable-gpu', '--use-mock-keychain', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];
    return {
      executablePath: executable(),
      args: [main, ...switches, ...args],
      env: Object.fromEntries(all.filter((entry): entry is [string, string] => entry[1] !== undefined)),
    };
  }

  async function adopt(electron: ElectronApplication) {
    const page = await electron.firstWindow();
    running = { electron, page };
    page.setDefaultTimeout(30_000);
    page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
    page.on('console', (message) => {
      const ours = message.location().url.startsWith('coppice://');
      if (ours && message.type() === 'error') errors.push(message.text());
    });
    await page.waitForURL('coppice://app/**');
    return page;
  }

  const app = {
    ...scratch,
    model,
    command,
    /** Uncaught errors and `console.error` in the page. The test fails unless this is empty at its end. */
    errors,
    /** An error in the app's log fails the test, unless the test adds a pattern for it here. */
    expectedInLog: [] as RegExp[],
    get page() {
      return current().page;
    },
    get electron() {
      return current().electron;
    },

    async launch(options: LaunchOptions = {}) {
      last = options;
      if (options.settings !== false) {
        scratch.configure({ model: 'scripted', titles: false, permissions: { mode: 'auto' }, ...options.settings });
      }
      return adopt(await _electron.launch(command(options)));
    },
    async quit() {
      await running?.electron.close();
      running = undefined;
    },
    /** Starts again on the same home, with the settings as they are now. `kill` ends it as `kill -9` does. */
    async restart({ kill = false, args = last.args } = {}) {
      if (kill) {
        const child = app.electron.process();
        await Promise.all([once(child, 'exit'), child.kill('SIGKILL')]);
        running = undefined;
      }
      await app.quit();
      return adopt(await _electron.launch(command({ ...last, args })));
    },
    /** Follows the app to the window that it has opened after the last one closed. */
    nextWindow: () => adopt(app.electron),
    reload: () => app.page.reload(),

    call: <Name extends MethodName>(name: Name, input: Input<Name>) => callFrom(current().page, name, input),
    /** Types into the composer and presses Enter. */
    async send(text: string) {
      const composer = app.page.getByRole('textbox', { name: 'Message', exact: true });
      await composer.fill(text);
      await composer.press('Enter');
    },
    /** Clicks an item of the native menu. */
    menu: (id: string) =>
      app.electron.evaluate(({ Menu }, id) => void Menu.getApplicationMenu()?.getMenuItemById(id)?.click(), id),
    /** Decides what the system's open and save dialogs answer. */
    choosePath: (path: string) =>
      app.electron.evaluate(({ dialog }, path) => {
        dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
        dialog.showSaveDialog = async () => ({ canceled: false, filePath: path });
      }, path),
    clipboard: () => app.electron.evaluate(({ clipboard }) => clipboard.readText()),
    /** A chord in xdotool's spelling, such as `ctrl+alt+g`. On Linux it comes from the X server, as a keyboard's does. */
    async realKey(chord: string) {
      if (process.platform !== 'linux') {
        const names: Record<string, string> = { ctrl: 'ControlOrMeta', alt: 'Alt', shift: 'Shift' };
        return app.page.keyboard.press(chord.replace(/\w+(?=\+)/g, (name) => names[name] ?? name));
      }
      const id = await app.electron.evaluate(({ BrowserWindow }) =>
        BrowserWindow.getAllWindows()[0]?.getNativeWindowHandle().readUInt32LE(),
      );
      execFileSync('xdotool', ['windowfocus', '--sync', String(id)]);
      await expect
        .poll(() => app.electron.evaluate(({ BrowserWindow }) => !!BrowserWindow.getFocusedWindow()))
        .toBe(true);
      execFileSync('xdotool', ['key', chord]);
    },

    /** Sets the size of the page. */
    resize: (width: number, height: number) => app.page.setViewportSize({ width, height }),
    theme: (colorScheme: 'light' | 'dark') => app.page.emulateMedia({ colorScheme }),
    /** With `SCREENSHOTS=1`, writes `screenshots/NAME-light.png` and `-dark.png`. */
    async screenshot(name: string) {
      if (!process.env.SCREENSHOTS) return;
      for (const scheme of ['dark', 'light'] as const) {
        await app.theme(scheme);
        await app.page.screenshot({ path: `screenshots/${name}-${scheme}.png`, animations: 'disabled' });
      }
    },
    log() {
      const path = join(scratch.home, 'logs', 'coppice.log');
      return existsSync(path) ? readFileSync(path, 'utf8') : '';
    },
  };
  return { app, shownPage: () => running?.page };
}

export type App = Awaited<ReturnType<typeof makeApp>>['app'];

export const test = base.extend<{ app: App }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  app: async ({}, use, info) => {
    const { app, shownPage } = await makeApp();
    await use(app);
    if (info.status !== info.expectedStatus) {
      await shownPage()
        ?.screenshot({ path: info.outputPath('failure.png'), timeout: 5000 })
        .catch(() => {});
      console.error(app.log());
    }
    await app.quit();
    const logged = loggedErrors(app.home).filter((text) => !app.expectedInLog.some((pattern) => pattern.test(text)));
    app.model.close();
    app.remove();
    expect(logged, 'errors in the log').toEqual([]);
    expect(app.errors, 'errors in the page').toEqual([]);
    expect(app.model.flaws, 'histories that the model refused').toEqual([]);
  },
});
