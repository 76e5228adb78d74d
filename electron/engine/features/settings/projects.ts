import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { z } from 'zod';
import type { Project } from '#shared/api/settings.ts';
import { Fault } from '#shared/errors.ts';
import type { Publish } from '#shared/push.ts';
import { realPath } from '../../base/paths.ts';
import type { Store } from '../../store/store.ts';
import type { ServingFeature } from '../feature.ts';

/** The list of folders that the window shows. */
export function projectsFeature({ publish, store }: { publish: Publish; store: Store }): ServingFeature<'projects'> {
  const open = store.table('open-projects', z.object({ path: z.string(), name: z.string() }));

  function list(path: string): Project {
    const project = { path, name: basename(path) || path };
    if (!open.get(path)) {
      open.put(path, project);
      publish({ type: 'stale', topic: 'projects' });
    }
    return project;
  }

  return {
    // A tree started from the command line must not work unseen.
    admit: (seed) => void (seed.parentId || list(seed.project)),
    handlers: {
      'projects.list': () => open.list(),
      'projects.open': ({ path }) => {
        const stats = statSync(path, { throwIfNoEntry: false });
        if (!stats?.isDirectory()) throw new Fault(`${path} ${stats ? 'is not a folder' : 'does not exist'}.`, 'usage');
        return list(realPath(path));
      },
      'projects.close': ({ path }) => {
        if (!open.delete(path)) open.delete(realPath(path));
        publish({ type: 'stale', topic: 'projects' });
      },
    },
  };
}
