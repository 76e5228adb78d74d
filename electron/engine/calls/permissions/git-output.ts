// What git would print that a command's words do not name. Git itself is asked, in a way that only lists.
import { join } from 'node:path';
import { absolutePath, isDirectory, realPath } from '../../base/paths.ts';
import { nearestRepository } from '../../workspace/git/checkout.ts';
import { tryGit } from '../../workspace/git/git.ts';
import { riskyFlags, withoutGitOptions } from './programs.ts';
import type { Situation } from './rule-matching.ts';
import { holdsToken } from './sensitive-paths.ts';

const TIMEOUT_MS = 5000;
const PATCH = /^(-[a-zA-Z]*[puUc]|--(patch|unified|cc|binary|word-diff|color-words|diff-merges|dd|remerge|check))/;
const SUMMARY = /^(-s|--(stat|name-only|name-status|numstat|shortstat|quiet|raw|summary|no-patch))(=|$)/;
/** These would change the form of the list, or have git look into a nested repository, which has its own settings. */
const IN_THE_WAY =
  /^(-s$|--(name-|check|quiet|exit-code|no-patch|format|pretty|oneline|graph|relative|line-prefix|submodule|ignore-sub|show-sig))/;
const LISTING = ['--name-status', '-z', '--no-relative', '--ignore-submodules=all'];
const NOTHING_TO_SHOW = /unknown revision|bad revision|ambiguous argument|does not have any commits|no merge base/;

/** The arguments with which git lists the files whose lines this command would show. */
function listingOf([verb = '', ...args]: string[]): string[] | undefined {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const [options, paths] = [args.slice(0, end), args.slice(end)];
  const has = (flag: RegExp): boolean => options.some((option) => flag.test(option));
  if (verb === 'status') return has(/^(-[a-z]*v|--v)/) ? ['diff', ...LISTING, 'HEAD'] : undefined;
  if (!['diff', 'show', 'log'].includes(verb) || has(/^(--no-index|-L)/)) return undefined;
  if (!has(PATCH) && (verb === 'log' || has(SUMMARY))) return undefined;
  // `HEAD:src/a.ts` names its file, and is judged as any operand is.
  const namesFile = (word: string): boolean => /^[^-:][^:]*:/.test(word) && !word.includes(' ');
  const operands = options.filter((word) => !word.startsWith('-'));
  if (verb === 'show' && operands.length > 0 && operands.every(namesFile)) return undefined;
  const risky = riskyFlags(['git', verb, ...options]);
  const kept = options.filter((option) => !IN_THE_WAY.test(option) && !risky.includes(option));
  return [verb, ...LISTING, ...(verb === 'diff' ? [] : ['--format=']), ...kept, ...paths];
}

function showsRemotes([verb, ...args]: string[]): boolean {
  if (verb === 'remote') return args.some((arg) => /^(-v+|--verbose|get-url|show)$/.test(arg));
  if (verb === 'config') return args.some((arg) => /^(-l|--list|list|--get-regexp)$|url$/.test(arg));
  return verb === 'ls-remote' && args.includes('--get-url');
}

function folderOf(words: string[], cwd: string, home: string): string {
  const options = words.slice(0, words.length - withoutGitOptions(words).length + 1);
  const moves = options.filter((_, at) => options[at - 1] === '-C');
  return moves.reduce((folder, move) => realPath(absolutePath(move, folder, home)), cwd);
}

export interface GitOutput {
  /** The files whose lines it shows. Undefined if git could not say. */
  files: string[] | undefined;
  /** It shows an address with a password or token in it. */
  token?: boolean;
}

export async function gitOutputOf(situation: Situation, words: string[], cwd: string): Promise<GitOutput> {
  const { env, root, project, home, confined } = situation;
  const args = words[0] === 'git' ? withoutGitOptions(words).slice(1) : [];
  const question = showsRemotes(args) ? ['remote', '--verbose'] : listingOf(args);
  if (!question || !env) return { files: [] };
  const folder = folderOf(words, cwd, home);
  const top = isDirectory(folder) && nearestRepository(folder);
  // This git runs outside the sandbox, so it must not take its settings from a repository that was made inside.
  if (!top || (confined && ![root, project].map(nearestRepository).includes(top))) return { files: [] };

  const pinned = { GIT_DIR: join(top, '.git'), GIT_WORK_TREE: top, GIT_LITERAL_PATHSPECS: '0' };
  const workdir = { root: top, env: await env() };
  const { code, stdout, stderr } = await tryGit(workdir, ['-C', folder, ...question], {
    env: pinned,
    timeout: TIMEOUT_MS,
  });
  if (question[0] === 'remote') return { files: [], token: holdsToken(stdout.toString()) };
  if (code !== 0) return { files: NOTHING_TO_SHOW.test(stderr) ? [] : undefined };
  // Between the names stand letters such as M and R100.
  const names = [...new Set(stdout.toString().split(/\0|\n/))].filter((name) => !/^([A-Z]\d*)?$/.test(name));
  return { files: names.map((name) => join(top, name)) };
}
