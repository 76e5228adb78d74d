import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Fault, messageOf } from '#shared/errors.ts';
import { type ChildProcess, startProgram } from '../base/start-program.ts';

/** Hidden files are part of a project; what it ignores and its `.git` are not. */
export const PROJECT_FILES = ['--hidden', '--glob', '!.git'];
const ALWAYS = ['--no-config', '--no-messages', '--no-ignore-messages', '--path-separator=/'];
const MAX_LISTED = 200_000;
const TIMEOUT_MS = 60_000;

interface Search {
  args: string[];
  cwd: string;
  separator: '\n' | '\0';
  signal?: AbortSignal;
}

/** Status 1 means that nothing was found. So does 2 without a complaint, which stands for an unreadable file. */
function checkExit({ exitCode, signalCode }: ChildProcess, complaint: string): void {
  const quiet = !complaint || complaint.includes('No files were searched');
  if (exitCode === 0 || (quiet && (exitCode === 1 || exitCode === 2))) return;
  if (exitCode === 2) throw new Fault(complaint);
  const how = signalCode ? `was ended by ${signalCode}` : `exited with code ${exitCode}`;
  throw new Fault(`The search failed, because ripgrep ${how}${complaint ? `: ${complaint}` : '.'}`);
}

/** Hands each record to `take` until that returns false. Resolves to whether all of them were seen. */
async function ripgrep({ args, cwd, separator, signal }: Search, take: (record: Buffer) => boolean): Promise<boolean> {
  const { rgPath } = await import('@vscode/ripgrep');
  // A program cannot be started from inside the archive that a packaged app is in.
  const command = rgPath.replace(/\bapp\.asar(?=[\\/])/, 'app.asar.unpacked');
  const { HOME, USERPROFILE, XDG_CONFIG_HOME, SystemRoot } = process.env;
  const child = startProgram(
    { command, args: [...ALWAYS, ...args], cwd, env: { HOME, USERPROFILE, XDG_CONFIG_HOME, SystemRoot } },
    { signal, timeout: TIMEOUT_MS, stdio: ['ignore', 'pipe', 'pipe'] },
  );
  let complaint = '';
  let rest: Buffer = Buffer.of();
  let wanted = true;
  let any = false;
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    complaint = (complaint + text).slice(0, 2000);
  });
  child.stdout?.on('data', (chunk: Buffer) => {
    rest = Buffer.concat([rest, chunk]);
    for (let end = rest.indexOf(separator); wanted && end >= 0; end = rest.indexOf(separator)) {
      any = true;
      wanted = take(rest.subarray(0, end));
      rest = rest.subarray(end + 1);
    }
    if (!wanted) child.kill();
  });
  await once(child, 'close').catch((error: unknown) => {
    signal?.throwIfAborted();
    throw new Fault(`Nothing was searched, because ripgrep could not be started: ${messageOf(error)}`);
  });
  if (!wanted || (child.killed && any)) return false;
  if (child.killed) throw new Fault(`The search timed out after ${TIMEOUT_MS / 1000} s. Try a smaller folder.`);
  checkExit(child, complaint.replace(/^rg: /, '').trim());
  return true;
}

function inRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && inRepository(dirname(folder)));
}

async function holdsFiles(search: Search, flags: string[]): Promise<boolean> {
  let any = false;
  await ripgrep({ ...search, args: ['--files', ...flags], separator: '\n' }, () => {
    any = true;
    return false;
  });
  return any;
}

/** As `ripgrep`, over what is not ignored. A folder that is ignored whole from above was named on purpose, and is gone through. */
export async function ripgrepProject(search: Search, take: (record: Buffer) => boolean): Promise<boolean> {
  // With this flag ripgrep also obeys ignore files above a repository, such as the `*` of a home that is kept in git.
  const flags = inRepository(search.cwd) ? PROJECT_FILES : [...PROJECT_FILES, '--no-require-git'];
  let found = false;
  const whole = await ripgrep({ ...search, args: [...flags, ...search.args] }, (record) => {
    found = true;
    return take(record);
  });
  if (found || !whole || (await holdsFiles(search, flags))) return whole;
  return ripgrep({ ...search, args: [...flags, '--no-ignore-parent', ...search.args] }, take);
}

/** The files under a folder, sorted, as relative paths with forward slashes. Links are not followed. */
export async function listFiles(
  folder: string,
  { signal, flags }: { signal?: AbortSignal; flags?: string[] } = {},
): Promise<{ files: string[]; whole: boolean }> {
  const files: string[] = [];
  const search: Search = { args: ['--files', '--null', ...(flags ?? [])], cwd: folder, separator: '\0', signal };
  const whole = await (flags ? ripgrep : ripgrepProject)(
    search,
    (record) => files.push(record.toString()) < MAX_LISTED,
  );
  return { files: files.sort(), whole };
}
