import { existsSync } from 'node:fs';
import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import type { Secrets } from '../../base/secrets.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import { boundedOutput, exitCodeIn, outputTail } from '../../workspace/command-files.ts';
import { brief, describeEnd } from './command-notices.ts';
import type { Commands } from './commands.ts';

const OUTPUT_CHARS = 12_000;
const TAIL_CHARS = 4000;

const input = z.object({ id: z.string().min(1).describe('The id that shell gave for the command.') });

/** The tools with which an agent follows and ends its own background commands. */
export function backgroundTools(commands: Commands, secrets: Secrets): Tool[] {
  function folderOf(sessionId: string, id: string): string {
    const folder = commands.folderOf(sessionId, id);
    if (existsSync(folder)) return folder;
    const running = commands.inBackground(sessionId).map((record) => `${record.id} (${brief(record.command)})`);
    throw new Fault(`You started no command with the id ${id}. Running: ${running.join(', ') || 'none'}.`);
  }

  const commandOutput = defineTool({
    name: 'command_output',
    kind: 'read',
    description: `See what one of your background commands has printed so far, and whether it still runs.
Do not call this in a loop to wait: end your turn, and you are woken when the command ends.`,
    input,
    label: () => 'Checking a background command',
    async run({ id }, { run: { session } }) {
      const folder = folderOf(session.id, id);
      const running = commands.inBackground(session.id).some((record) => record.id === id);
      const exitCode = exitCodeIn(folder);
      const output = await boundedOutput(secrets, folder, OUTPUT_CHARS);
      const state = running && exitCode === undefined ? 'is still running' : describeEnd(exitCode);
      return `${output.trimEnd() || '(no output)'}\n[The command ${state}]`;
    },
  });

  const stopCommand = defineTool({
    name: 'stop_command',
    kind: 'other',
    description: `Stop one of your background commands and every process it started, and get the end of its output.
Stop servers and watchers before you finish, unless they were asked for: while one runs, your work counts as unfinished.`,
    input,
    label: () => 'Stopping a background command',
    async run({ id }, { run: { session } }) {
      const folder = folderOf(session.id, id);
      const stopped = await commands.stop(session.id, id, 'agent');
      const output = await outputTail(secrets, folder, TAIL_CHARS);
      const state = stopped ? 'was stopped' : `had already ${describeEnd(exitCodeIn(folder))}`;
      return `${output.trimEnd() || '(no output)'}\n[The command ${state}]`;
    },
  });

  return [commandOutput, stopCommand];
}
