import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Fault, messageOf } from '#shared/errors.ts';
import type { Publish } from '#shared/push.ts';
import type { Host } from '../../base/host.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Config } from '../../config/config.ts';
import { withRules } from '../../config/project-records.ts';
import type { Store } from '../../store/store.ts';
import type { ServingFeature } from '../feature.ts';

/** File watchers miss folders that do not exist yet, network drives and other processes' database writes. */
const POLL_MS = 1000;

interface KeyDeps {
  host: Pick<Host, 'keys' | 'env'>;
  publish: Publish;
  secrets: Secrets;
  store: Store;
  config: Config;
}

export function settingsFeature({
  host,
  config,
}: {
  host: Pick<Host, 'log'>;
  config: Config;
}): ServingFeature<'settings.get' | 'settings.set' | 'settings.trust' | 'settings.remember'> {
  let timer: NodeJS.Timeout | undefined;

  function poll(): void {
    try {
      config.refresh();
    } catch (error) {
      host.log('warn', `Settings could not be refreshed: ${messageOf(error)}`);
    }
  }

  return {
    recover(): void {
      timer ??= setInterval(poll, POLL_MS).unref();
    },
    close: () => clearInterval(timer),
    admit(seed): void {
      if (!seed.parentId) config.refresh();
    },
    handlers: {
      'settings.get': ({ project }) => {
        config.refresh();
        return config.view(project);
      },
      'settings.set': ({ project, path, value }) => config.set(project, path, value),
      'settings.trust': ({ project, trusted }) => config.setTrust(project, trusted),
      'settings.remember': ({ project, add, drop }) =>
        config.update(project, ({ rules }) => {
          const added = add ? [add] : [];
          return {
            rules: withRules(
              rules.flatMap((rule) => (drop && isDeepStrictEqual(rule, drop) ? added : [rule])),
              added,
            ),
          };
        }),
    },
  };
}

export function keysFeature({
  host,
  publish,
  secrets,
  store,
  config,
}: KeyDeps): ServingFeature<'settings.keys' | 'settings.saveKey'> {
  // A key outlives a provider that is deleted by hand, and must not pass to the next one that is given its name.
  const everSaved = store.table('key-names', z.string());

  return {
    handlers: {
      'settings.keys': ({ project }) => {
        const { keys, env } = host;
        const { files } = config.view(project);
        const names = new Set([
          ...Object.keys({ ...files.home.providers, ...files.project?.providers }),
          ...everSaved.list(),
        ]);
        return {
          encrypted: keys.encrypted(),
          saved: [...names].filter((name) => keys.get(`provider:${name}`)),
          fromEnvironment: Boolean(env.OPENAI_BASE_URL || env.OPENAI_API_KEY),
        };
      },
      'settings.saveKey': ({ provider, key, allowUnencrypted }) => {
        if (key && !allowUnencrypted && !host.keys.encrypted()) {
          throw new Fault('This system has no keyring, so the key would be saved unencrypted.', 'usage');
        }
        secrets.add(key);
        everSaved.put(provider, provider);
        host.keys.set(`provider:${provider}`, key);
        for (const topic of ['settings.keys', 'models.list'] as const) publish({ type: 'stale', topic });
      },
    },
  };
}
