import { constants } from 'node:fs';
import { cp, mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Fault } from '#shared/errors.ts';
import { runOften } from '../base/launchers.ts';
import { runToEnd } from '../base/start-program.ts';
import { SYSTEM } from '../base/system.ts';

const TIMEOUT_MS = 30 * 60_000;
/** The system's own tools, since a confined command may write to a folder of the person's `PATH`. */
const TOOL_ENV = { PATH: '/usr/bin:/bin:/run/current-system/sw/bin', LC_ALL: 'C' };

/** On a tree of many small files, the system's tools take a fraction of the time of `node:fs`. */
async function runTool(command: string, args: string[], signal?: AbortSignal): Promise<void> {
  const [program, timeout] = [{ command, args, env: TOOL_ENV }, TIMEOUT_MS];
  const { code, stderr } = await (signal ? runToEnd(program, { timeout, signal }) : runOften(program, { timeout }));
  if (code !== 0) throw new Fault(stderr.split('\n')[0] || `${command} ended with exit code ${code}.`);
}

/** Shares blocks where the disk can, but never a file: a write to the copy cannot reach the original. Links stay as written. */
export async function copyFolder(from: string, to: string, signal?: AbortSignal): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  if (!SYSTEM.cloneFlag) return cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  await runTool('cp', ['-RPp', SYSTEM.cloneFlag, `${from}/.`, to], signal);
}

export function copyFile(from: string, to: string): Promise<void> {
  return cp(from, to, { verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
}

export function removeFolder(path: string): Promise<void> {
  return SYSTEM.posix ? runTool('rm', ['-rf', path]) : rm(path, { recursive: true, force: true, maxRetries: 5 });
}
