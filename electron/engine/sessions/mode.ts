import type { Session } from '#shared/session.ts';
import { type PermissionMode, permissionModeSchema } from '#shared/settings.ts';
import type { Core } from '../core.ts';

/** A session can be stricter than its parent, and never looser. */
export function modeOf(core: Core, session: Session): PermissionMode {
  if (!session.parentId) {
    return core.host.auto ? 'auto' : (session.mode ?? core.config.settings(session.project).permissions.mode);
  }
  const inherited = modeOf(core, core.store.get(session.parentId));
  return permissionModeSchema.options.find((mode) => mode === inherited || mode === session.mode) ?? inherited;
}
