import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { call, gate, say } from '#testing/scripted-model.ts';
import { type App, expect, test } from './fixture.ts';

/** What the app asks of the system, which has no desktop here to show it. */
declare const seen: { notices: Electron.Notification[]; badge: number; questions: string[]; awake: Set<number> };

async function standInForTheSystem(app: App) {
  await app.electron.evaluate(({ app, BrowserWindow, Notification, powerSaveBlocker }) => {
    Object.assign(globalThis, { seen: { notices: [], badge: 0, questions: [], awake: new Set() } });
    Notification.prototype.show = function () {
      seen.notices.push(this);
    };
    app.setBadgeCount = (count = 0) => Boolean(Object.assign(seen, { badge: count }));
    BrowserWindow.prototype.setOverlayIcon = (_icon, text) => void app.setBadgeCount(Number.parseInt(text, 10));
    const { start, stop } = powerSaveBlocker;
    powerSaveBlocker.start = (type) => [...seen.awake.add(start.call(powerSaveBlocker, type))].at(-1) ?? 0;
    powerSaveBlocker.stop = (id) => seen.awake.delete(id) && stop.call(powerSaveBlocker, id);
  });
}

const closeWindow = (app: App, button: string) =>
  app.electron.evaluate(({ BrowserWindow, dialog }, button) => {
    dialog.showMessageBox = async (_window: unknown, options?: Electron.MessageBoxOptions) => {
      seen.questions.push(options?.message ?? '');
      return { response: options?.buttons?.indexOf(button) ?? 0, checkboxChecked: false };
    };
    BrowserWindow.getAllWindows()[0]?.close();
  }, button);

const windowCount = (app: App) => app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length);

async function startAgain(app: App, ...args: string[]) {
  const command = app.command({ args });
  await promisify(execFile)(command.executablePath, command.args, { env: command.env });
}

test('agents go on without the window, call the person back to it, and are interrupted by quitting', async ({
  app,
}) => {
  const [first, second] = [gate(), gate()];
  app.model.script(async ({ step }) => {
    await (step === 0 ? first : second).opened;
    return step === 0 ? call(['ask_user', { question: 'Tabs or <spaces>?' }]) : say('Tabs it is.');
  });
  await app.launch();
  await standInForTheSystem(app);
  await app.send('Tidy up');
  await expect.poll(() => app.electron.evaluate(() => seen.awake.size)).toBe(1);

  await closeWindow(app, 'Cancel');
  await expect.poll(() => app.electron.evaluate(() => seen.questions)).toEqual(['An agent has not finished.']);
  expect(await windowCount(app)).toBe(1);
  await closeWindow(app, 'Keep running');
  await expect.poll(() => windowCount(app)).toBe(0);

  first.open();
  await expect
    .poll(() => app.electron.evaluate(() => [seen.badge, seen.awake.size, seen.notices.map(({ title }) => title)]))
    .toEqual([1, 0, ['Tidy up needs you']]);
  await app.electron.evaluate(() => seen.notices[0]?.emit('click'));
  const page = await app.nextWindow();
  await expect(page.getByText('Tabs or <spaces>?').first()).toBeVisible();

  const [session] = await app.call('sessions.list', {});
  const requestIds = session?.requests.map(({ id }) => id) ?? [];
  await app.call('requests.answer', { requestIds, answer: { kind: 'reply', text: 'Tabs' } });
  await expect.poll(() => app.electron.evaluate(() => [seen.badge, seen.awake.size])).toEqual([0, 1]);

  const place = { x: 40, y: 60, width: 1000, height: 700 };
  await app.electron.evaluate(({ BrowserWindow }, place) => BrowserWindow.getAllWindows()[0]?.setBounds(place), place);
  await expect.poll(() => page.evaluate(() => innerWidth)).toBeLessThanOrEqual(place.width);
  const exited = once(app.electron.process(), 'exit');
  await closeWindow(app, 'Quit');
  expect(await exited).toEqual([0, null]);

  await app.restart();
  expect(await app.call('sessions.list', {})).toMatchObject([{ status: { kind: 'interrupted' } }]);
  const bounds = await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.getBounds());
  expect(bounds).toMatchObject({ width: place.width, height: place.height });
});

test('the page is confined, takes a second command line, and comes back from a crash with its approval', async ({
  app,
}) => {
  app.model.script([call(['shell', { command: 'touch made' }])]);
  const page = await app.launch({ settings: { permissions: { mode: 'ask' } } });

  await test.step('no Node, no network, no other pages, no programs through links', async () => {
    expect(await page.evaluate(() => [typeof require, typeof process])).toEqual(['undefined', 'undefined']);
    expect(
      await page.evaluate(
        (url) =>
          fetch(url, { mode: 'no-cors' }).then(
            () => 'reached',
            () => 'refused',
          ),
        app.model.url,
      ),
    ).toBe('refused');
    expect(await page.evaluate((url) => window.open(url), app.model.url)).toBeNull();
    expect(await page.evaluate(() => Notification.requestPermission())).toBe('denied');
    await expect(app.call('desktop.openLink', { url: `file://${app.project}` })).rejects.toThrow('Only http, https');
    await expect(app.call('desktop.copy', { text: 5 } as never)).rejects.toThrow('text:');
    await expect(app.call('constructor' as never, {} as never)).rejects.toThrow('no method');
  });

  await test.step('a real chord fires once, and so does its menu item', async () => {
    const palette = page.getByRole('dialog', { name: 'Commands' });
    for (const open of [() => app.realKey('ctrl+k'), () => app.menu('palette.open')]) {
      await open();
      await expect(palette).toBeVisible();
      await page.keyboard.press('Escape');
      await expect(palette).toBeHidden();
    }
  });

  await test.step('diagnostics name the runtime and hold no key', async () => {
    await app.electron.evaluate(() => void Promise.reject(new Error(`Lost with ${process.env.OPENAI_API_KEY}`)));
    await expect.poll(app.log).toContain('Lost with [key removed]');
    await app.menu('diagnostics.copy');
    await expect.poll(app.clipboard).toMatch(/^Coppice \d.*Electron \d.*Lost with \[key removed\]/s);
  });

  await test.step('a second start opens its folder in this window', async () => {
    mkdirSync(join(app.root, 'second folder'));
    await startAgain(app, join(app.root, 'second folder'));
    await expect(page.getByText('second folder').first()).toBeVisible();
    expect(await windowCount(app)).toBe(1);
  });

  await test.step('a folder that is not there is an alert until it is dismissed', async () => {
    await startAgain(app, join(app.root, 'no such folder'));
    const alert = page.getByRole('alert').filter({ hasText: 'no such folder' });
    await alert.getByRole('button', { name: 'Dismiss' }).click();
    await expect(alert).toBeHidden();
  });

  await app.send('Make it');
  await expect(page.getByText('touch made').first()).toBeVisible();
  // Playwright cannot follow a page through a crash, so the main process reads the new one.
  const reborn = (code: string) =>
    app.electron.evaluate(({ webContents }, code) => webContents.getAllWebContents()[0]?.executeJavaScript(code), code);
  await app.electron.evaluate(async ({ webContents }) => {
    const [contents] = webContents.getAllWebContents();
    if (!contents) throw new Error('There is no page.');
    process.kill(contents.getOSProcessId(), 'SIGKILL');
    await new Promise<void>((loaded) => contents.once('did-finish-load', () => loaded()));
  });
  await expect.poll(() => reborn('document.body.innerText')).toMatch(/touch made.*Allow/s);
  await reborn(`[...document.querySelectorAll('button')].find(({ innerText }) => innerText === 'Allow').click()`);
  await expect.poll(() => existsSync(join(app.root, 'second folder', 'made'))).toBe(true);
  expect(app.log()).toContain("The window's process ended");
  app.expectedInLog.push(/The window's process ended/, /Lost with/);
});

test('a store that cannot be opened is explained and left as it is', async ({ app }) => {
  test.skip(process.platform !== 'linux', 'The system dialog is found with xdotool.');
  const store = join(app.home, 'coppice.db');
  const damage = 'not a database '.repeat(100);
  writeFileSync(store, damage);
  app.expectedInLog.push(/^Could not start/);
  const { executablePath, args, env } = app.command();
  const child = spawn(executablePath, args, { env });
  const exited = once(child, 'exit');
  let said = '';
  child.stderr.on('data', (chunk) => (said += chunk));
  try {
    const xdotool = (...words: string[]) => promisify(execFile)('xdotool', words, { timeout: 60_000 });
    const { stdout: dialog } = await xdotool('search', '--sync', '--onlyvisible', '--name', 'Coppice cannot start');
    await xdotool('windowfocus', '--sync', dialog.trim(), 'key', 'Return');
    expect(await exited).toEqual([1, null]);
  } finally {
    child.kill('SIGKILL');
  }
  expect(said).toContain(store);
  expect(readFileSync(store, 'utf8')).toBe(damage);
});
