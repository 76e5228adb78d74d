import type { ProcessIdentity } from '../../base/process-identity.ts';
import type { Entry } from '../../workspace/git/trees.ts';

export interface Worktree {
  /** The id of its session, or of the landing that tries merges in it. */
  id: string;
  project: string;
  path: string;
  /** The project's folder within it. */
  cwd: string;
  /** The checkout that it was made from. */
  origin: string;
  /** The commit that it was made from. Its branch goes with it only while it is at this commit. */
  start: string;
  branch?: string;
  port: number;
  maker?: ProcessIdentity;
  /** The files before the session's work. It has none while it is made or removed, and then holds nobody's work. */
  base?: string;
  /** Files in which a landing left conflict markers. */
  unresolved?: string[];
  /** Files that the person has committed to the branch. */
  committed?: string[];
  /** Files that an agent made with a file tool. Those that git ignores cannot land, so they keep the worktree. */
  created?: string[];
  /** Files that changed under a command such as `git reset --hard`. */
  reset?: string[];
  /** New files that the checks wrote. They are nobody's work for as long as they stay like this. */
  output?: [path: string, entry: Entry][];
}

export type ReadyWorktree = Worktree & { base: string };

export function isReady(worktree: Worktree | undefined): worktree is ReadyWorktree {
  return worktree?.base !== undefined;
}
