import { statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Project } from '#shared/api/settings.ts';
import { Fault } from '#shared/errors.ts';
import { realPath } from '../../base/paths.ts';
import type { Core } from '../../core.ts';
import type { KeyValueTable } from '../../store/store.ts';
import type { Feature } from '../feature.ts';

/** The list of folders that the window shows. */
export function projectsFeature(core: Core): Feature {
  const shelf = (): KeyValueTable<Project> => core.store.shelf('open-projects');

  function list(path: string): Project {
    const project = { path, name: basename(path) || path };
    if (!shelf().get(path)) {
      shelf().put(path, project);
      core.publish({ type: 'stale', topic: 'projects' });
    }
    return project;
  }

  return {
    // A tree started from the command line must not work unseen.
    admit: (seed) => void (seed.parentId || list(seed.project)),
    handlers: {
      'projects.list': () => shelf().list(),
      'projects.open': ({ path }) => {
        const stats = statSync(path, { throwIfNoEntry: false });
        if (!stats?.isDirectory()) throw new Fault(`${path} ${stats ? 'is not a folder' : 'does not exist'}.`, 'usage');
        return list(realPath(path));
      },
      'projects.close': ({ path }) => {
        if (!shelf().delete(path)) shelf().delete(realPath(path));
        core.publish({ type: 'stale', topic: 'projects' });
      },
    },
  };
}
