import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { _electron, type ElectronApplication, type Page } from '@playwright/test';
import type { Bridge, Input, MethodName, Output } from '#shared/api/index.ts';

export interface Site {
  executable: string;
  /** A scratch folder, which stands for the person's home. */
  root: string;
  project: string;
  modelUrl: string;
}

export interface App {
  electron: ElectronApplication;
  page: Page;
  project: string;
  /** When the process was asked for, by the wall clock. */
  launchedAt: number;
}

export const COMPOSER = 'textarea[aria-label="Message"]';
export const ANSWER = 'article[aria-label="Answer"]';

/** tsx wraps named functions in a call to this, and they take the call with them into the app. */
const NAME_SHIM = 'void (globalThis.__name = (value) => value)';

export async function withApp<Value>(site: Site, home: string, use: (app: App) => Promise<Value>): Promise<Value> {
  const { PATH = '', DISPLAY = '', XAUTHORITY = '' } = process.env;
  const switches = ['--disable-gpu', '--use-mock-keychain', '--js-flags=--expose-gc'];
  if (process.getuid?.() === 0) switches.push('--no-sandbox');
  const launchedAt = Date.now();
  const electron = await _electron.launch({
    executablePath: site.executable,
    args: [resolve('dist/main.js'), ...switches, site.project],
    env: {
      ...{ PATH, DISPLAY, XAUTHORITY, HOME: site.root, SHELL: '/bin/sh', LANG: 'C.UTF-8' },
      ...{ COPPICE_HOME: home, OPENAI_BASE_URL: site.modelUrl, OPENAI_API_KEY: 'none' },
    },
  });
  try {
    const page = await electron.firstWindow();
    await page.waitForURL('coppice://app/**', { waitUntil: 'commit' });
    await Promise.all([page.evaluate(NAME_SHIM), electron.evaluate(NAME_SHIM)]);
    return await use({ electron, page, project: site.project, launchedAt });
  } finally {
    await electron.close();
  }
}

export async function call<Name extends MethodName>(app: App, name: Name, input: Input<Name>): Promise<Output<Name>> {
  const returned = await app.page.evaluate(
    ([name, input]) => (window as unknown as { coppice: Bridge }).coppice.call(name, input as never),
    [name, input] as [MethodName, unknown],
  );
  if (!returned.ok) throw new Error(returned.message);
  return returned.value as Output<Name>;
}

/** Input from the X server carries the server's time, so a wait for a busy main process is counted too. */
export async function xdotool(...args: (string | number)[]): Promise<void> {
  await promisify(execFile)('xdotool', args.map(String));
}

export async function focusWindow({ electron }: App): Promise<void> {
  const id = await electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0]?.getNativeWindowHandle().readUInt32LE(),
  );
  await xdotool('windowfocus', '--sync', id ?? 0);
}

/** Moves the pointer to the session's row in the tree. */
export async function pointAt({ electron, page }: App, sessionId: string): Promise<void> {
  const box = await page.locator(`#row-${sessionId}`).boundingBox();
  const origin = await electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.getContentBounds());
  if (!box || !origin) throw new Error(`The tree does not show ${sessionId}.`);
  await xdotool('mousemove', Math.round(origin.x + box.x + box.width / 2), Math.round(origin.y + box.y + 12));
}

export async function openSession(app: App, sessionId: string): Promise<void> {
  await app.page.locator(`#row-${sessionId}`).click();
}
