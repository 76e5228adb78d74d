import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isDirectory } from '../../base/paths.ts';
import { git, tryGit, type Workdir } from './git.ts';

/** A folder of files together with the object store that can hold their versions. */
export interface Checkout extends Workdir {
  /** The folder that it was opened for: `root`, or a project below it. */
  folder: string;
  /** Holds the person's index. */
  gitDir: string;
  /** The same for all worktrees of a repository. */
  commonDir: string;
  /** False for a plain folder, whose object store is our own. */
  repository: boolean;
}

/** Variables that would point git at another repository, as when Coppice is started from a hook. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX|DIFF_OPTS)$/;

export function gitEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !REDIRECTING.test(name));
  return { ...Object.fromEntries(kept), GIT_TERMINAL_PROMPT: '0' };
}

/** The nearest folder at or above this one that has a `.git`, other than the sandbox's empty one. It starts no process. */
export function nearestRepository(folder: string): string | undefined {
  const entry = join(folder, '.git');
  if (existsSync(isDirectory(entry) ? join(entry, 'HEAD') : entry)) return folder;
  const parent = dirname(folder);
  return parent === folder ? undefined : nearestRepository(parent);
}

export async function openCheckout(folder: string, env: NodeJS.ProcessEnv): Promise<Checkout> {
  const asked = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
  const answer = await git({ root: folder, env }, asked);
  const [root = '', gitDir = '', commonDir = ''] = answer.split('\n').map((path) => resolve(path));
  return { root, folder, gitDir, commonDir, env, repository: true };
}

export async function isIgnored(checkout: Checkout, path: string): Promise<boolean> {
  const env = { GIT_LITERAL_PATHSPECS: '0' };
  return (await tryGit(checkout, ['check-ignore', '-q', '--', `./${path}`], { env })).code === 0;
}

/** `merge-tree --write-tree` came with 2.38. */
export async function isRecentGit(workdir: Workdir): Promise<boolean> {
  const [major = 0, minor = 0] = (await git(workdir, ['version'])).match(/\d+/g)?.map(Number) ?? [];
  return major > 2 || minor >= 38;
}
