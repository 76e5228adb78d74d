import { existsSync } from 'node:fs';
import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { type Call, defineTool } from '../../calls/tool.ts';
import { boundedOutput, commandFolder, exitCodeIn } from '../../workspace/command-files.ts';
import { backgroundOf } from '../../workspace/command-records.ts';
import { brief, describeEnd } from './command-notices.ts';

const OUTPUT_CHARS = 12_000;

export const commandId = z.object({ id: z.string().min(1).describe('The id that shell gave for the command.') });

/** The folder of one of the session's own commands. */
export function folderOf({ core, run }: Call, id: string): string {
  const folder = commandFolder(core, run.session.id, id);
  if (existsSync(folder)) return folder;
  const running = backgroundOf(core, run.session.id).map((record) => `${record.id} (${brief(record.command)})`);
  throw new Fault(`You started no command with the id ${id}. Running: ${running.join(', ') || 'none'}.`);
}

export const commandOutput = defineTool({
  name: 'command_output',
  kind: 'read',
  description: `See what one of your background commands has printed so far, and whether it still runs.
Do not call this in a loop to wait: end your turn, and you are woken when the command ends.`,
  input: commandId,
  label: () => 'Checking a background command',
  async run({ id }, call) {
    const folder = folderOf(call, id);
    const running = backgroundOf(call.core, call.run.session.id).some((record) => record.id === id);
    const exitCode = exitCodeIn(folder);
    const output = await boundedOutput(call.core, folder, OUTPUT_CHARS);
    const state = running && exitCode === undefined ? 'is still running' : describeEnd(exitCode);
    return `${output.trimEnd() || '(no output)'}\n[The command ${state}]`;
  },
});
