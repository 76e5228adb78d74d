import { posix } from 'node:path';
import { bashParser } from '../../calls/permissions/bash-parser.ts';
import { onlyReads, riskyFlags } from '../../calls/permissions/programs.ts';
import { parseShellLine } from '../../calls/permissions/shell-line.ts';
import type { Access } from '../../calls/tool.ts';

async function plainlyReads(command: string): Promise<boolean> {
  const { commands, redirects, doubts } = parseShellLine(await bashParser(), command);
  return (
    doubts.length === 0 &&
    redirects.every(({ use }) => use === 'read') &&
    commands
      .map((words) => words.map(({ text }) => text))
      .every((words) => onlyReads(words) && riskyFlags(words).length === 0)
  );
}

/** Whether a call could change files that it does not name. */
export async function changesUnnamedFiles(access: readonly Access[]): Promise<boolean> {
  for (const one of access) {
    if (one.kind === 'opaque' || (one.kind === 'command' && !(await plainlyReads(one.command)))) return true;
  }
  return false;
}

/** Loose on purpose, so that it finds one inside `sh -c` too. At worst, a false match keeps a change from landing. */
const RESETTING = /\bgit\b[^;&|\n]*\s(reset|restore|checkout|switch|clean|stash(?! list| show))\b/;

/** Whether a call may put files back to a committed version. */
export function resetsFiles(access: readonly Access[]): boolean {
  return access.some((one) => one.kind === 'command' && RESETTING.test(one.command));
}

const REMOVING = /(^|[\s;&|(])(rm|mv|unlink|-delete)(\s|$)/;

/** Whether a call that changed `path` is a command that neither names it nor plainly removes files, such as a script. */
export function isSideEffect(access: readonly Access[], path: string): boolean {
  return access.some(
    (one) => one.kind === 'command' && !REMOVING.test(one.command) && !one.command.includes(posix.basename(path)),
  );
}
