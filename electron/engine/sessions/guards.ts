import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import type { Config } from '../config/config.ts';
import type { Store } from '../store/store.ts';

/** The session, unless another process runs it. */
export function ownSession(store: Store, sessionId: string): Session {
  const session = store.get(sessionId);
  if (session.elsewhere) throw new Fault(`"${session.title}" is running in another Coppice process.`, 'usage');
  return session;
}

/** Whether the session's files are on another machine, so that nothing in its folder here is its work. */
export function isRemote(config: Config, { project, agent, external }: Session): boolean {
  return external !== undefined && config.settings(project).externalAgents[agent]?.cwd !== undefined;
}

/** Whether the session or anything below it could still change files. */
export function isBusy(store: Store, sessionId: string): boolean {
  return store.subtree(sessionId).some(({ status, commands }) => isActive(status) || commands?.length);
}

export function restingSession(store: Store, sessionId: string): Session {
  const session = ownSession(store, sessionId);
  if (isBusy(store, sessionId))
    throw new Fault(`"${session.title}" is still working. Wait for it, or stop it.`, 'usage');
  return session;
}
