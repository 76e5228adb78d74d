import { existsSync } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { rethrowBug } from '#shared/errors.ts';
import { runToEnd } from '../../base/start-program.ts';

export function personalShell(env: NodeJS.ProcessEnv): { command: string; args: string[] } {
  if (process.platform === 'win32') return { command: 'powershell.exe', args: ['-NoLogo'] };
  const command = [env.SHELL, '/bin/zsh', '/bin/bash'].find((path) => path && existsSync(path)) ?? '/bin/sh';
  // Terminals on macOS open login shells, and people's setup there relies on it.
  return { command, args: process.platform === 'darwin' ? ['-l'] : [] };
}

/** The folder that a shell is in now. Windows has no way to ask. */
export async function folderOf(pid: number): Promise<string | undefined> {
  try {
    if (process.platform === 'linux') return await readlink(`/proc/${pid}/cwd`);
    if (process.platform !== 'darwin') return undefined;
    const args = ['-a', '-p', String(pid), '-d', 'cwd', '-Fn'];
    const { stdout } = await runToEnd({ command: '/usr/sbin/lsof', args, env: { LANG: 'en_US.UTF-8' } });
    return /^n(.+)$/m.exec(stdout.toString())?.[1];
  } catch (error) {
    return rethrowBug(error);
  }
}
