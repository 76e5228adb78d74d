import type { Publish } from '#shared/push.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Config } from '../../config/config.ts';
import type { Store } from '../../store/store.ts';
import type { ServingFeature } from '../feature.ts';
import { publishArtifactTool } from './publish-artifact.ts';
import { readVersion, versionsOf } from './versions.ts';

interface Deps {
  publish: Publish;
  secrets: Secrets;
  store: Store;
  config: Config;
}

export function artifactsFeature({ publish, secrets, store, config }: Deps): ServingFeature<'artifacts'> {
  const publishArtifact = publishArtifactTool(store, secrets);
  return {
    handlers: {
      'artifacts.list': ({ sessionId }) =>
        store
          .subtree(sessionId)
          .flatMap(({ id }) => versionsOf(store, id))
          .sort((a, b) => a.at - b.at),
      'artifacts.read': ({ artifactId, version }) => readVersion(store, artifactId, version),
    },
    tools: ({ project }) => (config.settings(project).experimental.artifacts ? [publishArtifact] : []),
    afterCall({ tool }): undefined {
      if (tool === publishArtifact.name) publish({ type: 'stale', topic: 'artifacts' });
    },
  };
}
