import { bashParser } from '../../calls/permissions/bash-parser.ts';
import { withoutGitOptions } from '../../calls/permissions/programs.ts';
import { parseShellLine } from '../../calls/permissions/shell-line.ts';
import type { Access } from '../../calls/tool.ts';

const STASH_READERS = ['list', 'show'];

function commandsOf(access: readonly Access[]): string[] {
  return access.flatMap((one) => (one.kind === 'command' ? [one.command] : []));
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
