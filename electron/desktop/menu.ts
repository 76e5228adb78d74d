import {
  app,
  type BrowserWindow,
  type ContextMenuParams,
  type MenuItemConstructorOptions as Item,
  Menu,
} from 'electron';
import { type MenuCommand, type MenuCommandId, menuCommands } from '#shared/menu.ts';

export interface MenuActions {
  command(id: MenuCommandId): void;
  quit(): void;
  copyDiagnostics(): void;
  showLog(): void;
  installCommand(): void;
}

const MAC = process.platform === 'darwin';
const LINE: Item = { type: 'separator' };

const only = (condition: boolean, ...items: Item[]): Item[] => (condition ? items : []);

export function installMenu(actions: MenuActions): void {
  const command = (id: MenuCommandId): Item => {
    const { title, keys }: MenuCommand = menuCommands[id];
    // The page handles the keys. Were they registered here too, Windows would take AltGr+G for Ctrl+Alt+G.
    const accelerator = keys[0]?.replace('Mod', 'CmdOrCtrl');
    return { id, label: title, accelerator, registerAccelerator: false, click: () => actions.command(id) };
  };
  const quit: Item = { id: 'quit', label: 'Quit Coppice', accelerator: 'CmdOrCtrl+Q', click: actions.quit };

  const template: Item[] = [
    ...only(MAC, {
      label: 'Coppice',
      submenu: [
        { role: 'about' },
        LINE,
        command('settings.open'),
        ...only(app.isPackaged, { label: 'Install the coppice command…', click: actions.installCommand }),
        LINE,
        { role: 'services' },
        LINE,
        { role: 'hide' },
        { role: 'hideOthers' },
        { role: 'unhide' },
        LINE,
        quit,
      ],
    }),
    {
      label: '&File',
      submenu: [
        command('session.new'),
        command('project.open'),
        ...only(!MAC, LINE, command('settings.open')),
        LINE,
        // Ctrl+W deletes a word in a terminal.
        { role: 'close', accelerator: MAC ? 'Cmd+W' : 'Ctrl+Shift+W' },
        ...only(!MAC, quit),
      ],
    },
    {
      label: '&Edit',
      submenu: [
        { role: 'undo' },
        { role: 'redo' },
        LINE,
        { role: 'cut' },
        { role: 'copy' },
        { role: 'paste' },
        { role: 'selectAll' },
        LINE,
        command('transcript.find'),
        command('search.open'),
      ],
    },
    {
      label: '&View',
      submenu: [
        command('palette.open'),
        LINE,
        { role: 'zoomIn', accelerator: 'CmdOrCtrl+=' },
        { role: 'zoomOut' },
        { role: 'resetZoom' },
        { role: 'togglefullscreen' },
        LINE,
        { role: 'reload', accelerator: 'CmdOrCtrl+Shift+R' },
        { role: 'toggleDevTools' },
      ],
    },
    {
      label: '&Session',
      submenu: [
        command('inbox.next'),
        command('session.goTo'),
        command('transcript.jump'),
        LINE,
        command('session.stop'),
      ],
    },
    ...only(MAC, { role: 'windowMenu' }),
    {
      role: 'help',
      submenu: [
        command('demo.start'),
        LINE,
        // Not through the page, since it is wanted most when the page is broken.
        { ...command('diagnostics.copy'), click: actions.copyDiagnostics },
        { label: 'Show the log', click: actions.showLog },
        ...only(!MAC, LINE, { role: 'about' }),
      ],
    },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}

/** For text. Whatever has a menu of its own in the page cancels the event before it gets here. */
export function showContextMenu(window: BrowserWindow, target: ContextMenuParams): void {
  const { isEditable, selectionText, editFlags, dictionarySuggestions } = target;
  if (!isEditable && !selectionText) return;
  const spellings = dictionarySuggestions.map(
    (label): Item => ({ label, click: () => window.webContents.replaceMisspelling(label) }),
  );
  Menu.buildFromTemplate([
    ...only(spellings.length > 0, ...spellings, LINE),
    ...only(isEditable, { role: 'cut', enabled: editFlags.canCut }),
    { role: 'copy', enabled: editFlags.canCopy },
    ...only(isEditable, { role: 'paste', enabled: editFlags.canPaste }, LINE, { role: 'selectAll' }),
  ]).popup({ window });
}
