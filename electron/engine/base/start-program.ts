// The only file of the engine that may import a way to start a process. Every start passes through `launch`.
import type { ChildProcess, StdioOptions } from 'node:child_process';
import type { IPty } from '@lydell/node-pty';
import spawn from 'cross-spawn';
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';

/** A program and its arguments, which no shell reads. It inherits no variable: `env` is all that it gets. */
export interface Program {
  command: string;
  args: string[];
  cwd?: string;
  env: NodeJS.ProcessEnv;
}

export type { ChildProcess, IPty as Pty };

export interface Exit {
  /** -1 if a signal ended it. */
  code: number;
  stdout: Buffer;
  stderr: string;
}

interface StartOptions {
  /** Default: three pipes. */
  stdio?: StdioOptions;
  /** In a process group of its own, away from the terminal that Coppice is in. */
  detached?: boolean;
  /** Sends TERM after this many milliseconds. */
  timeout?: number;
  signal?: AbortSignal;
}

type Spawn<Started> = (command: string, args: string[], options: Pick<Program, 'cwd' | 'env'>) => Started;

/** What a program leaves running keeps its pipes open after it has ended. */
const PIPE_GRACE_MS = 2000;
const QUERY_TIMEOUT_MS = 10_000;

function couldNotStart({ command, cwd }: Program, cause: unknown): Fault {
  return new Fault(`Could not start ${command}${cwd ? ` in ${cwd}` : ''}: ${messageOf(cause)}`, 'failed', { cause });
}

function launch<Started>(program: Program, start: Spawn<Started>): Started {
  const { command, args, cwd, env } = program;
  try {
    return start(command, args, { cwd, env });
  } catch (error) {
    throw couldNotStart(program, error);
  }
}

/** A program that is missing shows as the process's `error` event. */
export function startProgram(program: Program, options: StartOptions = {}): ChildProcess {
  return launch(program, (command, args, where) => spawn(command, args, { ...where, ...options, windowsHide: true }));
}

export async function startInTerminal(program: Program, size: { cols: number; rows: number }): Promise<IPty> {
  const pty = await import('@lydell/node-pty');
  return launch(program, (command, args, where) =>
    pty.spawn(command, args, { ...where, ...size, name: 'xterm-256color' }),
  );
}

/** Runs a program to its end. Rejects only if it cannot be started, or `signal` ends it. */
export function runToEnd(
  program: Program,
  {
    input,
    signal,
    timeout = QUERY_TIMEOUT_MS,
  }: Pick<StartOptions, 'timeout' | 'signal'> & { input?: string | Buffer } = {},
): Promise<Exit> {
  return new Promise((resolve, reject) => {
    const child = startProgram(program, { timeout, signal });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
    child.on('error', (cause) => reject(couldNotStart(program, cause)));
    child.on('exit', () => {
      const hangUp = (): void => {
        for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
      };
      // On a busy event loop the timer comes first, and the immediate lets what is waiting be read.
      const grace = setTimeout(() => setImmediate(hangUp), PIPE_GRACE_MS).unref();
      child.on('close', () => clearTimeout(grace));
    });
    child.on('close', (code) => {
      resolve({ code: code ?? -1, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString().trim() });
    });
    // A program that fails early stops reading, and its exit code tells the story.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** What a system tool prints. Undefined if the tool fails. */
export async function query(program: Program): Promise<string | undefined> {
  const exit = await runToEnd(program).catch(rethrowBug);
  return exit?.code === 0 ? exit.stdout.toString().trim() : undefined;
}
