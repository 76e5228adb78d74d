import { z } from 'zod';
import type { CallResult } from '#shared/calls.ts';
import { defineTool, type Tool } from '../../calls/tool.ts';
import { boundedOutput } from '../../workspace/command-files.ts';
import { type CommandDeps, OUTPUT_CHARS, startCommand } from '../../workspace/run-command.ts';
import { brief } from './command-notices.ts';
import type { Commands } from './commands.ts';

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 7 * 24 * 3600;

const input = z.object({
  command: z.string().min(1).describe('A bash command line.'),
  timeout: z
    .number()
    .positive()
    .max(MAX_SECONDS)
    .nullish()
    .describe(`In seconds. Default: ${DEFAULT_SECONDS}, or none in the background.`),
  background: z.boolean().nullish().describe('Return at once with an id, and keep the command running.'),
});

const description = `Run a bash command in the working folder, and get its output (stdout and stderr together) and exit code.
Each call is a new shell, so cd and variables do not carry over. There is no input, terminal, pager or editor: pass flags such as --yes and -m.
Long output is cut to its start and end, and the result says where the rest is saved; there is no need to pipe it to head or tail.
Use the file tools to read, search and edit. Plain commands need approval less often than those with $(…), redirects or VAR= prefixes.
For a server, a watcher or a long job, set background rather than adding &. You are told when it ends, so do not poll or sleep.`;

function inBackground(id: string, lead: string, output = ''): CallResult {
  const how = `Its id is ${id}. You will be told when it ends. Use command_output to see its output and stop_command to stop it.`;
  return {
    outcome: 'ok',
    output: `${lead} ${how}${output && `\nOutput so far:\n${output}`}`,
    detail: { kind: 'command', background: true },
  };
}

function finished(outcome: CallResult['outcome'], output: string, note: string, exitCode?: number): CallResult {
  return { outcome, output: `${output.trimEnd() || '(no output)'}\n[${note}]`, detail: { kind: 'command', exitCode } };
}

export function shellTool(deps: CommandDeps, commands: Commands): Tool<z.infer<typeof input>> {
  return defineTool({
    name: 'shell',
    kind: 'command',
    description,
    input,
    label: ({ command }) => `Running ${brief(command)}`,
    access: ({ command }) => [{ kind: 'command', command }],
    async run({ command, timeout, background }, { id, run }) {
      const { session, signal } = run;
      const started = await startCommand(deps, id, { session, command, cwd: session.cwd, signal });
      const output = (): Promise<string> => boundedOutput(deps.secrets, started.process.folder, OUTPUT_CHARS);
      if (background && !signal.aborted) {
        commands.moveToBackground(started, timeout ? Date.now() + timeout * 1000 : undefined);
        return inBackground(id, 'The command is running in the background.');
      }

      const seconds = timeout ?? DEFAULT_SECONDS;
      const how = await commands.waitFor(started, signal, seconds * 1000);
      if (how === 'detach' || (how === 'timed-out' && run.settings.experimental.shell_timeout_background)) {
        commands.moveToBackground(started);
        const why = how === 'detach' ? 'The person moved the command' : `After ${seconds} s, the command was moved`;
        return inBackground(id, `${why} to the background.`, await output());
      }

      if (how !== 'ended') await started.process.stop();
      const exitCode = await started.process.ended;
      commands.retire(started);
      switch (how) {
        case 'aborted':
          return finished('stopped', await output(), 'Stopped before it finished');
        case 'stop':
          return finished('stopped', await output(), 'The person stopped this command');
        case 'timed-out':
          return finished(
            'error',
            await output(),
            `Timed out after ${seconds} s and was stopped. Raise timeout, or set background`,
          );
        case 'ended': {
          const note = exitCode === undefined ? 'Killed, with no exit code' : `Exit code ${exitCode}`;
          return finished(exitCode === 0 ? 'ok' : 'error', await output(), note, exitCode);
        }
      }
    },
  });
}
