import { create } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import { messageOf } from '#shared/errors.ts';
import type { Push } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import { call, onPushes } from './bridge.ts';
import { type Rollup, rollUp } from './rollup.ts';
import { applyChanges, type Change, EMPTY_INDEX, pathOf, type SessionIndex, subtreeOf } from './session-index.ts';

export interface SessionsState extends SessionIndex {
  loaded: boolean;
  /** Why the list could not be read. */
  failure?: string;
}

/** The summary of every session, live. */
export const useSessions = create<SessionsState>(() => ({ ...EMPTY_INDEX, loaded: false }));

const pulses = new Map<string, number>();
/** Changes that came while the list was on its way, which may be older than they are. */
let overtaking: Change[] | undefined;

function receive(pushes: Push[]): void {
  const changes = pushes.filter((push) => push.type === 'commit');
  for (const push of pushes) {
    if (push.type === 'pulse') pulses.set(push.sessionId, push.at);
    if (push.type === 'stale' && 'sessions.list'.startsWith(push.topic)) void loadSessions();
  }
  if (changes.length === 0) return;
  for (const id of changes.flatMap(({ removed }) => removed)) pulses.delete(id);
  overtaking?.push(...changes);
  useSessions.setState((index) => applyChanges(index, changes));
}

export async function loadSessions(): Promise<void> {
  const since: Change[] = [];
  overtaking = since;
  try {
    const sessions = await call('sessions.list', {});
    if (overtaking !== since) return;
    const index = applyChanges(EMPTY_INDEX, [{ sessions, removed: [] }, ...since]);
    useSessions.setState({ ...index, loaded: true, failure: undefined });
  } catch (error) {
    useSessions.setState({ failure: messageOf(error) });
  } finally {
    if (overtaking === since) overtaking = undefined;
  }
}

export function followSessions(): void {
  onPushes(receive);
  void loadSessions();
}

/** When the session last began a step or produced output. Pulses cause no render, so read this on the clock's tick. */
export function lastHeard(session: Session): number {
  return Math.max(session.statusSince, pulses.get(session.id) ?? 0);
}

export function getSession(id: string | undefined): Session | undefined {
  return id === undefined ? undefined : useSessions.getState().byId.get(id);
}

export function useSession(id: string | undefined): Session | undefined {
  return useSessions(({ byId }) => (id === undefined ? undefined : byId.get(id)));
}

/** Renders again only when what `pick` returns changes, compared shallowly. */
export function useSessionValue<Value>(id: string | undefined, pick: (session: Session) => Value): Value | undefined {
  return useSessions(
    useShallow(({ byId }) => {
      const session = id === undefined ? undefined : byId.get(id);
      return session && pick(session);
    }),
  );
}

/** The session and its descendants, each parent before its children. */
export function useSubtree(id: string): Session[] {
  return useSessions(useShallow((index) => subtreeOf(index, id)));
}

/** The titles from the root down to the session. */
export function usePathTitles(id: string): string[] {
  return useSessions(useShallow((index) => pathOf(index, id).map(({ title }) => title)));
}

export function useRollup(id: string): Rollup {
  return useSessions(useShallow((index) => rollUp(subtreeOf(index, id))));
}

/** The ids of the session and its descendants, each parent before its children. */
export function useSubtreeIds(id: string): string[] {
  return useSessions(useShallow((index) => subtreeOf(index, id).map((session) => session.id)));
}
