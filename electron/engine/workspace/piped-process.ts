import { setTimeout as delay } from 'node:timers/promises';
import { type ChildProcess, type Program, startProgram } from '../base/start-program.ts';
import { SYSTEM } from '../base/system.ts';
import { endProcessTree } from './process-tree.ts';

export interface Pipes {
  /** Each line of stdout that is not blank. */
  line(text: string): void;
  stderr(text: string): void;
  /** Comes once, after the last line, unless `end` was called first. `exited` means that the process had run and is gone. */
  broke(cause: string, exited: boolean): void;
}

const MAX_LINE_MB = 32;
/** A process that the program left behind can hold the pipes open for ever. */
const DRAIN_MS = 300;

/** The pipe to this shell closes however the app ends. On Windows, the app's job object takes its children along. */
function startWatchdog(group: number): ChildProcess {
  const script = 'read _; kill -s TERM -- "-$0" && sleep 2 && kill -s KILL -- "-$0"';
  const program = { command: '/bin/sh', args: ['-c', script, String(group)], env: { PATH: '/usr/bin:/bin' } };
  return startProgram(program, { detached: true, stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => {});
}

/** A program that speaks in lines on stdio, such as an MCP server or an ACP agent. Nothing of it outlives the app. */
export class PipedProcess {
  readonly #child: ChildProcess;
  readonly #watchdog: ChildProcess | undefined;
  /** It has exited, and what it wrote has been read. */
  readonly #gone: Promise<unknown>;
  readonly #pipes: Pipes;
  #listening = true;
  #partLine = '';
  #ending: Promise<void> | undefined;

  constructor(program: Program, pipes: Pipes) {
    const child = startProgram(program, { detached: SYSTEM.posix });
    this.#child = child;
    this.#pipes = pipes;
    this.#watchdog = SYSTEM.posix && child.pid ? startWatchdog(child.pid) : undefined;
    // A write to a dead process fails here, and its exit tells the story.
    child.stdin?.on('error', () => {});
    child.stdout?.setEncoding('utf8').on('data', (text: string) => this.#read(text));
    child.stderr?.setEncoding('utf8').on('data', pipes.stderr);
    child.on('error', ({ code, message }: NodeJS.ErrnoException) =>
      this.#break(
        `"${program.command}" ${code === 'ENOENT' ? 'was not found.' : `could not start: ${message}`}`,
        false,
      ),
    );
    this.#gone = new Promise((gone) => {
      child.on('close', gone).on('error', gone);
      child.on('exit', () => setTimeout(gone, DRAIN_MS).unref());
    }).then(() => {
      const { signalCode, exitCode } = child;
      this.#break(`Its process ${signalCode ? `was ended by ${signalCode}` : `exited with code ${exitCode}`}.`, true);
    });
  }

  send(line: string): void {
    this.#child.stdin?.write(`${line}\n`);
  }

  /** Closes its input, gives it `graceMs` to leave by itself, then ends it with all that it started. */
  end(graceMs: number): Promise<void> {
    this.#listening = false;
    this.#ending ??= this.#shutDown(graceMs);
    return this.#ending;
  }

  async #shutDown(graceMs: number): Promise<void> {
    const child = this.#child;
    child.stdin?.end();
    await Promise.race([this.#gone, delay(graceMs, undefined, { ref: false })]);
    if (child.pid) await endProcessTree(child.pid);
    this.#watchdog?.kill('SIGKILL');
    child.stdout?.destroy();
    child.stderr?.destroy();
  }

  #break(cause: string, exited: boolean): void {
    if (!this.#listening) return;
    this.#listening = false;
    this.#pipes.broke(cause, exited);
  }

  #read(text: string): void {
    if (!this.#listening) return;
    const [first = '', ...rest] = text.split('\n');
    const lines = [this.#partLine + first, ...rest];
    this.#partLine = lines.pop() ?? '';
    for (const line of lines) if (this.#listening && line.trim()) this.#pipes.line(line);
    if (this.#partLine.length > MAX_LINE_MB * 2 ** 20)
      this.#break(`It sent a message of more than ${MAX_LINE_MB} MB.`, false);
  }
}
