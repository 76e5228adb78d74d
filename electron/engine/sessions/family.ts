import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import type { Store } from '../store/store.ts';

/** How long anybody waits for background commands alone, so that a dev server blocks nobody for ever. */
export const COMMAND_WAIT_MS = 20_000;

/** An agent can address its own children only. */
export function childOf(store: Store, parent: Session, sessionId: string): Session {
  const child = store.find(sessionId);
  if (child?.parentId === parent.id) return child;
  const own = store.children(parent.id).map(({ id, title }) => `${id} (${title})`);
  throw new Fault(
    `"${sessionId}" is not one of your subagents. ${own.length > 0 ? `Yours are: ${own.join(', ')}.` : 'You have none.'}`,
  );
}

/** Since when these sessions have waited for nothing but background commands, if that is all that is left of them. */
export function onlyCommandsSince(sessions: Session[]): number | undefined {
  const active = sessions.filter(({ status }) => isActive(status));
  if (active.length === 0 || active.some(({ status }) => status.kind !== 'waiting' || status.on === 'landing'))
    return undefined;
  return Math.max(...sessions.map(({ statusSince }) => statusSince));
}
