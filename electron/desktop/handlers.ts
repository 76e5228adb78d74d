import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { app, type BrowserWindow, clipboard, dialog, shell } from 'electron';
import type { desktopMethods, Opening } from '#shared/api/desktop.ts';
import type { Handlers } from '#shared/api/method.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import type { Feed } from '../page/feed.ts';
import { openLink } from './page.ts';
import type { Updates } from './updates.ts';

interface Deps {
  window: BrowserWindow;
  feed: Feed;
  updates: Updates;
  opening(): Promise<Opening>;
  copyDiagnostics(): Promise<void>;
}

export function desktopHandlers({
  window,
  feed,
  updates,
  opening,
  copyDiagnostics,
}: Deps): Handlers<typeof desktopMethods> {
  return {
    'desktop.opening': opening,
    'desktop.watch': ({ sessionIds }) => feed.watch(sessionIds),
    'desktop.pickFolder': async ({ near }) => {
      const defaultPath = near ? dirname(near) : app.getPath('home');
      const { filePaths } = await dialog.showOpenDialog(window, {
        defaultPath,
        properties: ['openDirectory', 'createDirectory'],
      });
      return filePaths[0];
    },
    'desktop.saveFile': async ({ name, content }) => {
      const defaultPath = join(app.getPath('downloads'), basename(name));
      const { canceled, filePath } = await dialog.showSaveDialog(window, {
        defaultPath,
        properties: ['createDirectory', 'showOverwriteConfirmation'],
      });
      if (canceled || !filePath) return undefined;
      await writeFile(filePath, content).catch((error) => {
        throw new Fault(`Could not save the file: ${messageOf(error)}`);
      });
      return filePath;
    },
    'desktop.copy': ({ text }) => clipboard.writeText(text),
    'desktop.copyDiagnostics': copyDiagnostics,
    'desktop.openLink': ({ url }) => openLink(url),
    'desktop.reveal': ({ path }) => shell.showItemInFolder(path),
    'updates.state': () => updates.state,
    'updates.allow': ({ on }) => updates.allow(on),
  };
}
