import { app, Menu, shell } from 'electron';
import { z } from 'zod';
import { messageOf } from '#shared/errors.ts';
import manifest from '../../package.json' with { type: 'json' };
import type { WindowArgs } from '../cli/window-args.ts';
import type { Folders, Host } from '../engine/base/host.ts';
import { openKeyFile } from '../engine/base/key-file.ts';
import { type Log, openLog } from '../engine/base/log.ts';
import { Secrets } from '../engine/base/secrets.ts';
import { createEngine } from '../engine/engine.ts';
import { ask } from './ask.ts';
import { systemCipher } from './cipher.ts';
import { openLink, servePage } from './page.ts';
import { WindowController } from './window-controller.ts';

const launchSchema = z.object({ folders: z.array(z.string()), demo: z.boolean() });

export async function startDesktop(folders: Folders, launch: WindowArgs): Promise<void> {
  let controller: WindowController | undefined;
  const secrets = new Secrets();
  const log = openLog(folders.data, (text) => secrets.redact(text));
  // Electron's own answer is a dialog that holds up every agent until someone closes it.
  const logFailure = (error: unknown): void =>
    log.write('error', (error instanceof Error && error.stack) || `${error}`);
  process.on('uncaughtException', logFailure).on('unhandledRejection', logFailure);
  process.on('uncaughtException', () =>
    controller?.alert('Coppice hit an internal error. Help › Copy diagnostics has the details.'),
  );
  // The terminal that started the app may close first.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  log.write('info', `Coppice ${manifest.version} starts on Electron ${process.versions.electron}`);

  Menu.setApplicationMenu(null);
  if (process.platform === 'win32') app.setAppUserModelId('app.coppice');
  app.setAboutPanelOptions({ applicationName: 'Coppice', applicationVersion: manifest.version });

  const started = app.whenReady().then(async () => {
    const keys = openKeyFile(folders.data, systemCipher);
    const host: Host = {
      folders,
      env: process.env,
      keys,
      secrets,
      answers: 'everything',
      defaultMode: 'sandbox',
      openLink,
      log: log.write,
    };
    const engine = await createEngine({ ...host, fromDock: startedFromDock() });
    servePage();
    controller = new WindowController({ engine, host, log, secrets }, await engine.call('sessions.list', {}));
    return controller;
  });
  const open = (asked: WindowArgs): Promise<void> => started.then((ready) => ready.launch(asked));
  app.on('second-instance', (_event, _argv, _cwd, asked) => open(launchSchema.parse(asked)));
  app.on('open-file', (event, path) => {
    event.preventDefault();
    void open({ folders: [path], demo: false });
  });
  await open(launch).catch((error) => refuseToStart(error, folders, log));
}

/** A terminal sets `TERM`. A Linux desktop can hand down the one of the console that it was started on. */
function startedFromDock(): boolean {
  return process.platform !== 'win32' && ['', 'dumb', 'linux'].includes(process.env.TERM ?? '');
}

async function refuseToStart(error: unknown, folders: Folders, log: Log): Promise<void> {
  log.write('error', `Could not start: ${error instanceof Error ? error.stack : error}`);
  console.error(`coppice: ${messageOf(error)}`);
  const choice = await ask(undefined, {
    type: 'error',
    title: 'Coppice cannot start',
    message: 'Coppice cannot start.',
    detail: messageOf(error),
    buttons: ['Quit', 'Show the data folder'],
  });
  if (choice === 'Show the data folder') await shell.openPath(folders.data);
  app.exit(1);
}
