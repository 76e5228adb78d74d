import { type CheckRun, listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { Config } from '../../config/config.ts';
import { changesBetween } from '../../workspace/git/trees.ts';
import { resetFiles } from '../../workspace/git/worktree.ts';
import type { Worktree } from './worktree.ts';
import type { Worktrees } from './worktrees.ts';

/** Files whose change can make the installed dependencies out of date. */
const MANIFEST =
  /(^|\/)(package\.json|[^/]*[.-]lock(\.json|\.yaml|b)?|requirements[^/]*\.txt|pyproject\.toml|Cargo\.toml|go\.(mod|sum)|Gemfile|composer\.json|pom\.xml|\.gitmodules)$/;

interface Request {
  /** Names the worktree, which the caller removes with `worktrees.remove`. */
  id: string;
  /** The session on whose behalf commands run. */
  session: Session;
  /** The folder whose dependencies it gets. */
  folder: string;
  signal: AbortSignal;
  runSetup(session: Session, command: string): Promise<CheckRun>;
}

export interface Scratch {
  /** The session as if it worked there, to run commands with. */
  session: Session;
  /** The set-up command, if it failed. */
  failure?: CheckRun;
  /** Sentences on what the worktree lacks, which may explain a failed check. */
  missing: string[];
}

/** Returns the function that makes one worktree hold a tree, ready for checks. Calls must not overlap. */
export function scratchWorktree(
  { config, worktrees }: { config: Config; worktrees: Worktrees },
  { id, session, folder, signal, runSetup }: Request,
): (tree: string) => Promise<Scratch> {
  const { setup } = config.settings(session.project).worktrees;
  let worktree: Worktree | undefined;
  let setUpFor: string | undefined;

  async function manifestsChanged(scratch: Worktree, from: string, to: string): Promise<string[]> {
    const changes = await changesBetween(await worktrees.checkout(scratch), from, to);
    return changes.map(({ path }) => path).filter((path) => MANIFEST.test(path));
  }

  return async (tree) => {
    signal.throwIfAborted();
    if (worktree) await resetFiles(await worktrees.checkout(worktree), tree);
    else worktree = await worktrees.make(id, session.project, folder, { tree, signal });
    const scratch = { session: { ...session, cwd: worktree.cwd }, missing: worktree.missing ?? [] };
    if (!setup) {
      const changed = worktree.copied?.length ? await manifestsChanged(worktree, worktree.start, tree) : [];
      const note = `No set-up command installs what the changes to ${listOf(changed)} may need.`;
      return changed.length > 0 ? { ...scratch, missing: [...scratch.missing, note] } : scratch;
    }
    if (setUpFor && (await manifestsChanged(worktree, setUpFor, tree)).length === 0) return scratch;
    const run = await runSetup(scratch.session, setup);
    setUpFor = run.passed ? tree : undefined;
    return run.passed ? scratch : { ...scratch, failure: run };
  };
}
