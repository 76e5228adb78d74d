import { z } from 'zod';
import type { CallResult } from '#shared/calls.ts';
import { Fault } from '#shared/errors.ts';
import { isDirectory, locate, type ResolvedPath } from '../../base/paths.ts';
import { quoteWord } from '../../base/shell-words.ts';
import { jsonSchemaOf } from '../../calls/arguments.ts';
import { type Access, type Call, defineTool, type Tool } from '../../calls/tool.ts';
import { boundedOutput, exitCodeIn } from '../../workspace/command-files.ts';
import { OUTPUT_CHARS, startCommand } from '../../workspace/run-command.ts';
import { brief } from './command-notices.ts';
import { weightOf } from './command-weight.ts';
import type { Commands, ShellDeps } from './commands.ts';
import { patchIn } from './patch-command.ts';

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 7 * 24 * 3600;

const listed = z.object({
  command: z.string().min(1).describe('A bash command line.'),
  cwd: z.string().nullish().describe('Default: the working folder.'),
  timeout: z
    .number()
    .positive()
    .max(MAX_SECONDS, `is in seconds, not milliseconds, and can be at most ${MAX_SECONDS}`)
    .nullish()
    .describe(`In seconds. Default: ${DEFAULT_SECONDS}, or none in the background.`),
  background: z.boolean().nullish().describe('Return at once with an id, and keep the command running.'),
});

const inSandbox = listed.extend({
  outside_sandbox: z
    .string()
    .trim()
    .nullish()
    .describe('Only after the sandbox made it fail: why it must run outside. The user is asked.'),
});

/** Also takes what models have learned from other agents' shell tools. */
const input = inSandbox
  .extend({
    command: z.union([listed.shape.command, z.array(z.string()).min(1).transform(lineOf)]),
    timeout_ms: z
      .number()
      .positive()
      .max(MAX_SECONDS * 1000)
      .nullish(),
  })
  .refine(({ timeout, timeout_ms }) => !timeout || !timeout_ms, 'give timeout or timeout_ms, not both');

type Input = z.infer<typeof input>;

function lineOf(words: string[]): string {
  const [program = '', flag = '', script = ''] = words;
  if (words.length === 1) return program;
  const wrapped = words.length === 3 && /(^|\/)(ba)?sh$/.test(program) && /^-l?c$/.test(flag);
  return wrapped ? script : words.map(quoteWord).join(' ');
}

/** Whole thousands, but for the round hours that a long job is given. */
function looksLikeMilliseconds(timeout: number): boolean {
  return timeout % 1000 === 0 && (timeout % 3600 !== 0 || timeout > 24 * 3600);
}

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

export function shellTool(deps: ShellDeps, commands: Commands, sessionId: string): Tool<Input> {
  /** Undefined for the session's own folder. */
  function otherFolder(cwd: Input['cwd']): ResolvedPath | undefined {
    const folder = cwd ? locate(cwd, deps.store.get(sessionId).cwd, deps.host.folders.user) : undefined;
    return folder?.shown === '.' ? undefined : folder;
  }

  async function execute(
    { command, cwd, background, ...given }: Input,
    { id, run }: Call,
    [allowed]: Access[],
  ): Promise<CallResult> {
    const { session, signal } = run;
    const timeout = given.timeout_ms ? given.timeout_ms / 1000 : given.timeout;
    const started = await startCommand(deps, id, {
      session,
      command,
      cwd: otherFolder(cwd)?.real ?? session.cwd,
      signal,
      confined: allowed?.kind === 'command' && allowed.confined,
      weight: await weightOf(command, Boolean(background)),
      background: Boolean(background),
    });
    const deadline = timeout ? started.record.startedAt + timeout * 1000 : undefined;
    const output = (): Promise<string> => boundedOutput(deps.secrets, started.process.folder, OUTPUT_CHARS);
    if (background && !signal.aborted) {
      commands.moveToBackground(started, deadline);
      return inBackground(id, 'The command is running in the background.');
    }

    // Either reading may be the right one, so the wait ends at the shorter and the command only at the longer.
    const shorter = given.timeout && looksLikeMilliseconds(given.timeout) ? given.timeout / 1000 : undefined;
    const seconds = shorter ?? timeout ?? DEFAULT_SECONDS;
    const how = await deps.sandbox.attend(
      run,
      () => commands.waitFor(started, signal, seconds * 1000),
      (end) =>
        end === 'timed-out' ? end : end === 'ended' && exitCodeIn(started.process.folder) !== 0 ? 'failed' : 'over',
    );
    if (how === 'detach' || (how === 'timed-out' && (shorter || run.settings.experimental.shell_timeout_background))) {
      commands.moveToBackground(started, how === 'timed-out' && shorter ? deadline : undefined);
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
        const result = finished(exitCode === 0 ? 'ok' : 'error', await output(), note, exitCode);
        const why = deps.sandbox.explain(started.record, result.output, exitCode !== 0);
        return why ? { ...result, output: `${result.output}\n${why}` } : result;
      }
    }
  }

  return defineTool({
    name: 'shell',
    kind: 'command',
    description,
    input,
    parameters: jsonSchemaOf(deps.sandbox.confines(deps.store.get(sessionId)) ? inSandbox : listed),
    aliases: {
      command: ['cmd'],
      cwd: ['workdir', 'directory', 'dir', 'dir_path', 'working_directory', 'working_dir'],
      timeout: ['timeout_seconds', 'timeout_secs', 'timeout_sec'],
      background: ['run_in_background', 'is_background'],
      ignored: ['requires_approval'],
    },
    redirect({ command, cwd }) {
      const found = patchIn(command, cwd || '.');
      return found && { tool: 'apply_patch', args: { patch: found.patch, cwd: otherFolder(found.cwd)?.shown ?? null } };
    },
    label({ command, cwd }) {
      const folder = otherFolder(cwd);
      return `Running ${folder ? `in ${folder.shown}: ` : ''}${brief(command)}`;
    },
    access({ command, cwd, outside_sandbox }, { run }) {
      const folder = otherFolder(cwd);
      if (folder && !isDirectory(folder.real))
        throw new Fault(`There is no folder ${folder.shown}, so the command was not run.`);
      const access = { kind: 'command', command, cwd: folder?.shown } as const;
      let confined = deps.sandbox.confines(run.session);
      if (confined && outside_sandbox) return [{ ...access, outside: outside_sandbox, confined: false }];
      return [
        {
          ...access,
          // The mode can change while the call waits. Once it has been judged as confined, it stays so.
          get confined(): boolean {
            confined ||= deps.sandbox.confines(run.session);
            return confined;
          },
        },
      ];
    },
    async run(given, call, allowed) {
      const result = await execute(given, call, allowed);
      const { timeout } = given;
      if (!timeout || !looksLikeMilliseconds(timeout)) return result;
      const note = `timeout is in seconds, and ${timeout} looks like milliseconds. For ${timeout / 1000} s, pass ${timeout / 1000}`;
      return { ...result, output: `${result.output}\n[${note}]` };
    },
  });
}
