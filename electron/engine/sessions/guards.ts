import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import type { Core } from '../core.ts';

/** The session, unless another process runs it. */
export function ownSession(core: Core, sessionId: string): Session {
  const session = core.store.get(sessionId);
  if (session.elsewhere) throw new Fault(`"${session.title}" is running in another Coppice process.`, 'usage');
  return session;
}

/** Whether the session's files are on another machine, so that nothing in its folder here is its work. */
export function isRemote(core: Core, { project, agent, external }: Session): boolean {
  return external !== undefined && core.config.settings(project).externalAgents[agent]?.cwd !== undefined;
}

/** Whether the session or anything below it could still change files. */
export function isBusy(core: Core, sessionId: string): boolean {
  return core.store.subtree(sessionId).some(({ status, commands }) => isActive(status) || commands?.length);
}

export function restingSession(core: Core, sessionId: string): Session {
  const session = ownSession(core, sessionId);
  if (isBusy(core, sessionId))
    throw new Fault(`"${session.title}" is still working. Wait for it, or stop it.`, 'usage');
  return session;
}
