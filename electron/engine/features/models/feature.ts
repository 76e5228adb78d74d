import type { Core } from '../../core.ts';
import type { Feature } from '../feature.ts';

export function modelFeatures(core: Core): Feature[] {
  return [
    {
      // A resumed session has had no message in this process, so nothing has checked its providers.
      beforeRun: ({ settings }) => core.models.hideKeys(settings),
      handlers: {
        'models.list': ({ project }) => core.models.list(project),
        'models.test': ({ name, provider, key }) => core.models.test(name, provider, key),
        'models.captures': ({ sessionId }) => core.models.captures(sessionId),
        'models.compact': ({ sessionId }) => core.models.compact(sessionId),
      },
    },
  ];
}
