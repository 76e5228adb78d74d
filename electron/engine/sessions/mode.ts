import type { Session } from '#shared/session.ts';
import { type PermissionMode, permissionModeSchema } from '#shared/settings.ts';
import type { Host } from '../base/host.ts';
import type { Config } from '../config/config.ts';
import type { Store } from '../store/store.ts';

/** A session can be stricter than its parent, and never looser. */
export function modeOf(
  deps: { host: Pick<Host, 'mode'>; store: Store; config: Config },
  session: Session,
): PermissionMode {
  if (!session.parentId) {
    return deps.host.mode ?? session.mode ?? deps.config.settings(session.project).permissions.mode;
  }
  const inherited = modeOf(deps, deps.store.get(session.parentId));
  return permissionModeSchema.options.find((mode) => mode === inherited || mode === session.mode) ?? inherited;
}
