import type { Core } from '../../core.ts';
import type { ServingFeature } from '../feature.ts';
import { publishArtifact } from './publish-artifact.ts';
import { readVersion, versionsOf } from './shelves.ts';

export function artifactsFeature(core: Core): ServingFeature<'artifacts'> {
  return {
    handlers: {
      'artifacts.list': ({ sessionId }) =>
        core.store
          .subtree(sessionId)
          .flatMap(({ id }) => versionsOf(core.store, id))
          .sort((a, b) => a.at - b.at),
      'artifacts.read': ({ artifactId, version }) => readVersion(core.store, artifactId, version),
    },
    tools: ({ project }) => (core.config.settings(project).experimental.artifacts ? [publishArtifact] : []),
    afterCall({ tool }): undefined {
      if (tool === publishArtifact.name) core.publish({ type: 'stale', topic: 'artifacts' });
    },
  };
}
