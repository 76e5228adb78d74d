import { mkdtemp, rm } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, sep } from 'node:path';
import { Fault } from '#shared/errors.ts';
import { runOften } from '../../base/launchers.ts';
import { isWithin } from '../../base/paths.ts';
import { type Exit, runToEnd } from '../../base/start-program.ts';
import { decodeNames, encodeNames } from '../file-names.ts';

/** Where a program runs, and with which variables. */
export interface Workdir {
  root: string;
  env: NodeJS.ProcessEnv;
}

interface Options {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  timeout?: number;
}

/** Bookkeeping must not set off the person's hooks, or leave anything behind in their repository. */
const QUIET = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=false',
  'core.ignoreStat=false',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'submodule.recurse=false',
  // Or git would take its settings from a repository that a confined command has made in the project.
  'diff.ignoreSubmodules=dirty',
  'safe.bareRepository=explicit',
].flatMap((setting) => ['-c', setting]);

const NETWORK_TIMEOUT_MS = 10 * 60_000;

/** Runs a program with no shell, as the person would: git's hooks, signing and credentials all apply. */
export function runProgram(workdir: Workdir, program: string, args: string[], options: Options = {}): Promise<Exit> {
  const env = { ...workdir.env, ...options.env };
  return runToEnd(
    { command: program, args, cwd: workdir.root, env },
    { input: options.input, timeout: options.timeout ?? NETWORK_TIMEOUT_MS },
  );
}

export function outputOf(exit: Exit, what: string): Buffer {
  if (exit.code === 0) return exit.stdout;
  const said = [exit.stdout.toString().trim(), exit.stderr].filter(Boolean).join('\n').slice(-4000);
  throw new Fault(`${what} failed: ${said || `exit code ${exit.code}`}`);
}

/** Without the folders in the checkout, such as an active virtualenv's, where a confined command could put a `git`. */
function pathOutside({
  root,
  commonDir = join(root, '.git'),
  env,
}: Workdir & { commonDir?: string }): NodeJS.ProcessEnv {
  if (env.PATH === undefined) return {};
  const folders = env.PATH.split(delimiter).filter(isAbsolute);
  const named = (checkout: string): boolean =>
    env.PATH?.toLowerCase().includes(basename(checkout).toLowerCase()) ?? false;
  const checkouts = [root, dirname(commonDir)].filter((folder) => named(folder) && !isWithin(folder, env.HOME ?? sep));
  return {
    PATH: folders.filter((folder) => !checkouts.some((checkout) => isWithin(checkout, folder))).join(delimiter),
  };
}

export function tryGit(workdir: Workdir, args: string[], options: Options = {}): Promise<Exit> {
  const env = {
    ...workdir.env,
    LC_ALL: 'C',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_LITERAL_PATHSPECS: '1',
    ...pathOutside(workdir),
    ...options.env,
  };
  const { input, timeout = NETWORK_TIMEOUT_MS } = options;
  return runOften({ command: 'git', args: [...QUIET, ...args], cwd: workdir.root, env }, { input, timeout });
}

export async function gitBytes(workdir: Workdir, args: string[], options?: Options): Promise<Buffer> {
  return outputOf(await tryGit(workdir, args, options), `git ${args[0]}`);
}

export async function git(workdir: Workdir, args: string[], options?: Options): Promise<string> {
  return decodeNames(await gitBytes(workdir, args, options)).replace(/\n$/, '');
}

const OBJECT_ID = /^[0-9a-f]{40,}$/;
const MAX_REMEMBERED = 200;
const MAX_REMEMBERED_CHARS = 200_000;
const remembered = new Map<string, Promise<string>>();

/** `git` for a question about `objects` alone. Named by their ids they never change, so it is asked only once. */
export function gitOnce(workdir: Workdir, args: string[], objects: string[]): Promise<string> {
  const all = [...args, ...objects];
  if (!objects.every((name) => OBJECT_ID.test(name))) return git(workdir, all);
  const key = all.join(' ');
  const forget = (): void => void remembered.delete(key);
  const answer = remembered.get(key) ?? git(workdir, all);
  answer.then(({ length }) => length > MAX_REMEMBERED_CHARS && forget(), forget);
  forget();
  remembered.set(key, answer);
  for (const oldest of [...remembered.keys()].slice(0, -MAX_REMEMBERED)) remembered.delete(oldest);
  return answer;
}

/** The answer to a question that may have none, such as the commit of a branch that does not exist. */
export async function askGit(workdir: Workdir, args: string[]): Promise<string | undefined> {
  const { code, stdout } = await tryGit(workdir, args);
  return code === 0 ? stdout.toString().trim() : undefined;
}

export function splitNul(text: string): string[] {
  return text.split('\0').filter(Boolean);
}

export function joinNul(items: readonly string[]): Buffer {
  return encodeNames(items.map((item) => `${item}\0`).join(''));
}

export async function withTempFolder<Value>(work: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = await mkdtemp(join(tmpdir(), 'coppice-git-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
