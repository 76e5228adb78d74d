import { rm } from 'node:fs/promises';
import { Fault, messageOf } from '#shared/errors.ts';
import { isActive } from '#shared/status.ts';
import { outputFolder, outputTail } from '../../workspace/command-files.ts';
import type { ServingFeature } from '../feature.ts';
import { backgroundTools } from './background-tools.ts';
import { brief } from './command-notices.ts';
import { Commands, type ShellDeps } from './commands.ts';
import { shellTool } from './shell.ts';

const SHOWN_CHARS = 50_000;

export function shellFeature(deps: ShellDeps): ServingFeature<'commands'> {
  const { host, secrets, store } = deps;
  const commands = new Commands(deps);
  const background = backgroundTools(commands, secrets);
  const mustOwn = (sessionId: string): void => {
    if (store.get(sessionId).elsewhere) throw new Fault('Another Coppice process is running this session.');
  };
  // Another process may have run the session since this one started, and left it commands to follow.
  store.onEvent((event) => {
    if (event.type !== 'status' || !isActive(event.status) || !store.find(event.sessionId)?.commands) return;
    commands.adopt(event.sessionId).catch((error: unknown) => host.log('error', messageOf(error)));
  });
  return {
    tools: ({ id }) => [shellTool(deps, commands, id), ...background],
    running: (session) => (session.commands ?? []).map(({ id, command }) => `command ${id} (${brief(command)})`),
    recover: () => commands.adopt(),
    onStop: async (session) => {
      if (session.commands) await commands.adopt(session.id);
      await commands.stopAll(session.id);
    },
    onDelete: ({ id }) => rm(outputFolder(host.folders.data, id), { recursive: true, force: true, maxRetries: 3 }),
    close: () => commands.close(),
    handlers: {
      'commands.output': ({ sessionId, callId }) =>
        outputTail(secrets, commands.folderOf(store.get(sessionId).id, callId), SHOWN_CHARS),
      'commands.detach': ({ sessionId, callId }) => {
        mustOwn(sessionId);
        commands.detach(callId);
      },
      'commands.stop': async ({ sessionId, callId }) => {
        mustOwn(sessionId);
        await commands.adopt(sessionId);
        await commands.stop(sessionId, callId, 'person');
      },
    },
  };
}
