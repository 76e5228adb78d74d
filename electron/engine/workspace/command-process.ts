import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { Fault, messageOf } from '#shared/errors.ts';
import { identify, identifyNew, isAlive, livenessOf, type ProcessIdentity } from '../base/process-identity.ts';
import { query, startProgram } from '../base/start-program.ts';
import { SYSTEM } from '../base/system.ts';
import { bytesPrinted, exitCodeIn, groupIn, KEEPER_SCRIPT } from './command-files.ts';
import { endProcessTree, sendSignal } from './process-tree.ts';
import type { Wrapping } from './sandbox/system.ts';
import { findShell } from './shell-program.ts';

const POLL_MS = 200;
/** A process that the command left behind can hold its output open for ever. */
const DRAIN_POLLS = 5;

/** Nobody is there to press a key. */
const UNATTENDED = {
  TERM: 'dumb',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  EDITOR: 'false',
  VISUAL: 'false',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PYTHONUNBUFFERED: '1',
};

/** Chromium leaves its own files and sockets open in every child, where they would lead out of the sandbox. */
function closingFiles(shell: string): string[] {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is bash's own.
  const script = 'for fd in /dev/fd/*; do fd=${fd##*/}; [ "$fd" -gt 2 ] && eval "exec $fd>&-"; done; exec "$@"';
  // With -p, bash reads no start-up file that a variable names.
  return shell.endsWith('/bash') ? [shell, '-pc', script, 'coppice'] : [];
}

interface Start {
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  folder: string;
  wrapping?: Wrapping;
}

/** A detached command, followed through its files so that any engine can pick it up. */
export class CommandProcess {
  readonly identity: ProcessIdentity;
  readonly folder: string;
  /** The exit code, unless the command was killed before it could leave one. */
  readonly ended: Promise<number | undefined>;
  onOutput?: () => void;
  readonly #timer: NodeJS.Timeout;
  #resolve: (exitCode: number | undefined) => void = () => {};
  #printed = 0;
  #drained = 0;
  /** False if it was already gone when we attached: its id may since have served anybody. */
  #seenAlive = true;
  /** While it is this process's child, its id cannot have gone to another. */
  #isChild = false;

  constructor(identity: ProcessIdentity, folder: string) {
    this.identity = identity;
    this.folder = folder;
    this.ended = new Promise((resolve) => {
      this.#resolve = resolve;
    });
    this.#timer = setInterval(() => this.#poll(), POLL_MS);
  }

  /** Follows a command that an earlier engine started. */
  static attach(identity: ProcessIdentity, folder: string): CommandProcess {
    const command = new CommandProcess(identity, folder);
    const giveUp = (): void => {
      command.#seenAlive = false;
      command.#finish();
    };
    if (!isAlive(identity)) giveUp();
    else void livenessOf(identity).then((liveness) => liveness === 'dead' && giveUp());
    return command;
  }

  /** `register` runs before the command does, so that a crash can leave no process that nobody knows of. */
  static async start(
    { command, cwd, env, folder, wrapping }: Start,
    register: (identity: ProcessIdentity) => void,
  ): Promise<CommandProcess> {
    if (Buffer.byteLength(command) > SYSTEM.maxCommandBytes) {
      throw new Fault(
        `A command can be at most ${SYSTEM.maxCommandBytes} bytes long. Write it to a file and run that.`,
      );
    }
    if (command.includes('\0')) throw new Fault('A command cannot contain a NUL character.');
    if (!existsSync(cwd)) throw new Fault(`The working folder ${cwd} no longer exists.`);
    const { keeper, shell } = findShell(env);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const [program = keeper, ...args] = [...closingFiles(shell), ...(wrapping?.keeper ?? []), keeper];
    const child = startProgram(
      {
        command: program,
        args: [...args, '-c', KEEPER_SCRIPT, 'coppice', folder, ...(wrapping?.shell ?? []), shell],
        cwd,
        env: { ...env, ...UNATTENDED, COPPICE_COMMAND: command },
      },
      { detached: SYSTEM.posix, stdio: ['pipe', 'ignore', 'ignore'] },
    );
    await once(child, 'spawn').catch((error: unknown) => {
      throw new Fault(`The shell could not be started: ${messageOf(error)}`);
    });
    child.unref();
    child.stdin?.on('error', () => {});
    try {
      const identity = identifyNew(child.pid ?? 0);
      if (!identity) throw new Fault('The shell ended before it could run the command.');
      register(identity);
      const started = new CommandProcess(identity, folder);
      started.#isChild = true;
      child.on('exit', () => {
        started.#isChild = false;
        started.#finish();
      });
      child.stdin?.write('\n');
      return started;
    } finally {
      child.stdin?.end();
    }
  }

  /** Whether anything is left in the command's process group. */
  get lingers(): boolean {
    return sendSignal(SYSTEM.posix ? -this.identity.pid : this.identity.pid, 0);
  }

  /** False if its id is held by a process that cannot be identified, which is then left alone. */
  async stop(): Promise<boolean> {
    const liveness = this.#isChild ? 'alive' : await livenessOf(this.identity);
    if (liveness === 'unknown') return false;
    // An id is not given out again while its group has members, so a group without its leader is still ours.
    const orphaned = (): boolean => !identify(this.identity.pid) && this.#seenAlive && this.lingers;
    if (liveness === 'alive') await this.#endGroup();
    if (liveness === 'alive' || orphaned()) await endProcessTree(this.identity.pid);
    this.#finish();
    return true;
  }

  /** Stops following the command and leaves it running. `ended` then never settles. */
  release(): void {
    clearInterval(this.#timer);
    this.#resolve = () => {};
  }

  async #endGroup(): Promise<void> {
    const group = SYSTEM.endGroup && groupIn(this.folder);
    if (SYSTEM.endGroup && group) await query(SYSTEM.endGroup(findShell(process.env).keeper, `${group}`));
  }

  #finish(): void {
    clearInterval(this.#timer);
    this.#resolve(exitCodeIn(this.folder));
  }

  #poll(): void {
    const printed = bytesPrinted(this.folder);
    if (printed > this.#printed) this.onOutput?.();
    this.#printed = printed;
    const runs = isAlive(this.identity);
    if (!runs || (exitCodeIn(this.folder) !== undefined && ++this.#drained > DRAIN_POLLS)) this.#finish();
  }
}
