import { Fault, rethrowBug } from '#shared/errors.ts';
import type { Budget } from '#shared/settings.ts';
import type { Config } from '../../config/config.ts';
import type { Models } from '../../sessions/model/models.ts';
import type { Pauses } from '../../sessions/pauses.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';
import type { ServingFeature } from '../feature.ts';

interface Deps {
  store: Store;
  config: Config;
  pauses: Pauses;
  sessions: Sessions;
  models: Models;
}

function isRaised(before: Budget, now: Budget): boolean {
  return (['tokens', 'usd'] as const).some((cap) => (now[cap] ?? Infinity) > (before[cap] ?? Infinity));
}

/** Raising the settings' budget resumes the trees that it paused. A tree with a budget of its own stays paused. */
function resumeWhenRaised({ store, config, pauses }: Deps): void {
  const pausedAt = new Map<string, Budget>();
  store.onEvent((event) => {
    if (event.type !== 'set' || event.fact.key !== 'pause') return;
    const root = store.find(event.treeId);
    if (root?.pause?.reason === 'budget') pausedAt.set(root.id, config.view(root.project).settings.budget);
    else pausedAt.delete(event.treeId);
  });
  config.onChange(() => {
    for (const [treeId, before] of [...pausedAt]) {
      const root = store.find(treeId);
      if (!root || root.budget || root.elsewhere) continue;
      try {
        if (isRaised(before, config.settings(root.project).budget)) pauses.lift(treeId);
      } catch (error) {
        // Settings that cannot be read raise nothing.
        rethrowBug(error);
      }
    }
  });
}

export function modelsFeature(deps: Deps): ServingFeature<'models'> {
  const { store, sessions, models } = deps;
  resumeWhenRaised(deps);

  async function compact(sessionId: string, focus: string | undefined): Promise<void> {
    if (store.get(sessionId).external) throw new Fault('An external agent keeps its own history.', 'usage');
    const running = sessions.runOf(sessionId);
    if (running) running.compactFirst = { focus };
    else if (!(await sessions.borrow(sessionId, (run) => models.compact(run, focus))))
      throw new Fault('There is nothing to compact yet.', 'usage');
  }

  return {
    handlers: {
      'models.list': ({ project }) => models.list(project),
      'models.test': ({ name, provider, key }) => models.test(name, provider, key),
      'models.captures': ({ sessionId }) => models.captures(sessionId),
      'models.compact': ({ sessionId, focus }) => compact(sessionId, focus?.trim()),
    },
  };
}
