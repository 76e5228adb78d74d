import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import { pathOf, type SessionIndex } from '../state/session-index.ts';

interface Expansion {
  /** What the person opened or closed, by row key. It outlasts the window and wins over `automatic`. */
  chosen: Record<string, boolean>;
  /** The ancestors of sessions that have worked since the page loaded. They stay open when the work ends. */
  automatic: Record<string, boolean>;
}

export const useExpansion = create<Expansion>()(
  persist((): Expansion => ({ chosen: {}, automatic: {} }), {
    name: 'coppice.tree',
    partialize: ({ chosen }) => ({ chosen }),
  }),
);

const all = (keys: string[], value: boolean): Record<string, boolean> =>
  Object.fromEntries(keys.map((key) => [key, value]));

export function setExpanded(keys: string[], expanded: boolean): void {
  useExpansion.setState(({ chosen }) => ({ chosen: { ...chosen, ...all(keys, expanded) } }));
}

/** Whether the session is at work, or was until a crash that the person has not dealt with. */
export function isLive({ status, dismissed, archived }: Session): boolean {
  return isActive(status) || (status.kind === 'interrupted' && !dismissed && !archived);
}

export function expandLiveParents(index: SessionIndex): void {
  const { automatic } = useExpansion.getState();
  const opened: string[] = [];
  for (const session of index.byId.values()) {
    if (session.parentId === undefined || automatic[session.parentId]) continue;
    // A quick child starts and ends between two pushes, and is never seen at work.
    const isNew = session.createdAt > performance.timeOrigin;
    if (isNew || isLive(session)) opened.push(...pathOf(index, session.parentId).map(({ id }) => id));
  }
  if (opened.length > 0) useExpansion.setState({ automatic: { ...automatic, ...all(opened, true) } });
}
