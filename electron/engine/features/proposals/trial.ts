import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ChecksTrial } from '#shared/api/proposals.ts';
import type { CheckRun } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { newId } from '../../base/ids.ts';
import type { Config } from '../../config/config.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import { snapshot } from '../../workspace/git/snapshot.ts';
import type { CommandSandbox } from '../../workspace/run-command.ts';
import { type CheckQueue, failureOf } from '../checks/check-queue.ts';
import { ignoredPaths } from '../worktrees/ignored-files.ts';
import { scratchWorktree } from '../worktrees/scratch.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';

export interface TrialDeps {
  config: Config;
  checkouts: Checkouts;
  worktrees: Worktrees;
  checkQueue: CheckQueue;
  sandbox: CommandSandbox;
}

/** What tools leave behind, and no check needs. */
const LEFTOVER = /(^|\/)(__pycache__|\.DS_Store|\.idea|\.vscode|\.?coverage|[^/]*cache|[^/]*\.log)$/;

/**
 * Runs the project's checks on the person's files as a landing would, in a scratch worktree. Only a failure is run
 * again in their own folder, which tells a red suite from a worktree that lacks something.
 */
export async function tryChecks(
  deps: TrialDeps,
  session: Session,
  signal: AbortSignal,
  progress: (activity: string) => void,
): Promise<ChecksTrial> {
  const { config, checkouts, worktrees, checkQueue } = deps;
  const { project } = session;
  const { checks } = config.settings(project);
  const confined = deps.sandbox.confines(session);

  function failureIn(cwd: string, where: string): Promise<CheckRun | undefined> {
    progress('Waiting for other checks to end');
    return checkQueue.inTurn({ ...session, cwd }, signal, async (run) => {
      for (const command of checks) {
        progress(`Running \`${command}\` ${where}`);
        const failure = failureOf(await run([command]));
        if (failure) return failure;
      }
      return undefined;
    });
  }

  function runSetup(as: Session, command: string): Promise<CheckRun> {
    progress(`Setting up with \`${command}\``);
    return checkQueue.runNow(as, command, signal);
  }

  const checkout = await checkouts.findRepository(project);
  if (!checkout) {
    const failure = await failureIn(project, 'in your folder');
    return failure ? { kind: 'failed', failure, confined } : { kind: 'passed' };
  }
  const id = newId('trial');
  try {
    const hold = scratchWorktree(deps, { id, session, folder: project, signal, runSetup });
    const scratch = await hold(await snapshot(checkout));
    if (scratch.failure) return { kind: 'setup-failed', failure: scratch.failure, confined };
    const failure = await failureIn(scratch.session.cwd, 'on a copy of your files');
    if (!failure) return { kind: 'passed' };
    const isLacking = (path: string): boolean => !LEFTOVER.test(path) && !existsSync(join(scratch.session.cwd, path));
    const ignored = (await ignoredPaths({ root: project, env: checkout.env })).filter(isLacking);
    const own = await failureIn(project, 'in your folder');
    if (own) return { kind: 'failed', failure: own, confined };
    return { kind: 'failed-in-worktree', failure, ignored: ignored.slice(0, 100), missing: scratch.missing };
  } finally {
    await worktrees.remove(id);
  }
}
