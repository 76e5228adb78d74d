import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { app, BrowserWindow, nativeTheme, screen } from 'electron';
import type { Host } from '../engine/base/host.ts';
import { ask } from './ask.ts';
import { loadBounds, saveBounds } from './bounds.ts';
import { showContextMenu } from './menu.ts';
import { PAGE_URL } from './page.ts';

export const ICON = fileURLToPath(new URL('./icon.png', import.meta.url));

const CRASHES_A_MINUTE = 3;

export function createWindow(log: Host['log']): BrowserWindow {
  const file = join(app.getPath('userData'), 'window.json');
  const room = screen.getPrimaryDisplay().workAreaSize;
  const { maximized, ...bounds } = loadBounds(
    file,
    screen.getAllDisplays().map(({ workArea }) => workArea),
  ) ?? {
    width: Math.min(1440, room.width),
    height: Math.min(900, room.height),
    maximized: false,
  };
  const window = new BrowserWindow({
    ...bounds,
    minWidth: 900,
    minHeight: 600,
    title: 'Coppice',
    icon: process.platform === 'darwin' ? undefined : ICON,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#161719' : '#ffffff',
    webPreferences: {
      preload: fileURLToPath(new URL('./preload.cjs', import.meta.url)),
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
      spellcheck: process.platform === 'darwin',
    },
  });
  if (maximized) window.maximize();
  window.on('close', () => saveBounds(file, { ...window.getNormalBounds(), maximized: window.isMaximized() }));
  window.webContents.on('context-menu', (_event, target) => showContextMenu(window, target));
  reloadAfterCrashes(window, log);
  window.loadURL(PAGE_URL).catch((error) => log('warn', `The page did not load: ${error}`));
  return window;
}

/** All state is in the engine, so a new page loses nothing. One that keeps crashing is left to the person. */
function reloadAfterCrashes(window: BrowserWindow, log: Host['log']): void {
  let crashes: number[] = [];
  window.webContents.on('render-process-gone', async (_event, { reason, exitCode }) => {
    if (reason === 'clean-exit') return;
    log('error', `The window's process ended: ${reason}, code ${exitCode}`);
    crashes = [...crashes.filter((at) => at > Date.now() - 60_000), Date.now()];
    if (crashes.length > CRASHES_A_MINUTE) {
      const choice = await ask(window, {
        type: 'error',
        message: 'The window keeps crashing.',
        detail: `The reported cause is "${reason}". Agents keep working, and nothing is lost.`,
        buttons: ['Reload', 'Close window'],
      });
      if (choice === 'Close window') return window.close();
    }
    // Chromium is still taking the old process down while it reports this.
    setImmediate(() => window.isDestroyed() || window.webContents.reload());
  });
}
