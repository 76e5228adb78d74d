import type { Session } from '#shared/session.ts';
import { type PermissionMode, permissionModeSchema } from '#shared/settings.ts';
import type { Host } from '../base/host.ts';
import type { Config } from '../config/config.ts';
import type { Store } from '../store/store.ts';
import { lacksSandbox } from '../workspace/sandbox/support.ts';

interface Deps {
  host: Pick<Host, 'env' | 'mode'>;
  store: Store;
  config: Config;
}

/** A session can be stricter than its parent, and never looser. */
export function chosenMode(deps: Deps, session: Session): PermissionMode {
  if (!session.parentId)
    return deps.host.mode ?? session.mode ?? deps.config.settings(session.project).permissions.mode;
  const inherited = chosenMode(deps, deps.store.get(session.parentId));
  return permissionModeSchema.options.find((mode) => mode === inherited || mode === session.mode) ?? inherited;
}

/** The mode that applies. Nothing runs unconfined under the name `sandbox`. */
export function modeOf(deps: Deps, session: Session): PermissionMode {
  const mode = chosenMode(deps, session);
  return mode === 'sandbox' && lacksSandbox(deps.host.env) ? 'edits' : mode;
}
