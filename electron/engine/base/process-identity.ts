import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { rethrowBug, systemCode } from '#shared/errors.ts';
import { querySync, windowsEnv } from './start-program.ts';

/** Process ids are reused, so a process is known by its id and the moment it started. That is empty if unknown. */
export const processIdentitySchema = z.object({ pid: z.int(), started: z.string() });
export type ProcessIdentity = z.infer<typeof processIdentitySchema>;

/** Only the system's word that there is no such process counts as no. */
function exists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    rethrowBug(error);
    return systemCode(error) !== 'ESRCH';
  }
}

/** Empty if the lookup gives no answer, and undefined for a process that has ended and only waits to be collected. */
function startOf(pid: number): string | undefined {
  if (process.platform === 'linux') {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The name in brackets can hold spaces; the state and the start time are fields 3 and 22.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (fields[0] === 'Z' || fields[0] === 'X') return undefined;
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()}/${fields[19]}`;
  }
  const script = `(Get-Process -Id ${pid}).StartTime.ToFileTimeUtc()`;
  const lookup =
    process.platform === 'win32'
      ? { command: 'powershell.exe', args: ['-NoProfile', '-Command', script], env: windowsEnv() }
      : { command: '/bin/ps', args: ['-o', 'lstart=', '-p', String(pid)], env: { LC_ALL: 'C', TZ: 'UTC' } };
  return querySync(lookup) ?? '';
}

/** Undefined only when it is certain that no such process runs. */
export function identify(pid: number): ProcessIdentity | undefined {
  if (!exists(pid)) return undefined;
  let started: string | undefined = '';
  try {
    started = startOf(pid);
  } catch (error) {
    rethrowBug(error);
  }
  // A lookup also fails when the process ends in the middle of it.
  return started || (started === '' && exists(pid)) ? { pid, started } : undefined;
}

let own: ProcessIdentity | undefined;

export function ownIdentity(): ProcessIdentity {
  own ??= identify(process.pid) ?? { pid: process.pid, started: '' };
  return own;
}

/** `unknown`: some process has the id, and there is no telling whether it is this one. */
export function livenessOf({ pid, started }: ProcessIdentity): 'alive' | 'dead' | 'unknown' {
  const holder = identify(pid);
  if (holder && !(holder.started && started)) return 'unknown';
  return holder?.started === started ? 'alive' : 'dead';
}

/** In doubt it is, since taking over the work of a live process does more harm than waiting for a dead one. */
export function isAlive(identity: ProcessIdentity): boolean {
  return livenessOf(identity) !== 'dead';
}
