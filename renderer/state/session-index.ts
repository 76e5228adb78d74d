import type { Session } from '#shared/session.ts';

export interface SessionIndex {
  byId: ReadonlyMap<string, Session>;
  /** Child ids by parent id, as they were started. The map changes only when a session comes or goes. */
  children: ReadonlyMap<string, readonly string[]>;
}

export const EMPTY_INDEX: SessionIndex = { byId: new Map(), children: new Map() };

export interface Change {
  sessions: Session[];
  removed: string[];
}

function childrenIn(sessions: Iterable<Session>): Map<string, string[]> {
  const children = new Map<string, string[]>();
  for (const { id, parentId } of [...sessions].sort((a, b) => a.order - b.order)) {
    if (parentId === undefined) continue;
    const siblings = children.get(parentId);
    if (siblings) siblings.push(id);
    else children.set(parentId, [id]);
  }
  return children;
}

/** A summary that is older than the one held is ignored, since a list and a push can overtake each other. */
export function applyChanges(index: SessionIndex, changes: Change[]): SessionIndex {
  const byId = new Map(index.byId);
  let reshaped = false;
  for (const { sessions, removed } of changes) {
    for (const session of sessions) {
      const held = byId.get(session.id);
      if (!held) reshaped = true;
      if (!held || held.eventCount <= session.eventCount) byId.set(session.id, session);
    }
    for (const id of removed) if (byId.delete(id)) reshaped = true;
  }
  return { byId, children: reshaped ? childrenIn(byId.values()) : index.children };
}

/** The session and its descendants, each parent before its children. */
export function subtreeOf(index: SessionIndex, id: string): Session[] {
  const session = index.byId.get(id);
  if (!session) return [];
  return [session, ...(index.children.get(id) ?? []).flatMap((child) => subtreeOf(index, child))];
}

/** From the root down to the session. */
export function pathOf(index: SessionIndex, id: string | undefined): Session[] {
  const session = id === undefined ? undefined : index.byId.get(id);
  return session ? [...pathOf(index, session.parentId), session] : [];
}
