// Starting a program copies the page tables of the whole process, which holds up the main thread for 5 to 20 ms. Git
// runs a hundred times for one landing, so a small shell that is already running starts it instead.

import { randomUUID } from 'node:crypto';
import { Socket } from 'node:net';
import { Fault } from '#shared/errors.ts';
import { quoteWord } from './shell-words.ts';
import { type ChildProcess, type Exit, type Program, runToEnd, startProgram } from './start-program.ts';
import { SYSTEM } from './system.ts';

const MOST = 16;
const IDLE_MS = 10_000;
/** Input travels inside the command. */
const MAX_INPUT_BYTES = 16_384;
const NOT_STARTED = [126, 127];
const CODE_DIGITS = 3;

const idle: Launcher[] = [];
let count = 0;

function scriptOf({ command, args, cwd = '.', env }: Program, input: Buffer): string {
  const variables = Object.entries(env).flatMap(([name, value]) =>
    value !== undefined && /^[A-Za-z_]\w*$/.test(name) ? `${name}=${quoteWord(value)}` : [],
  );
  const bytes = [...input].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  const start = `cd ${quoteWord(cwd)} || exit 126; export ${variables.join(' ')} PWD; exec ${[command, ...args].map(quoteWord).join(' ')}`;
  return bytes ? `printf '${bytes}' | (${start})` : `(${start}) </dev/null`;
}

/** A shell that runs one program at a time, and ends each one's output with a mark. It ends when the engine does. */
class Launcher {
  readonly #mark = randomUUID();
  readonly #shell: ChildProcess;
  #retirement: NodeJS.Timeout | undefined;

  constructor() {
    count++;
    this.#shell = startProgram({ command: '/bin/sh', args: ['-s'], cwd: '/', env: {} }, { detached: true });
    this.#shell.stdin?.on('error', () => {});
    this.#shell.on('error', () => {}).on('exit', () => this.#leaveIdle());
    this.#shell.on('close', () => count--);
  }

  async run(script: string, timeout: number): Promise<Exit> {
    const { stdin, stdout, stderr, pid } = this.#shell;
    clearTimeout(this.#retirement);
    this.#holdProcess(true);
    const timer = setTimeout(() => pid && process.kill(-pid), timeout);
    const printed = Promise.all([this.#read(stdout, CODE_DIGITS), this.#read(stderr, 0)]);
    stdin?.write(`${script}; printf '${this.#mark}%0${CODE_DIGITS}d' $?; printf ${this.#mark} >&2\n`);
    const [out, errors] = await printed.finally(() => clearTimeout(timer));
    if (!out || !errors) return { code: -1, stdout: Buffer.alloc(0), stderr: 'It was killed, or ran out of time.' };
    this.#holdProcess(false);
    idle.push(this);
    this.#retirement = setTimeout(() => {
      this.#leaveIdle();
      stdin?.end();
    }, IDLE_MS).unref();
    return { code: Number(out.after), stdout: out.text, stderr: errors.text.toString().trim() };
  }

  /** Reads up to the mark and `extra` bytes after it. Undefined if the shell ends first. */
  #read(pipe: NodeJS.ReadableStream | null, extra: number): Promise<{ text: Buffer; after: string } | undefined> {
    const size = this.#mark.length + extra;
    const chunks: Buffer[] = [];
    let tail = '';
    return new Promise((resolve) => {
      const giveUp = (): void => resolve(undefined);
      const take = (chunk: Buffer): void => {
        chunks.push(chunk);
        tail = (tail + chunk.subarray(-size).toString('latin1')).slice(-size);
        if (tail.length < size || !tail.startsWith(this.#mark)) return;
        pipe?.off('data', take);
        this.#shell.off('exit', giveUp).off('error', giveUp);
        resolve({ text: Buffer.concat(chunks).subarray(0, -size), after: tail.slice(this.#mark.length) });
      };
      pipe?.on('data', take);
      this.#shell.on('exit', giveUp).on('error', giveUp);
    });
  }

  #leaveIdle(): void {
    if (idle.includes(this)) idle.splice(idle.indexOf(this), 1);
  }

  #holdProcess(hold: boolean): void {
    for (const handle of [this.#shell, ...this.#shell.stdio.filter((pipe) => pipe instanceof Socket)])
      handle[hold ? 'ref' : 'unref']();
  }
}

/** `runToEnd` for a program that is run very often, and that leaves nothing running. */
export async function runOften(program: Program, options: { input?: string | Buffer; timeout: number }): Promise<Exit> {
  const input = Buffer.from(options.input ?? '');
  const script = input.length <= MAX_INPUT_BYTES && SYSTEM.posix && scriptOf(program, input);
  const launcher = script && !script.includes('\0') && (idle.pop() ?? (count < MOST && new Launcher()));
  if (!script || !launcher) return runToEnd(program, options);
  const exit = await launcher.run(script, options.timeout);
  if (NOT_STARTED.includes(exit.code))
    throw new Fault(`Could not start ${program.command} in ${program.cwd}: ${exit.stderr}`);
  return exit;
}
