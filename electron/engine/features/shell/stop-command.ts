import type { z } from 'zod';
import { defineTool, type Tool } from '../../calls/tool.ts';
import { exitCodeIn, outputTail } from '../../workspace/command-files.ts';
import { describeEnd } from './command-notices.ts';
import { commandId, folderOf } from './command-output.ts';
import type { Commands } from './commands.ts';

export function stopCommandTool(commands: Commands): Tool<z.infer<typeof commandId>> {
  return defineTool({
    name: 'stop_command',
    kind: 'other',
    description: `Stop one of your background commands and every process it started, and get the end of its output.
Stop servers and watchers before you finish, unless they were asked for: while one runs, your work counts as unfinished.`,
    input: commandId,
    label: () => 'Stopping a background command',
    async run({ id }, call) {
      const folder = folderOf(call, id);
      const stopped = await commands.stop(call.run.session.id, id, 'agent');
      const output = await outputTail(call.core, folder, 4000);
      const state = stopped ? 'was stopped' : `had already ${describeEnd(exitCodeIn(folder))}`;
      return `${output.trimEnd() || '(no output)'}\n[The command ${state}]`;
    },
  });
}
