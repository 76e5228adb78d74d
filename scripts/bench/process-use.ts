// Reads /proc, so the benchmarks need Linux.
import { readdirSync, readFileSync } from 'node:fs';
import { rethrowBug } from '#shared/errors.ts';

function read(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch (error) {
    rethrowBug(error);
    return '';
  }
}

/** The process and all its descendants. */
export function familyOf(pid: number): number[] {
  try {
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => read(`${pid}/task/${task}/children`).match(/\d+/g) ?? [],
    );
    return [pid, ...children.map(Number).flatMap(familyOf)];
  } catch (error) {
    rethrowBug(error);
    return [];
  }
}

export function residentMb(pids: number[]): number {
  return pids.reduce((sum, pid) => sum + Number(/VmRSS:\s+(\d+)/.exec(read(`${pid}/status`))?.[1] ?? 0) / 1024, 0);
}

/** User and system time so far. The kernel counts it in hundredths of a second. */
export function cpuMs(pids: number[]): number {
  return pids.reduce((sum, pid) => {
    const [user = 0, system = 0] = (read(`${pid}/stat`).split(') ').at(-1) ?? '').split(' ').slice(11, 13).map(Number);
    return sum + (user + system) * 10;
  }, 0);
}
