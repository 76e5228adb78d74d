// Tells a failure that no edit of the agent's can fix from one of its work.
import { posix } from 'node:path';
import type { CheckRun } from '#shared/landing.ts';
import { splitNul, tryGit, type Workdir } from '../../workspace/git/git.ts';
import { changesBetween } from '../../workspace/git/trees.ts';
import { BLOCKED } from '../sandbox/prompts.ts';

const PROGRAMS = [
  /^\S*sh:(?: line)?(?: \d+:)? (\S+): (?:command )?not found$/m,
  /command not found: (\S+)/,
  /^make(?:\[\d+\])?: (\S+): No such file or directory/m,
  /^\S*env: [‘']?([^\s:’']+)[’']?: No such file or directory/m,
];
const PACKAGES = [/Error\b.*Cannot find (?:module|package) '((?:@[\w.-]+\/)?\w[\w.-]*)[/']/, /No module named '?(\w+)/];
const CONDITIONS: [RegExp, string][] = [
  [/No space left on device|\bENOSPC\b/, 'The disk is full.'],
  [/Read-only file system|\bEROFS\b/, 'It writes to a place that is read-only.'],
  [
    /\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH)\b|Could not resolve host|Temporary failure in name resolution/,
    'The network cannot be reached.',
  ],
  [/Cannot connect to the Docker daemon/, 'Docker is not running.'],
];
/** A test that ran and disagreed may quote any of the above. */
const ASSERTION = /AssertionError|\bexpect\(|^E +assert\b/m;

/** What a failed command's output says of its environment, if that is where it failed. */
export function environmentIn(output: string, exitCode: number | undefined): Pick<CheckRun, 'environment' | 'lacks'> {
  if (ASSERTION.test(output)) return {};
  const named = (patterns: RegExp[]): string | undefined =>
    patterns.map((pattern) => pattern.exec(output)?.[1]).find(Boolean);
  const [program, library] = [named(PROGRAMS), named(PACKAGES)];
  if (program) return { environment: `The program ${program} was not found.`, lacks: posix.basename(program) };
  if (library) return { environment: `The package ${library} is not installed.`, lacks: library };
  if (exitCode === 127) return { environment: 'A program that it runs was not found.' };
  if (output.includes(`[${BLOCKED}`)) return { environment: 'The sandbox blocked a host or port that it connects to.' };
  const environment = CONDITIONS.find(([pattern]) => pattern.test(output))?.[1];
  return environment ? { environment } : {};
}

/** Gives a failure back to the work between two trees, if that removed what is missing or was the first to ask for it. */
export async function withBlame(workdir: Workdir, failure: CheckRun, from: string, to: string): Promise<CheckRun> {
  const { environment, lacks, ...ofTheWork } = failure;
  if (!lacks) return failure;
  const mentions = async (tree: string): Promise<string[]> => {
    const { stdout } = await tryGit(workdir, ['grep', '-lzwIF', '-e', lacks, tree]);
    return splitNul(stdout.toString()).map((found) => found.slice(tree.length + 1));
  };
  const [before, after, changes] = await Promise.all([mentions(from), mentions(to), changesBetween(workdir, from, to)]);
  const deleted = changes.flatMap((change) => (change.after ? [] : change.path.split('/')));
  const removed = deleted.some((name) => name === lacks || posix.parse(name).name === lacks);
  const dropped = before.some((path) => !after.includes(path));
  const introduced = before.length === 0 && after.length > 0;
  return removed || ((dropped || introduced) && !failure.command.includes(lacks)) ? ofTheWork : failure;
}
