import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, parse } from 'node:path';
import which from 'which';
import { Fault, messageOf } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { isWithin } from '../../base/paths.ts';
import { readWord } from '../../base/shell-words.ts';
import { startProgram } from '../../base/start-program.ts';
import type { Config } from '../../config/config.ts';
import type { Programs } from '../../workspace/programs.ts';

const each = (names: string, args: string[]): [string, string[]][] => names.split(' ').map((name) => [name, args]);

/** How each editor is told a line, in the order in which they are looked for. */
const EDITORS = new Map([
  ...each('code cursor windsurf codium code-insiders', ['--goto', '{file}:{line}']),
  ...each('zed subl', ['{file}:{line}']),
  ...each('idea webstorm pycharm goland kate', ['--line', '{line}', '{file}']),
  ...each('gvim mvim', ['+{line}', '{file}']),
]);

/** A launcher that fails does so at once. One that is still running after this long is the editor itself. */
const LAUNCH_MS = 1500;
const WHERE = 'Name yours under Editor in Settings, General.';

function wordsOf(command: string): string[] {
  const words: string[] = [];
  for (let line = command; line; ) {
    const { word, rest } = readWord(line);
    if (rest === line) throw new Fault(`The editor \`${command}\` must be a program and its arguments.`, 'settings');
    words.push(word);
    line = rest;
  }
  return words;
}

/** The system's way to open a file is no stand-in: it would run a script that an agent wrote. */
function findEditor({ PATH, Path, VISUAL = '', EDITOR = '' }: NodeJS.ProcessEnv): string {
  const named = [VISUAL, EDITOR].map((line) => readWord(line).word).find((word) => EDITORS.has(parse(word).name));
  const found = named ?? [...EDITORS.keys()].find((name) => which.sync(name, { path: PATH ?? Path, nothrow: true }));
  if (!found) throw new Fault(`No editor was found. ${WHERE}`, 'settings');
  return found;
}

/** Opens a file of the checkout at `root`, or without a path the session's folder. */
export async function openInEditor(
  { config, programs }: { config: Config; programs: Programs },
  session: Session,
  root: string,
  { path, line = 1 }: { path?: string; line?: number },
): Promise<void> {
  const file = path === undefined ? session.cwd : join(root, path);
  if (path !== undefined && !(isWithin(root, file) && existsSync(file)))
    throw new Fault(`There is no ${path} in ${root}.`, 'usage');
  const env = await programs.env(session);
  const { editor } = config.settings(session.project);
  const [command = '', ...given] = editor ? wordsOf(editor) : [findEditor(env)];
  const isPlace = (word: string): boolean => /\{(file|line)\}/.test(word);
  const known = path === undefined ? undefined : EDITORS.get(parse(command).name);
  const args = (given.some(isPlace) ? given : [...given, ...(known ?? ['{file}'])]).map((word) =>
    word.replace(/\{(file|line)\}/g, (_whole, name) => (name === 'file' ? file : String(line))),
  );
  const launcher = startProgram({ command, args, cwd: session.project, env }, { stdio: 'ignore', detached: true });
  launcher.unref();
  const waited = AbortSignal.timeout(LAUNCH_MS);
  const [code] = await once(launcher, 'exit', { signal: waited }).catch((error: unknown) => {
    if (waited.aborted) return [0];
    throw new Fault(`The editor \`${command}\` could not be started: ${messageOf(error)}. ${WHERE}`, 'settings');
  });
  if (code)
    throw new Fault(`The editor \`${command}\` ended with exit code ${code}. It must open a window of its own.`);
}
