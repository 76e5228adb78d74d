import { bashParser } from '../../calls/permissions/bash-parser.ts';
import { withoutGitOptions } from '../../calls/permissions/programs.ts';
import { parseShellLine } from '../../calls/permissions/shell-line.ts';
import type { Access } from '../../calls/tool.ts';

/** Loose on purpose, so that it finds one inside `sh -c` too. At worst, a false match keeps a change from landing. */
const RESETTING = /\bgit\b[^;&|\n]*\s(reset|restore|checkout|switch|clean|stash(?! list| show))\b/;
const STASH_READERS = ['list', 'show'];

function commandsOf(access: readonly Access[]): string[] {
  return access.flatMap((one) => (one.kind === 'command' ? [one.command] : []));
}

/** Whether a call may put files back to a committed version. */
export function resetsFiles(access: readonly Access[]): boolean {
  return commandsOf(access).some((command) => RESETTING.test(command));
}

export async function changesStash(access: readonly Access[]): Promise<boolean> {
  for (const line of commandsOf(access).filter((command) => command.includes('stash'))) {
    for (const words of parseShellLine(await bashParser(), line).commands) {
      const [program, verb, action = ''] = withoutGitOptions(words.map(({ text }) => text));
      if (program === 'git' && verb === 'stash' && !STASH_READERS.includes(action)) return true;
    }
  }
  return false;
}
