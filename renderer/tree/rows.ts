import type { Session } from '#shared/session.ts';
import type { SessionIndex } from '../state/session-index.ts';

interface RowBase {
  /** A session's id, a project's path, or `archiveKey` of one. */
  key: string;
  parentKey?: string;
  level: number;
  /** Undefined for a row with nothing beneath it. */
  expanded?: boolean;
}

export type Row = RowBase &
  ({ kind: 'project'; within?: string } | { kind: 'session' } | { kind: 'archive'; count: number });

export interface TreeShape {
  index: SessionIndex;
  projects: string[];
  /** The ids of the sessions that are put away. */
  archived: ReadonlySet<string>;
  /** Projects are expanded unless this says otherwise; everything else is collapsed. */
  expanded: Record<string, boolean>;
}

export function archiveKey(project: string): string {
  return `archive:${project}`;
}

/** For a project that shares its name with another, the nearest folder above it that tells them apart. */
function distinctParent(project: string, projects: string[]): string | undefined {
  const upwards = (path: string): string[] => path.split(/[\\/]/).reverse();
  const own = upwards(project);
  const twins = projects
    .filter((other) => other !== project)
    .map(upwards)
    .filter(([name]) => name === own[0]);
  return twins.length > 0 ? own.find((folder, at) => twins.every((twin) => twin[at] !== folder)) : undefined;
}

/** The tree's visible rows, top to bottom. Their order never depends on state, so that none moves under the pointer. */
export function rowsOf({ index, projects, archived, expanded }: TreeShape): Row[] {
  const newestFirst = [...index.byId.values()]
    .filter(({ id, parentId }) => parentId === undefined || archived.has(id))
    .sort((a, b) => b.createdAt - a.createdAt);

  function sessionRows(key: string, parentKey: string, level: number): Row[] {
    const children = (index.children.get(key) ?? []).filter((id) => !archived.has(id));
    const open = children.length > 0 ? (expanded[key] ?? false) : undefined;
    const below = open ? children.flatMap((id) => sessionRows(id, key, level + 1)) : [];
    return [{ kind: 'session', key, parentKey, level, expanded: open }, ...below];
  }

  function archiveRows(project: string, sessions: Session[]): Row[] {
    if (sessions.length === 0) return [];
    const key = archiveKey(project);
    const open = expanded[key] ?? false;
    const below = open ? sessions.flatMap(({ id }) => sessionRows(id, key, 3)) : [];
    return [{ kind: 'archive', key, parentKey: project, level: 2, expanded: open, count: sessions.length }, ...below];
  }

  return projects.flatMap((project): Row[] => {
    const own = newestFirst.filter((session) => session.project === project);
    const open = own.length > 0 ? (expanded[project] ?? true) : undefined;
    const head: Row = {
      kind: 'project',
      key: project,
      level: 1,
      expanded: open,
      within: distinctParent(project, projects),
    };
    if (!open) return [head];
    const roots = own.filter(({ id }) => !archived.has(id)).flatMap(({ id }) => sessionRows(id, project, 2));
    return [
      head,
      ...roots,
      ...archiveRows(
        project,
        own.filter(({ id }) => archived.has(id)),
      ),
    ];
  });
}
