import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import spawn from 'cross-spawn';
import { Fault } from '#shared/errors.ts';
import type { Program } from '../workbench/mcp/stdio-transport.ts';
import { endProcessTree } from '../workspace/process-tree.ts';

const MAX_LINE_CHARS = 32 * 2 ** 20;
const STDERR_CHARS = 4000;
/** Time to save its session once its input has closed. */
const GRACE_MS = 2000;

/** The agent's process ended by itself. For one on another machine, that is how a dropped connection looks. */
export class Exited extends Fault {}

function parse(line: string): AnyMessage | undefined {
  try {
    const message = JSON.parse(line);
    return message?.jsonrpc === '2.0' ? message : undefined;
  } catch {
    return undefined;
  }
}

/** An external agent's process, as a stream of messages. Whatever goes wrong with it becomes one `failure`. */
export class AgentProcess {
  readonly stream: Stream;
  /** Rejects with the cause and the end of its stderr, and never resolves. */
  readonly failure: Promise<never>;
  heardAt = Date.now();
  readonly #child: ChildProcess;
  readonly #exited: Promise<unknown>;
  #reject = (_fault: Fault): void => {};
  #stderr = '';
  #line = '';

  constructor({ command, args, cwd, env }: Program) {
    const child = spawn(command, args, { cwd, env, detached: process.platform !== 'win32', windowsHide: true });
    this.#child = child;
    this.failure = new Promise((_resolve, reject) => {
      this.#reject = reject;
    });
    this.failure.catch(() => {});
    this.#exited = new Promise((resolve) => child.on('exit', resolve).on('error', resolve));
    const drained = new Promise((resolve) => child.on('close', resolve));

    child.on('error', ({ code, message }: NodeJS.ErrnoException) =>
      this.fail(
        code === 'ENOENT'
          ? `"${command}" was not found. Install it, or mend its command in the settings.`
          : `"${command}" could not start: ${message}`,
      ),
    );
    child.on('exit', async (code, signal) => {
      // A process that it left behind can hold the pipes open.
      await Promise.race([drained, sleep(300)]);
      this.fail(signal ? `Its process was ended by ${signal}.` : `Its process exited with code ${code}.`, Exited);
    });
    child.stdin?.on('error', () => {});
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_CHARS);
    });
    this.stream = {
      writable: new WritableStream({ write: (message) => void child.stdin?.write(`${JSON.stringify(message)}\n`) }),
      readable: new ReadableStream({
        start: (controller) =>
          void child.stdout?.setEncoding('utf8').on('data', (text: string) => this.#read(text, controller)),
        cancel: () => void child.stdout?.removeAllListeners('data').resume(),
      }),
    };
  }

  explain(cause: string): string {
    const stderr = stripVTControlCharacters(this.#stderr).trim();
    return stderr ? `${cause}\n\nIts stderr ended with:\n${stderr}` : cause;
  }

  fail(cause: string, Kind: typeof Fault = Fault): void {
    this.#reject(new Kind(this.explain(cause)));
  }

  async end(): Promise<void> {
    const child = this.#child;
    child.stdin?.end();
    await Promise.race([this.#exited, sleep(GRACE_MS, undefined, { ref: false })]);
    if (child.pid) await endProcessTree(child.pid);
    child.stdout?.destroy();
    child.stderr?.destroy();
  }

  #read(text: string, messages: ReadableStreamDefaultController<AnyMessage>): void {
    this.heardAt = Date.now();
    const [first = '', ...rest] = text.split('\n');
    const lines = [this.#line + first, ...rest];
    this.#line = lines.pop() ?? '';
    if (this.#line.length > MAX_LINE_CHARS) {
      this.#line = '';
      this.fail('It sent a message of more than 32 MB.');
    }
    for (const line of lines.filter((each) => each.trim())) {
      const message = parse(line);
      if (message) messages.enqueue(message);
      else
        this.fail(`It wrote something other than ACP to its stdout: ${stripVTControlCharacters(line.slice(0, 200))}`);
    }
  }
}
