import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import spawn from 'cross-spawn';
import { Fault, messageOf } from '#shared/errors.ts';
import { endProcessTree } from '../../workspace/process-tree.ts';

export interface Program {
  command: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const POSIX = process.platform !== 'win32';
/** How long a server gets to leave by itself once its input is closed, and to finish writing once it has exited. */
const GRACE_MS = 300;

/** The pipe to this shell closes however the app ends. On Windows, the app's job object takes its children along. */
function startWatchdog(group: number): ChildProcess {
  const script = 'read _; kill -s TERM -- "-$0" && sleep 2 && kill -s KILL -- "-$0"';
  return spawn('/bin/sh', ['-c', script, String(group)], {
    detached: true,
    env: { PATH: '/usr/bin:/bin' },
    stdio: ['pipe', 'ignore', 'ignore'],
  }).on('error', () => {});
}

/** The SDK's own transport ends only its direct child, which leaves the real server behind `npx` or `uvx` running. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the connection closed. */
  ending = 'It was stopped.';

  readonly #program: Program;
  readonly #log: (text: string) => void;
  readonly #buffer = new ReadBuffer();
  #child?: ChildProcess;
  #watchdog?: ChildProcess;
  #drained: Promise<unknown> = Promise.resolve();
  #closing?: Promise<void>;

  constructor(program: Program, log: (text: string) => void) {
    this.#program = program;
    this.#log = log;
  }

  async start(): Promise<void> {
    const { command, args, cwd, env } = this.#program;
    const child = spawn(command, args, { cwd, env, detached: POSIX, windowsHide: true });
    this.#child = child;
    if (POSIX && child.pid) this.#watchdog = startWatchdog(child.pid);
    this.#drained = new Promise((resolve) => child.on('close', resolve).on('error', resolve));
    // A write to a dead server fails here, and its exit tells the story.
    child.stdin?.on('error', () => {});
    child.stdout?.on('data', (chunk: Buffer) => this.#read(chunk));
    child.stderr?.setEncoding('utf8').on('data', this.#log);
    child.on('exit', (code, signal) =>
      this.#end(signal ? `Its process was ended by ${signal}.` : `Its process exited with code ${code}.`),
    );
    await once(child, 'spawn').catch((error: NodeJS.ErrnoException) => {
      this.ending = `"${command}" ${error.code === 'ENOENT' ? 'was not found.' : `could not start: ${error.message}`}`;
      throw new Fault(this.ending);
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin?.write(serializeMessage(message));
  }

  close(): Promise<void> {
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  #end(cause: string): void {
    if (!this.#closing) this.ending = cause;
    void this.close();
  }

  async #shutDown(): Promise<void> {
    const child = this.#child;
    child?.stdin?.end();
    await Promise.race([this.#drained, delay(GRACE_MS)]);
    this.onclose?.();
    if (child?.pid) await endProcessTree(child.pid);
    this.#watchdog?.kill('SIGKILL');
    child?.stdout?.destroy();
    child?.stderr?.destroy();
  }

  #read(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch {
      this.#end('It sent a message of more than 10 MB.');
    }
    for (;;) {
      try {
        const message = this.#buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (error) {
        this.#log(`[Skipped a line on stdout that is not JSON-RPC: ${messageOf(error).slice(0, 120)}]\n`);
      }
    }
  }
}
