import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Fault } from '#shared/errors.ts';
import { SYSTEM } from '../base/system.ts';

export interface ShellPrograms {
  /** Runs the script that keeps a command's output and exit status. */
  keeper: string;
  /** Runs the command. */
  shell: string;
}

/** Models write bash and permissions parse bash, so that is the shell everywhere, whatever the person's own is. */
export function findShell(env: NodeJS.ProcessEnv, system = SYSTEM): ShellPrograms {
  const variable = (name: string): string | undefined =>
    Object.entries(env).find(([key]) => key.toUpperCase() === name)?.[1];
  const folders = (variable('PATH') ?? '').split(delimiter).filter(Boolean);
  if (system.posix) {
    const bash = ['/bin', ...folders].map((folder) => join(folder, 'bash')).find(existsSync);
    return { keeper: '/bin/sh', shell: bash ?? '/bin/sh' };
  }
  // The bash.exe on PATH is usually WSL's, which runs in another system.
  const installs = [
    ...folders.filter((folder) => existsSync(join(folder, 'git.exe'))).flatMap((at) => [`${at}/..`, `${at}/../..`]),
    `${variable('PROGRAMFILES')}/Git`,
    `${variable('LOCALAPPDATA')}/Programs/Git`,
  ];
  const bash = installs.map((install) => join(install, 'bin', 'bash.exe')).find(existsSync);
  if (!bash)
    throw new Fault('Commands need the bash that comes with Git for Windows. Install Git, then restart Coppice.');
  return { keeper: bash, shell: 'bash' };
}
