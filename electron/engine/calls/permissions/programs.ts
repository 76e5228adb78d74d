const set = (names: string): Set<string> => new Set(names.split(/\s+/));

/** They run whatever they are given, so allowing one by name would allow everything. */
const INTERPRETER =
  /^(sh|bash|zsh|dash|ksh|fish|csh|tcsh|pwsh|powershell|cmd|node|nodejs|deno|bun|tsx|ts-node|python[\d.]*|py|pypy\d?|ruby|perl|php|lua|Rscript|osascript|[gmn]?awk|npx|bunx|pnpx|uvx|source|\.)$/;
const WRAPPERS = set(
  'sudo doas su env xargs eval exec command builtin time timeout nice nohup setsid stdbuf watch flock parallel ssh busybox trap coproc',
);

const READERS = set(
  `ls cat head tail wc nl tac cut tr sort uniq comm cmp diff file stat du df tree find grep egrep fgrep rg pwd cd which
  basename dirname realpath readlink echo printf true false sleep uname whoami date md5sum sha1sum sha256sum shasum`,
);
const GIT_READERS = set(
  'status diff log show blame grep rev-parse rev-list ls-files ls-tree cat-file describe shortlog merge-base show-ref',
);
/** Commands that list when given only these words, and change things when given others. */
const GIT_LISTERS: Record<string, RegExp> = {
  branch: /^(-[arv]+|--(all|remotes|list|show-current|verbose))?$/,
  tag: /^(-l|--list)?$/,
  remote: /^(-v)?$/,
  stash: /^list$/,
  worktree: /^list$/,
};

/** Flags that write or run something, or read files that are not named. Long ones can often be abbreviated. */
const RISKY_FLAGS: Record<string, RegExp> = {
  find: /^-(exec|ok|delete|fprint|fls|follow|files0|[LH]$)/,
  rg: /^(--(pre|hostname-bin|search-zip|follow)|-[a-zA-Z]*[zL])/,
  grep: /^(--der|-[a-zA-Z]*[RS])/,
  sort: /^(--(o|co|t|fil)|-[a-zA-Z]*[oT])/,
  tree: /^-[a-zA-Z]*[oRl]/,
  file: /^(--(co|fi)|-[a-zA-Z]*[Cf])/,
  wc: /^--f/,
  du: /^--f/,
  date: /^(--[sf]|-[a-zA-Z]*[sf]|\d)/,
  printf: /^-v/,
  sed: /^(--[if]|-[a-zA-Z]*[if])/,
  tar: /^(--(to-command|checkpoint-action|use-compress|rsh-command)|-[a-zA-Z]*[IF])/,
  git: /^(--(ou|ext-|textc|filters|op|exe|upload-p|receive-p|config|git-dir|work-tree)|-[a-zA-Z]*O|-x$)/,
  npm: /^--(script-shell|node-options|userconfig)/,
  go: /^--?(exec|toolexec|vettool)/,
  make: /^(--eval|-E)/,
};

/** `/usr/bin/git` and `git.exe` are both `git`. */
export function programName(word = ''): string {
  return word.replace(/^.*[\\/]/, '').replace(/\.(exe|cmd|bat)$/i, '');
}

export function runsAnything(program: string): boolean {
  return INTERPRETER.test(program) || WRAPPERS.has(program);
}

/** Flags that give an interpreter one job, as a script would. */
const JOB_FLAG = /^--(test|check|version)$/;

/** False for an interpreter or a wrapper that these words leave free to run anything. */
export function namesItsJob([program, ...args]: string[]): boolean {
  return !runsAnything(programName(program)) || args.some((arg) => !arg.startsWith('-') || JOB_FLAG.test(arg));
}

/** Leaves out the options between `git` and its subcommand. */
export function withoutGitOptions(words: string[]): string[] {
  if (words[0] !== 'git') return words;
  let at = 1;
  while (words[at]?.startsWith('-')) at += /^(-[Cc]|--(git-dir|work-tree|namespace))$/.test(words[at] ?? '') ? 2 : 1;
  return ['git', ...words.slice(at)];
}

export function riskyFlags(words: string[]): string[] {
  const program = programName(words[0]).replace(/^[ef]grep$/, 'grep');
  const args = words.slice(1);
  // The flags after an interpreter's script are the script's own.
  if (runsAnything(program)) {
    const script = args.findIndex((arg) => !arg.startsWith('-'));
    const own = args.slice(0, script < 0 ? undefined : script);
    return own.filter((arg) => /^(-[a-z]*[cep]|--(eval|print|command).*)$/.test(arg));
  }
  const gitOptions = args.slice(0, words.length - withoutGitOptions(words).length);
  const pattern = Object.hasOwn(RISKY_FLAGS, program) ? RISKY_FLAGS[program] : undefined;
  return [...gitOptions.filter((option) => option !== '--no-pager'), ...args.filter((arg) => pattern?.test(arg))];
}

/** Whether the command, given that it has no risky flag, changes nothing. */
export function onlyReads(words: string[]): boolean {
  const [program = '', ...args] = withoutGitOptions(words);
  if (program === 'git') {
    const [subcommand = '', ...rest] = args;
    const lister = Object.hasOwn(GIT_LISTERS, subcommand) ? GIT_LISTERS[subcommand] : undefined;
    return (
      GIT_READERS.has(subcommand) ||
      (lister !== undefined && (rest.length ? rest : ['']).every((arg) => lister.test(arg)))
    );
  }
  // A sed script can write and execute, so only the printing of a range of lines counts.
  if (program === 'sed') {
    return (
      args[0] === '-n' && /^\d+(,(\d+|\$))?p$/.test(args[1] ?? '') && !args.slice(2).some((arg) => arg.startsWith('-'))
    );
  }
  // Its second operand is a file to write.
  if (program === 'uniq') return args.every((arg) => /^-[a-z]+$/.test(arg));
  if (['node', 'npm', 'python', 'python3', 'cargo'].includes(program)) return args.join(' ') === '--version';
  return READERS.has(program);
}

const SUBCOMMAND = /^[a-z][\w:-]*$/;
const HAS_SUBCOMMANDS = set(
  'git gh npm pnpm yarn bun deno cargo go dotnet docker kubectl make just mvn gradle gradlew uv pip pip3 poetry bundle rake composer brew apt apt-get terraform swift mix',
);
const HAS_THIRD_WORD = /^(\S+ (run|run-script|exec|dlx|x|compose|stash|remote|worktree)|gh \S+)$/;
const DESTRUCTIVE = set('rm rmdir mv dd chmod chown kill pkill killall curl wget scp rsync sed');

const RUNS_MANY_TARGETS = set('make just mvn mvnw gradle gradlew rake');

/** Whether a further word could give the command another victim, as in `rm -r build src`. */
export function takesFurtherTargets([program, ...args]: string[]): boolean {
  return DESTRUCTIVE.has(programName(program)) && args.some((arg) => !arg.startsWith('-'));
}

/** Whether more words after a check, such as the name of a test file, leave it the same job. */
export function staysTheSameJob(check: string[]): boolean {
  const name = programName(check[0]);
  return !RUNS_MANY_TARGETS.has(name) && (check.length > 1 || !HAS_SUBCOMMANDS.has(name));
}

/** Whether the command changes all that is in the folders which it names. */
export function changesFolders(words: string[]): boolean {
  const [program = '', ...args] = words;
  if (program === 'git') return ['rm', 'mv'].includes(args[0] ?? '');
  if (program === 'find') return args.includes('-delete');
  return (
    program === 'mv' || (/^(rm|chmod|chown)$/.test(program) && args.some((arg) => /^(--r|-[a-zA-Z]*[rR])/.test(arg)))
  );
}

/** The words that "always allow" would remember: enough to name the job, as `npm run build` does. */
export function usualPrefix(words: string[]): string[] {
  const program = programName(words[0]);
  if (DESTRUCTIVE.has(program) || WRAPPERS.has(program)) return words;
  if (HAS_SUBCOMMANDS.has(program) || INTERPRETER.test(program)) {
    const length = words[1] === '-m' || HAS_THIRD_WORD.test(words.slice(0, 2).join(' ')) ? 3 : 2;
    const last = words[length - 1] ?? '-';
    const named = INTERPRETER.test(program) ? !last.startsWith('-') || JOB_FLAG.test(last) : SUBCOMMAND.test(last);
    return named ? words.slice(0, length) : words;
  }
  return words.slice(0, 1);
}
