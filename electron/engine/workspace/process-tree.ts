import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { rethrowBug } from '#shared/errors.ts';
import { runToEnd } from '../base/start-program.ts';
import { SYSTEM } from '../base/system.ts';

/** How long a process has between TERM and KILL. */
const GRACE_MS = 2000;
const TICK_MS = 10;

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Known on Linux only. */
  session?: number;
  /** Processor time so far. On Linux, that of its ended children counts too. */
  usedMs: number;
  /** It has a processor or waits for one. */
  running: boolean;
}

function linuxRow(pid: number): ProcessRow[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [parent = 0, group = 0, session] = fields.map(Number);
    const usedMs = fields.slice(10, 14).reduce((sum, ticks) => sum + Number(ticks) * TICK_MS, 0);
    return state === 'Z' ? [] : [{ pid, parent, group, session, usedMs, running: state === 'R' }];
  } catch (error) {
    rethrowBug(error);
    return [];
  }
}

function linuxRows(): ProcessRow[] {
  return readdirSync('/proc').map(Number).filter(Boolean).flatMap(linuxRow);
}

async function listProcesses(): Promise<ProcessRow[]> {
  if (SYSTEM.hasProc) return linuxRows();
  const args = ['-A', '-o', 'pid=,ppid=,pgid=,state=,time='];
  const listed = await runToEnd({ command: '/bin/ps', args, env: {} }).catch(rethrowBug);
  const rows = (listed?.stdout.toString() ?? '').matchAll(/(\d+) +(\d+) +(\d+) +(\S+) +(\S+)/g);
  return [...rows].map(([, pid, parent, group, state = '', time = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    usedMs: 1000 * time.split(':').reduce((seconds, part) => seconds * 60 + Number.parseFloat(part), 0),
    running: state.startsWith('R'),
  }));
}

/** Descendants count even when they have left the group, as those of `timeout` and `setsid` do. */
function familyIn(rows: ProcessRow[], root: number, known: number[] = []): ProcessRow[] {
  const own = rows.filter(({ pid, group, session }) => [pid, group, session].includes(root) || known.includes(pid));
  const members = new Set(own);
  for (const member of members) for (const row of rows) if (row.parent === member.pid) members.add(row);
  return [...members];
}

async function membersOf(root: number, known?: number[]): Promise<number[]> {
  return familyIn(await listProcesses(), root, known).map(({ pid }) => pid);
}

/** What each process has used so far, with its descendants. Windows tells nothing, so there all seem to rest. */
export async function processorUse(): Promise<(root: number) => { ms: number; running: boolean }> {
  const rows = SYSTEM.posix ? await listProcesses() : [];
  return (root) => {
    const family = familyIn(rows, root);
    return { ms: family.reduce((sum, { usedMs }) => sum + usedMs, 0), running: family.some(({ running }) => running) };
  };
}

/** A negative id names a group. False if nothing was there to receive the signal. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    rethrowBug(error);
    return false;
  }
}

/** Unlike a signal, it does not count processes that have ended and that nobody collects. */
export function groupRuns(id: number): boolean {
  if (!sendSignal(-id, 0)) return false;
  return !SYSTEM.hasProc || linuxRows().some(({ group }) => group === id);
}

/** Those still running when all have gone or the grace period is over. */
async function survivorsOf(pids: number[]): Promise<number[]> {
  const runs = (pid: number): boolean => (SYSTEM.hasProc ? linuxRow(pid).length > 0 : sendSignal(pid, 0));
  const deadline = Date.now() + GRACE_MS;
  let left = pids.filter(runs);
  while (left.length > 0 && Date.now() < deadline) {
    await delay(20);
    left = left.filter(runs);
  }
  return left;
}

/** Ends a process, its group and its descendants: TERM, then KILL. Never rejects. */
export async function endProcessTree(pid: number): Promise<void> {
  // To `kill`, 0 means our own group and -1 every process.
  if (!(pid > 1)) return;
  if (SYSTEM.endTree) return void (await runToEnd(SYSTEM.endTree(pid)).catch(rethrowBug));
  const members = await membersOf(pid);
  for (const member of members) sendSignal(member, 'SIGTERM');
  const stubborn = await membersOf(pid, await survivorsOf(members));
  for (const target of [-pid, ...stubborn]) sendSignal(target, 'SIGKILL');
  await survivorsOf(stubborn);
}
