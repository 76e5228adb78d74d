import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { rethrowBug, systemCode } from '#shared/errors.ts';
import { query } from './start-program.ts';
import { SYSTEM, type System } from './system.ts';

/** Process ids are reused, so a process is known by its id and the moment it started. That is empty if unknown. */
export const processIdentitySchema = z.object({ pid: z.int(), started: z.string() });
export type ProcessIdentity = z.infer<typeof processIdentitySchema>;

/** Marks a start that was read from our own clock, where asking the system would take a process. */
const BY_CLOCK = 'at ';
/** The system's own time for a start can be that far from ours. */
const SAME_START_MS = 10_000;
const FILE_TIME_AT_1970_MS = 11_644_473_600_000;

/** Only the system's word that there is no such process counts as no. */
function exists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    rethrowBug(error);
    return systemCode(error) !== 'ESRCH';
  }
}

/** Undefined for a process that has ended and only waits to be collected. */
function startOnLinux(pid: number): string | undefined {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  // The name in brackets can hold spaces; the state and the start time are fields 3 and 22.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (fields[0] === 'Z' || fields[0] === 'X') return undefined;
  return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()}/${fields[19]}`;
}

/** Undefined only when it is certain that no such process runs. It starts no process, so beyond Linux it tells no start. */
export function identify(pid: number, system = SYSTEM): ProcessIdentity | undefined {
  if (!exists(pid)) return undefined;
  let started: string | undefined = '';
  try {
    if (!system.startLookup) started = startOnLinux(pid);
  } catch (error) {
    rethrowBug(error);
  }
  // A lookup also fails when the process ends in the middle of it.
  return started || (started === '' && exists(pid)) ? { pid, started } : undefined;
}

/** For a process that is known to have started `at` about that time. */
export function identifyNew(pid: number, at = Date.now(), system = SYSTEM): ProcessIdentity | undefined {
  const identity = identify(pid, system);
  return identity && system.startLookup ? { pid, started: `${BY_CLOCK}${Math.round(at)}` } : identity;
}

export function isByClock({ started }: ProcessIdentity): boolean {
  return started.startsWith(BY_CLOCK);
}

let own: ProcessIdentity | undefined;

export function ownIdentity(): ProcessIdentity {
  own ??= identifyNew(process.pid, performance.timeOrigin) ?? { pid: process.pid, started: '' };
  return own;
}

/** `unknown`: some process has the id, and there is no telling whether it is this one. */
type Liveness = 'alive' | 'dead' | 'unknown';

function quickLiveness({ pid, started }: ProcessIdentity, system: System): Liveness {
  const holder = identify(pid, system);
  if (holder && !(holder.started && started)) return 'unknown';
  return holder?.started === started ? 'alive' : 'dead';
}

/** Reads our own clock, a Windows file time, or what `ps` prints. */
export function startTimeOf(started: string): number {
  if (started.startsWith(BY_CLOCK)) return Number(started.slice(BY_CLOCK.length));
  return /^\d+$/.test(started) ? Number(started) / 10_000 - FILE_TIME_AT_1970_MS : Date.parse(`${started} UTC`);
}

/** Asks the system where it must. That is needed only for a process which an earlier engine started. */
export async function livenessOf(identity: ProcessIdentity, system = SYSTEM): Promise<Liveness> {
  const quick = quickLiveness(identity, system);
  if (quick !== 'unknown' || !system.startLookup || !identity.started) return quick;
  const printed = await query(system.startLookup(identity.pid));
  if (!exists(identity.pid)) return 'dead';
  const gap = printed ? Math.abs(startTimeOf(printed) - startTimeOf(identity.started)) : Number.NaN;
  if (Number.isNaN(gap)) return 'unknown';
  return gap < SAME_START_MS ? 'alive' : 'dead';
}

/** In doubt it is, since taking over the work of a live process does more harm than waiting for a dead one. */
export function isAlive(identity: ProcessIdentity): boolean {
  return quickLiveness(identity, SYSTEM) !== 'dead';
}
