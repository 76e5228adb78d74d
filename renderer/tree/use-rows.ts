import { useEffect, useMemo } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { isActive } from '#shared/status.ts';
import { useCall } from '../state/query.ts';
import type { SessionIndex } from '../state/session-index.ts';
import { useSessions } from '../state/sessions.ts';
import { useView } from '../state/view.ts';
import { expandLiveParents, isLive, useExpansion } from './expansion.ts';
import { type Row, rowsOf } from './rows.ts';

/** An archived session that works again comes back into view. */
function archivedIn({ byId }: SessionIndex): Set<string> {
  const ids = new Set<string>();
  for (const { id, archived, status } of byId.values()) if (archived && !isActive(status)) ids.add(id);
  return ids;
}

function liveProjectsIn({ byId }: SessionIndex): Set<string> {
  const projects = new Set<string>();
  for (const session of byId.values()) if (isLive(session)) projects.add(session.project);
  return projects;
}

/** The rows are built again when the tree's shape changes, not when a session's state does. */
export function useRows(): Row[] {
  const { data: listed } = useCall('projects.list', {});
  const current = useView(({ project }) => project);
  const live = useSessions(useShallow(liveProjectsIn));
  const archived = useSessions(useShallow(archivedIn));
  const children = useSessions((index) => index.children);
  const { chosen, automatic } = useExpansion();

  useEffect(() => {
    expandLiveParents(useSessions.getState());
    return useSessions.subscribe(expandLiveParents);
  }, []);

  return useMemo(() => {
    // Work in a folder that is not on the list, such as that of `coppice run`, shows all the same.
    const unlisted = [...live, ...(current ? [current] : [])].sort();
    const projects = [...new Set([...(listed ?? []).map(({ path }) => path), ...unlisted])];
    const index = { byId: useSessions.getState().byId, children };
    return rowsOf({ index, projects, archived, expanded: { ...automatic, ...chosen } });
  }, [listed, current, live, archived, children, chosen, automatic]);
}
