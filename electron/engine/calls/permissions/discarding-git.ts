import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

/** Whether these words, without git's own options, could throw away or put aside uncommitted work in one of `cwds`. */
export function discardsWork([program, verb, ...args]: string[], cwds: string[]): boolean {
  if (program !== 'git') return false;
  // Git takes any start of a long option, and short ones run together.
  const has = (long: string, short?: string): boolean =>
    args.some((arg) =>
      arg.startsWith('--') ? arg.length > 2 && long.startsWith(arg) : !!short && arg[0] === '-' && arg.includes(short),
    );
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const mayBeFile = (word: string): boolean =>
    /[$`*?[:]/.test(word) || cwds.some((cwd) => existsSync(resolve(cwd, word)));
  switch (verb) {
    case 'checkout':
      if (has('--force', 'f') || has('--patch', 'p') || args.some((arg) => /^--($|pathspec)/.test(arg))) return true;
      return !args.some((arg) => /^-\w*[bB]$/.test(arg)) && (operands.length !== 1 || operands.some(mayBeFile));
    case 'switch':
      return has('--force', 'f') || has('--discard-changes');
    case 'restore':
      return !has('--staged', 'S') || has('--worktree', 'W');
    case 'reset':
      return has('--hard') || has('--merge');
    case 'clean':
      return !has('--dry-run', 'n');
    case 'stash':
      return !['list', 'show', 'apply', 'pop', 'create'].includes(args[0] ?? '');
    case 'rm':
    case 'checkout-index':
    case 'submodule':
      return has('--force', 'f');
    case 'apply':
      return has('--reverse', 'R');
    case 'read-tree':
      return has('--reset');
    default:
      return false;
  }
}
