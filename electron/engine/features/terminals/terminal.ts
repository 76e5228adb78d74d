import { existsSync } from 'node:fs';
import type { TerminalInfo, TerminalReplay } from '#shared/api/workbench.ts';
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import type { Publish } from '#shared/push.ts';
import { type Program, type Pty, startInTerminal } from '../../base/start-program.ts';
import { SYSTEM } from '../../base/system.ts';
import type { Store } from '../../store/store.ts';
import type { Programs } from '../../workspace/programs.ts';
import { restored, SCROLLBACK_CHARS, tail } from './scrollback.ts';
import { folderOf, personalShell } from './shell.ts';

export interface Size {
  cols: number;
  rows: number;
}

export interface TerminalDeps {
  publish: Publish;
  store: Store;
  programs: Programs;
}

export interface TerminalListener {
  save(info: TerminalInfo, scrollback: string): void;
  /** Its output has paused, as it does when a command has finished. */
  paused(): void;
  /** The shell ended by itself. */
  exited(exitCode: number): void;
}

const BATCH_MS = 16;
/** A program that prints more than this in one batch is made to wait, so that the window keeps up. */
const BATCH_CHARS = 32 * 1024;
const SAVE_MS = 2000;
const PAUSE_MS = 1000;
const HANG_UP_MS = 1500;

/** One terminal's shell and output. */
export class Terminal {
  info: TerminalInfo;

  readonly #deps: TerminalDeps;
  readonly #listener: TerminalListener;
  readonly #program: Program | undefined;
  #pty?: Pty;
  #starting?: Promise<void>;
  #exited: Promise<void> = Promise.resolve();
  #closed = false;
  /** The end of what was published, which stops at `#offset`. */
  #output: string;
  #offset = 0;
  #pending = '';
  #batchTimer?: NodeJS.Timeout;
  #saveTimer?: NodeJS.Timeout;
  #pauseTimer?: NodeJS.Timeout;

  /** A `program` runs in place of the session's shell. */
  constructor(
    deps: TerminalDeps,
    info: TerminalInfo,
    scrollback: string,
    listener: TerminalListener,
    program?: Program,
  ) {
    this.#program = program;
    this.#deps = deps;
    this.info = info;
    this.#output = scrollback;
    this.#listener = listener;
  }

  async attach(size: Size): Promise<TerminalReplay> {
    if (!this.#pty) {
      this.#starting ??= this.#start(size).finally(() => {
        this.#starting = undefined;
      });
      await this.#starting;
    }
    // A full-screen program cannot be rebuilt from the end of its output, but it redraws when its size changes.
    if (this.#offset > SCROLLBACK_CHARS) this.resize({ ...size, rows: size.rows + 1 });
    this.resize(size);
    return { data: tail(this.#output), offset: this.#offset };
  }

  write(data: string): void {
    this.#pty?.write(data);
  }

  resize({ cols, rows }: Size): void {
    try {
      this.#pty?.resize(cols, rows);
    } catch (error) {
      // The shell has just ended, and its exit is on the way.
      if (!/EBADF|ENOTTY|already exited/.test(messageOf(error))) throw error;
    }
  }

  /** Hangs up, as closing a terminal's window does: the shell passes that on to its jobs. */
  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#pauseTimer);
    await this.#starting?.catch(rethrowBug);
    this.#flush();
    await this.#save();
    const pty = this.#pty;
    pty?.kill();
    const timer = setTimeout(() => SYSTEM.posix && pty?.kill('SIGKILL'), HANG_UP_MS);
    await this.#exited;
    clearTimeout(timer);
  }

  async #shell(): Promise<Program> {
    const session = this.#deps.store.get(this.info.sessionId);
    const env = await this.#deps.programs.env(session);
    const cwd = [this.info.cwd, session.cwd, session.project].find((folder) => existsSync(folder));
    if (!cwd) throw new Fault(`The folder ${session.project} no longer exists.`);
    return { ...personalShell(env), cwd, env: { ...env, COLORTERM: 'truecolor' } };
  }

  async #start(size: Size): Promise<void> {
    const program = this.#program ?? (await this.#shell());
    const pty = await startInTerminal(program, size);
    this.#pty = pty;
    this.info = { ...this.info, cwd: program.cwd ?? this.info.cwd, exitCode: undefined };
    this.#output = restored(this.#output);
    this.#listener.save(this.info, this.#output);
    pty.onData((data) => this.#hear(data));
    this.#exited = new Promise((resolve) => {
      pty.onExit(({ exitCode, signal }) => {
        this.#pty = undefined;
        resolve();
        if (this.#closed) return;
        this.#flush();
        const code = signal ? 128 + signal : exitCode;
        this.info = { ...this.info, exitCode: code };
        this.#listener.exited(code);
      });
    });
  }

  #hear(data: string): void {
    if (this.#closed) return;
    this.#pending += data;
    if (this.#pending.length >= BATCH_CHARS) this.#pty?.pause();
    this.#batchTimer ??= setTimeout(() => this.#flush(), BATCH_MS);
    this.#saveTimer ??= setTimeout(() => void this.#save(), SAVE_MS);
    this.#pauseTimer = this.#pauseTimer?.refresh() ?? setTimeout(() => this.#listener.paused(), PAUSE_MS);
  }

  #flush(): void {
    clearTimeout(this.#batchTimer);
    this.#batchTimer = undefined;
    const [data, offset] = [this.#pending, this.#offset];
    this.#pending = '';
    this.#offset += data.length;
    this.#output += data;
    if (this.#output.length > 2 * SCROLLBACK_CHARS) this.#output = tail(this.#output);
    if (data) this.#deps.publish({ type: 'terminal', terminalId: this.info.id, data, offset });
    this.#pty?.resume();
  }

  async #save(): Promise<void> {
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    const cwd = this.#pty && (await folderOf(this.#pty.pid));
    if (cwd) this.info = { ...this.info, cwd };
    this.#listener.save(this.info, tail(this.#output));
  }
}
