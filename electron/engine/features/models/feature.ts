import { Fault } from '#shared/errors.ts';
import type { Models } from '../../sessions/model/models.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';
import type { ServingFeature } from '../feature.ts';

interface Deps {
  store: Store;
  sessions: Sessions;
  models: Models;
}

export function modelsFeature({ store, sessions, models }: Deps): ServingFeature<'models'> {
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
