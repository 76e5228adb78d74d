import type { CheckRun } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { Config } from '../../config/config.ts';
import type { Store } from '../../store/store.ts';
import type { History } from '../undo/history.ts';
import { scratchWorktree } from '../worktrees/scratch.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import { type CheckQueue, failureOf } from './check-queue.ts';
import { hasPassed, rememberRuns } from './passes.ts';

export interface ScratchDeps {
  store: Store;
  config: Config;
  history: History;
  worktrees: Worktrees;
  checkQueue: CheckQueue;
}

interface Request {
  /** Names the scratch worktree, which the caller removes. */
  id: string;
  /** The session on whose behalf the commands run. */
  session: Session;
  /** The folder whose dependencies they get. */
  folder: string;
  commands: readonly string[];
  signal: AbortSignal;
}

export interface ScratchChecks {
  /** Whether the commands have passed on this tree before, in any folder. */
  hasPassed(tree: string): boolean;
  /** Runs the commands on a tree, at most once, and returns the one that failed. Calls must not overlap. */
  run(tree: string): Promise<CheckRun | undefined>;
  /** Sentences on what the scratch worktree lacks. */
  missing: string[];
}

/** Checks trees away from anybody's files, in one worktree that is made for the first of them. */
export function scratchChecks(deps: ScratchDeps, { commands, ...request }: Request): ScratchChecks {
  const { store, history, checkQueue } = deps;
  const { session, signal } = request;
  const hold = scratchWorktree(deps, { ...request, runSetup: (as, command) => checkQueue.runNow(as, command, signal) });
  const failures = new Map<string, CheckRun | undefined>();

  async function runOn(tree: string): Promise<CheckRun | undefined> {
    const scratch = await hold(tree);
    checks.missing = scratch.missing;
    if (scratch.failure) return scratch.failure;
    const runs = await checkQueue.inTurn(scratch.session, signal, (run) => run(commands));
    // A failure here may be the scratch worktree's own, so it takes back no pass.
    if (!failureOf(runs)) rememberRuns(store, session, tree, runs, history.now());
    return failureOf(runs);
  }

  const checks: ScratchChecks = {
    hasPassed: (tree) => hasPassed(store, session, tree, commands),
    run: async (tree) => {
      if (!failures.has(tree)) failures.set(tree, await runOn(tree));
      return failures.get(tree);
    },
    missing: [],
  };
  return checks;
}
