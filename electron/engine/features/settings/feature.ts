import { isDeepStrictEqual } from 'node:util';
import { Fault, messageOf } from '#shared/errors.ts';
import { withRules } from '../../config/project-records.ts';
import type { Core } from '../../core.ts';
import type { KeyValueTable } from '../../store/store.ts';
import type { Feature } from '../feature.ts';
import { projectsFeature } from './projects.ts';

/** File watchers miss folders that do not exist yet, network drives and other processes' database writes. */
const POLL_MS = 1000;

export function configFeatures(core: Core): Feature[] {
  return [settingsFeature(core), keysFeature(core), projectsFeature(core)];
}

function settingsFeature(core: Core): Feature {
  let timer: NodeJS.Timeout | undefined;

  function poll(): void {
    try {
      core.config.refresh();
    } catch (error) {
      core.host.log('warn', `Settings could not be refreshed: ${messageOf(error)}`);
    }
  }

  return {
    recover(): void {
      timer ??= setInterval(poll, POLL_MS).unref();
    },
    close: () => clearInterval(timer),
    admit(seed): void {
      if (!seed.parentId) core.config.refresh();
    },
    handlers: {
      'settings.get': ({ project }) => {
        core.config.refresh();
        return core.config.view(project);
      },
      'settings.set': ({ project, path, value }) => core.config.set(project, path, value),
      'settings.trust': ({ project, trusted }) =>
        core.config.update(project, () => ({ trust: trusted ? 'trusted' : 'declined' })),
      'settings.remember': ({ project, add, drop }) =>
        core.config.update(project, ({ rules }) => {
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

function keysFeature(core: Core): Feature {
  // A key outlives a provider that is deleted by hand, and must not pass to the next one that is given its name.
  const everSaved = (): KeyValueTable<string> => core.store.shelf('key-names');

  return {
    handlers: {
      'settings.keys': ({ project }) => {
        const { keys, env } = core.host;
        const { files } = core.config.view(project);
        const names = new Set([
          ...Object.keys({ ...files.home.providers, ...files.project?.providers }),
          ...everSaved().list(),
        ]);
        return {
          encrypted: keys.encrypted(),
          saved: [...names].filter((name) => keys.get(`provider:${name}`)),
          fromEnvironment: Boolean(env.OPENAI_BASE_URL || env.OPENAI_API_KEY),
        };
      },
      'settings.saveKey': ({ provider, key, allowUnencrypted }) => {
        if (key && !allowUnencrypted && !core.host.keys.encrypted()) {
          throw new Fault('This system has no keyring, so the key would be saved unencrypted.', 'usage');
        }
        core.secrets.add(key);
        everSaved().put(provider, provider);
        core.host.keys.set(`provider:${provider}`, key);
        for (const topic of ['settings.keys', 'models.list']) core.publish({ type: 'stale', topic });
      },
    },
  };
}
