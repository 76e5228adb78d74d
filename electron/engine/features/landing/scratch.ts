import type { Session } from '#shared/session.ts';
import { changesBetween } from '../../workspace/git/trees.ts';
import { resetFiles } from '../../workspace/git/worktree.ts';
import { failureOf } from '../checks/check-queue.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import type { LandingDeps } from './journal.ts';
import type { Judge } from './trial.ts';

/** Files whose change makes what the setup command installed out of date. */
const MANIFEST =
  /(^|\/)(package\.json|[^/]*[.-]lock(\.json|\.yaml|b)?|requirements[^/]*\.txt|pyproject\.toml|Cargo\.toml|go\.(mod|sum)|Gemfile|composer\.json|pom\.xml|\.gitmodules)$/;

interface Bench {
  /** Names the scratch worktree, which the caller removes. */
  id: string;
  /** The session on whose behalf the commands run. */
  session: Session;
  folder: string;
  signal: AbortSignal;
  progress(activity: string): void;
}

/** Runs the project's checks on trees, in one worktree that is made when the first is asked about. */
export function scratchJudge({ config, worktrees, checkQueue }: LandingDeps, bench: Bench): Judge {
  const { id, session, folder, signal } = bench;
  const { checks, worktrees: settings } = config.settings(session.project);
  let scratch: Worktree | undefined;
  let setUpFor: string | undefined;

  return async (tree, what) => {
    signal.throwIfAborted();
    bench.progress(`checking ${what}`);
    scratch ??= await worktrees.make(id, session.project, folder, { tree });
    const checkout = await worktrees.checkout(scratch);
    await resetFiles(checkout, tree);
    const changes = setUpFor ? await changesBetween(checkout, setUpFor, tree) : undefined;
    const outdated = changes?.some(({ path }) => MANIFEST.test(path)) ?? true;
    return checkQueue.inTurn({ ...session, cwd: scratch.cwd }, signal, async (run) => {
      if (settings.setup && outdated) {
        const failure = failureOf(await run([settings.setup]));
        setUpFor = failure ? undefined : tree;
        if (failure) return failure;
      }
      return failureOf(await run(checks));
    });
  };
}
