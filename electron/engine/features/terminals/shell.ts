import { existsSync } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { rethrowBug } from '#shared/errors.ts';
import { runToEnd } from '../../base/start-program.ts';
import { SYSTEM } from '../../base/system.ts';

export function personalShell(env: NodeJS.ProcessEnv): { command: string; args: string[] } {
  const command = [env.SHELL, '/bin/zsh', '/bin/bash'].find((path) => path && existsSync(path)) ?? '/bin/sh';
  return { command, ...SYSTEM.terminal };
}

/** The folder that a shell is in now. Windows has no way to ask. */
export async function folderOf(pid: number): Promise<string | undefined> {
  try {
    if (SYSTEM.hasProc) return await readlink(`/proc/${pid}/cwd`);
    if (!SYSTEM.folderLookup) return undefined;
    const { stdout } = await runToEnd(SYSTEM.folderLookup(pid));
    return /^n(.+)$/m.exec(stdout.toString())?.[1];
  } catch (error) {
    return rethrowBug(error);
  }
}
