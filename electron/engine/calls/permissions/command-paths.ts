import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import { shellMatcher } from '../../base/globs.ts';
import { absolutePath, realPath } from '../../base/paths.ts';
import { listFiles, PROJECT_FILES } from '../../workspace/ripgrep.ts';
import { withoutGitOptions } from './programs.ts';
import type { Word } from './shell-line.ts';

/** One command of a line. */
export interface SimpleCommand {
  words: string[];
  /** Every command that the words could start, themselves first. */
  readings: string[][];
  /** Every folder that it could run in. */
  cwds: string[];
}

export interface Operand {
  real: string;
  named: string;
}

const TAKES_NO_PATHS = ['echo', 'printf', 'tr', 'basename', 'dirname', 'sleep', 'which'];
const EVERY_FILE = ['--hidden', '--no-ignore', '--glob', '!.git'];

function kindOf(path: string): 'folder' | 'file' | undefined {
  try {
    return statSync(path).isDirectory() ? 'folder' : 'file';
  } catch (error) {
    return rethrowBug(error);
  }
}

function namesIn(folder: string): string[] {
  try {
    return ['.', '..', ...readdirSync(folder)];
  } catch (error) {
    rethrowBug(error);
    return [];
  }
}

/** The words that the shell would make of a glob. */
function expand(pattern: string, cwd: string, home: string): string[] {
  if (!/[*?[]/.test(pattern)) return [pattern];
  const name = basename(pattern);
  const matches = shellMatcher(name);
  const folders = name === pattern ? [''] : expand(dirname(pattern), cwd, home).map((folder) => `${folder}/`);
  return folders.flatMap((folder) =>
    namesIn(absolutePath(folder || '.', cwd, home))
      .filter((entry) => entry === name || matches(entry) || (entry === '..' && name.startsWith('.') && matches('.x')))
      .map((entry) => folder + entry),
  );
}

/** The command's words as the program would get them. */
export function expandWords(words: Word[], cwds: string[], home: string): string[] {
  return words.flatMap(({ text, glob }) => {
    const found = glob ? cwds.flatMap((cwd) => expand(text, cwd, home)) : [];
    return found.length > 0 ? found : [text];
  });
}

/** A path can be a word, the value of a flag (`--file=x`, `-fx`), or follow a git revision (`HEAD:x`). */
function candidates(word: string): string[] {
  // `:!.env` tells git to leave that file out.
  if (word.length > 1024 || word.includes('\0') || /^:([!^]|\(exclude\))/.test(word)) return [];
  const values = [/^[^=]*=(.+)/.exec(word)?.[1], /^[^/]*:(?!\/\/)(.+)/.exec(word)?.[1]];
  const letters = /^-[a-zA-Z]+/.exec(word)?.[0].length ?? 0;
  const attached = Array.from({ length: Math.max(0, letters - 1) }, (_, at) => word.slice(at + 2));
  return [word, ...values, ...attached].flatMap((each) => each || []);
}

/** The files that a command's words may name. Only the program knows, so whatever could be a path counts. `absentToo` adds those that do not exist. */
export function operandsOf(
  [program = '', ...args]: string[],
  cwds: string[],
  home: string,
  absentToo: boolean,
): Operand[] {
  if (TAKES_NO_PATHS.includes(program)) return [];
  const paths = args.flatMap(candidates).flatMap((path) => cwds.map((cwd) => absolutePath(path, cwd, home)));
  const plausible = (path: string): boolean =>
    kindOf(path) !== undefined ||
    (absentToo && (cwds.some((cwd) => path.startsWith(cwd)) || kindOf(topOf(path)) === 'folder'));
  return [...new Set(paths)]
    .filter((path) => path !== '/dev/null' && plausible(path))
    .map((path) => ({ real: realPath(path), named: join(path) }));
}

/** Tells `/tmp/new/file` from a pattern such as `/api/users`. */
function topOf(path: string): string {
  const parent = dirname(path);
  return dirname(parent) === parent ? path : topOf(parent);
}

/** The flags under which ripgrep lists at least the files that this command would search, if it searches folders. */
function searchScope(words: string[]): string[] | undefined {
  const [program = '', ...args] = withoutGitOptions(words);
  const has = (flag: RegExp): boolean => args.some((arg) => flag.test(arg));
  if (program === 'rg') {
    if (has(/^(--(no-ignore|unrestricted|i?glob|ignore-file)|-[a-zA-Z]*[ug])/)) return EVERY_FILE;
    return has(/^(--(hidden|type)|-[a-zA-Z]*[.t])/) ? PROJECT_FILES : [];
  }
  if (program === 'git')
    return args[0] === 'grep' || has(/^--no-index/) ? (has(/^--no-/) ? EVERY_FILE : PROJECT_FILES) : undefined;
  const recursive = /^[ef]?grep$/.test(program) && has(/^(--(rec|dir)|-[a-zA-Z]*[rd])/);
  return recursive || program === 'diff' ? EVERY_FILE : undefined;
}

/** The files inside folders that a search would read. Undefined if there are too many to know. */
export async function searchedBy(words: string[], operands: Operand[], cwds: string[]): Promise<string[] | undefined> {
  const flags = searchScope(words);
  if (!flags) return [];
  const plain = withoutGitOptions(words).slice(words[0] === 'git' ? 2 : 1);
  // With any flag that could take a value, a word that names a folder may not be where the search looks.
  const simple = plain.every((arg) => !arg.startsWith('-') || /^(-[rniIlwFEHhcovsS]+|--\S+=.*)$/.test(arg));
  const targets = plain.filter((arg) => !arg.startsWith('-')).length - 1;
  const aimed = words[0] === 'diff' || (simple && targets > 0 && operands.length > 0);
  const folders = [...operands.map(({ real }) => real), ...(aimed ? [] : cwds)];
  const { files, whole } = await filesIn(folders, flags);
  // Of git's own files, only its settings can hold a secret.
  const settings = flags === EVERY_FILE ? folders.map((folder) => join(folder, '.git', 'config')).filter(kindOf) : [];
  return whole ? [...files, ...settings] : undefined;
}

/** The files below those of the paths that are folders. */
export async function filesIn(paths: string[], flags = EVERY_FILE): Promise<{ files: string[]; whole: boolean }> {
  const found: string[][] = [];
  for (const folder of new Set(paths.filter((path) => kindOf(path) === 'folder'))) {
    const { files, whole } = await listFiles(folder, { flags });
    found.push(files.map((file) => join(folder, file)));
    if (!whole) return { files: found.flat(), whole };
  }
  return { files: found.flat(), whole: true };
}
