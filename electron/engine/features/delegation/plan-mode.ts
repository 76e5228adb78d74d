// What the mode `plan` asks of a tree beyond its permissions, and how the tree leaves it.
import { Fault } from '#shared/errors.ts';
import type { Session, SessionSeed } from '#shared/session.ts';
import type { PermissionMode } from '#shared/settings.ts';
import type { Host } from '../../base/host.ts';
import type { Config } from '../../config/config.ts';
import { chosenMode } from '../../sessions/mode.ts';
import type { Store } from '../../store/store.ts';
import { lacksSandbox } from '../../workspace/sandbox/support.ts';

export interface PlanDeps {
  host: Pick<Host, 'answers' | 'env' | 'mode' | 'defaultMode'>;
  store: Store;
  config: Config;
}

export function isPlanning(deps: PlanDeps, session: Session): boolean {
  return chosenMode(deps, session) === 'plan';
}

/** The mode that the person's sessions usually work in. */
export function workingMode({ host, config }: PlanDeps, { project }: Session): PermissionMode {
  const { mode } = config.settings(project).permissions;
  const usual = mode === 'plan' ? (host.defaultMode ?? 'edits') : mode;
  return usual === 'sandbox' && lacksSandbox(host.env) ? 'edits' : usual;
}

/** Puts `mode` in place of each choice of `plan` from the root down to the session. */
export function stopPlanning(deps: PlanDeps, session: Session, mode: PermissionMode): void {
  if (session.parentId) stopPlanning(deps, deps.store.get(session.parentId), mode);
  if (isPlanning(deps, session)) deps.store.set(session.id, { key: 'mode', value: mode });
}

/** A worktree is a new branch, and its set-up is a command. */
export function refuseWorktreeWhilePlanning(deps: PlanDeps, { parentId, isolation }: SessionSeed): void {
  if (isolation && parentId && isPlanning(deps, deps.store.get(parentId)))
    throw new Fault(
      'Nothing is changed in the mode plan, so it makes no worktree. Start it without isolation.',
      'usage',
    );
}
