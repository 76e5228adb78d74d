// Fills in the text of a command or skill: its arguments, its folders, and the output of its commands.
import type { Session } from '#shared/session.ts';
import type { Host } from '../../base/host.ts';
import type { Permissions } from '../../calls/permissions/permissions.ts';
import type { Config } from '../../config/config.ts';
import { type Agents, mayUse } from '../../sessions/agents.ts';
import { modeOf } from '../../sessions/mode.ts';
import { type CommandDeps, runCommand } from '../../workspace/run-command.ts';
import type { Command } from './definitions.ts';
import { commandLeftText } from './prompts.ts';

const COMMAND_SECONDS = 30;
const MAX_COMMANDS = 30;

/** Splitting by this leaves the commands at the odd places. */
const INLINE_COMMAND = /((?<!\S)!`[^`\n]+`|^```!\n[^`]+^```)/m;
/** Not a price such as $0.50. A backslash keeps a placeholder as it is. */
const PLACEHOLDER = /(\\?)\$(?:ARGUMENTS\[(\d+)\]|(\d)(?![.,]?\d)|\{(CLAUDE_\w+)\}|([A-Za-z_]\w*))/g;
/** In a script, `$0` is the script's own name or awk's line, and says nothing of how the file counts. */
const FROM_ZERO = /\$ARGUMENTS\[\d+\]|(?<!\\|(?:print|dirname|basename|Usage:) "?|\()\$0(?![.,]?\d)/;

export interface TemplateDeps extends CommandDeps {
  host: Pick<Host, 'folders' | 'env' | 'mode'>;
  config: Config;
  permissions: Permissions;
  agents: Agents;
}

/** Words that no placeholder takes are added at the end, so that nothing the person typed is lost. */
export async function fillTemplate(
  deps: TemplateDeps,
  session: Session,
  { template, argumentNames, folder }: Command,
  args: string,
  signal: AbortSignal,
): Promise<string> {
  const words = [...args.matchAll(/"([^"]*)"|'([^']*)'(?!\S)|\S+/g)].map((word) => word[1] ?? word[2] ?? word[0]);
  const unused = new Set(words.keys());
  const first = FROM_ZERO.test(template) ? 0 : 1;
  const variables: Record<string, string> = {
    CLAUDE_SKILL_DIR: folder,
    CLAUDE_PROJECT_DIR: session.cwd,
    CLAUDE_SESSION_ID: session.treeId,
  };
  const word = (index: number): string | undefined => {
    unused.delete(index);
    return words[index];
  };
  function fillIn(
    whole: string,
    escaped: string,
    index?: string,
    position?: string,
    variable?: string,
    name = '',
  ): string {
    const known = index ?? position ?? (name === 'ARGUMENTS' || argumentNames.includes(name) ? name : undefined);
    if (variable) return escaped ? whole : (variables[variable] ?? whole);
    if (known === undefined) return whole;
    if (escaped) return whole.slice(1);
    if (index) return word(Number(index)) ?? whole;
    if (position) return word(Number(position) - first) ?? whole;
    if (name !== 'ARGUMENTS') return word(argumentNames.indexOf(name)) ?? '';
    unused.clear();
    return args;
  }

  // Split first, so that neither an argument nor a command's output can become a command.
  let filled = '';
  for (const [at, piece] of template.split(INLINE_COMMAND).entries()) {
    const source = at % 2 === 0 ? piece : piece.replace(/^(!`|```!)|`+$/g, '').trim();
    const text = source.replace(PLACEHOLDER, fillIn);
    if (at % 2 === 0) filled += text;
    else filled += at < 2 * MAX_COMMANDS ? await outputOf(deps, session, text, signal) : commandLeftText(text, 'ask');
  }
  if (unused.size === 0) return filled;
  return `${filled}\n\n${unused.size === words.length ? args : [...unused].map((index) => words[index]).join(' ')}`;
}

/** Only what needs no approval runs here. The rest is left to the agent, whose call asks as any other. */
async function outputOf(deps: TemplateDeps, session: Session, command: string, signal: AbortSignal): Promise<string> {
  const agent = await deps.agents.of(session);
  const run = { session, settings: deps.config.settings(session.project), mode: modeOf(deps, session) };
  const confined = deps.sandbox.confines(session);
  const { action } = await deps.permissions.rule({ tool: 'shell', run }, [{ kind: 'command', command, confined }]);
  // An agent's own limits are held against its calls, and a worktree is made only when its first run starts.
  const limited = !mayUse(agent, 'shell') || agent.parts?.only.length || agent.parts?.denied.length;
  const unplaced = session.isolation && session.cwd === session.project;
  if (action !== 'allow' || limited || unplaced) return commandLeftText(command, action);

  const request = { session, command, cwd: session.cwd, confined, signal, timeoutMs: COMMAND_SECONDS * 1000 };
  const { exitCode, output, timedOut } = await runCommand(deps, request);
  deps.store.append(session.id, {
    type: 'notice',
    level: exitCode === 0 ? 'info' : 'warning',
    text: deps.secrets.redact(`Ran \`${command}\` for the prompt${exitCode === 0 ? '' : ', and it failed'}.`),
  });
  const failure = timedOut ? `timed out after ${COMMAND_SECONDS} s` : `failed with exit code ${exitCode ?? 'unknown'}`;
  return exitCode === 0 ? output.trimEnd() : `${output.trimEnd()}\n[\`${command}\` ${failure}]`;
}
