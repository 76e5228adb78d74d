import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';

export function modelFeatures(core: Core): Feature[] {
  return [
    {
      handlers: {
        'models.list': ({ project }) => core.models.list(project),
        'models.test': ({ name, provider, key }) => core.models.test(name, provider, key),
        'models.captures': ({ sessionId }) => core.models.captures(sessionId),
        'models.compact': ({ sessionId }) => core.models.compact(sessionId),
      },
    },
  ];
}
