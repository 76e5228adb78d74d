import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { querySync, windowsEnv } from './start-program.ts';

/** Process ids are reused, so a process is known by its id and the moment it started. */
export const processIdentitySchema = z.object({ pid: z.int(), started: z.string() });
export type ProcessIdentity = z.infer<typeof processIdentitySchema>;

function startOf(pid: number): string {
  if (process.platform === 'linux') {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The name in brackets can hold spaces; the state and the start time are fields 3 and 22.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (fields[0] === 'Z' || fields[0] === 'X') return '';
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()}/${fields[19]}`;
  }
  process.kill(pid, 0);
  const [command, ...args] =
    process.platform === 'win32'
      ? (['powershell.exe', '-NoProfile', '-Command', `(Get-Process -Id ${pid}).StartTime.ToFileTimeUtc()`] as const)
      : (['/bin/ps', '-o', 'lstart=', '-p', String(pid)] as const);
  const env = process.platform === 'win32' ? windowsEnv() : { LC_ALL: 'C', TZ: 'UTC' };
  return querySync({ command, args, env }) ?? '';
}

/** Undefined when no such process runs. */
export function identify(pid: number): ProcessIdentity | undefined {
  try {
    const started = startOf(pid);
    return started ? { pid, started } : undefined;
  } catch {
    return undefined;
  }
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  return identify(pid)?.started === started;
}
