import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { promisify } from 'node:util';

export function personalShell(env: NodeJS.ProcessEnv): { program: string; args: string[] } {
  if (process.platform === 'win32') return { program: 'powershell.exe', args: ['-NoLogo'] };
  const program = [env.SHELL, '/bin/zsh', '/bin/bash'].find((path) => path && existsSync(path)) ?? '/bin/sh';
  // Terminals on macOS open login shells, and people's setup there relies on it.
  return { program, args: process.platform === 'darwin' ? ['-l'] : [] };
}

/** The folder that a shell is in now. Windows has no way to ask. */
export async function folderOf(pid: number): Promise<string | undefined> {
  try {
    if (process.platform === 'linux') return await readlink(`/proc/${pid}/cwd`);
    if (process.platform !== 'darwin') return undefined;
    const args = ['-a', '-p', String(pid), '-d', 'cwd', '-Fn'];
    const { stdout } = await promisify(execFile)('/usr/sbin/lsof', args, { env: { LANG: 'en_US.UTF-8' } });
    return /^n(.+)$/m.exec(stdout)?.[1];
  } catch {
    return undefined;
  }
}
