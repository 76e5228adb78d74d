import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { isActive, isAtWork } from '#shared/status.ts';
import type { Config } from '../config/config.ts';
import type { Store } from '../store/store.ts';

/** The session, unless another process runs it. */
export function ownSession(store: Store, sessionId: string): Session {
  const session = store.get(sessionId);
  if (session.elsewhere) throw new Fault(`"${session.title}" is running in another Coppice process.`, 'usage');
  return session;
}

/** Whether the session's files are only on another machine, so that nothing in its folder here is its work. */
export function isRemote(config: Config, { project, agent, external, isolation }: Session): boolean {
  if (external?.nested && external.remoteFolder) return true;
  return external !== undefined && !isolation && config.settings(project).externalAgents[agent]?.cwd !== undefined;
}

/** Whether the session or anything below it could still change files, if only through a background command. */
export function isBusy(store: Store, sessionId: string): boolean {
  return store.subtree(sessionId).some(({ status, commands }) => isActive(status) || commands?.length);
}

/** Whether an agent is at work in the session or below it. A dev server that one has left running does not count. */
export function isWorking(store: Store, sessionId: string): boolean {
  return store.subtree(sessionId).some(({ status }) => isAtWork(status));
}

export function restingSession(store: Store, sessionId: string): Session {
  const session = ownSession(store, sessionId);
  if (isWorking(store, sessionId))
    throw new Fault(`"${session.title}" is still working. Wait for it, or stop it.`, 'usage');
  return session;
}
