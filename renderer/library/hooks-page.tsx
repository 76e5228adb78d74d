import { FolderSearch, ShieldQuestion } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { SettingsView } from '#shared/api/settings.ts';
import { type ListedHook, occasionOf } from '#shared/hooks.ts';
import { Grants } from '../settings/banners.tsx';
import { Section } from '../settings/rows.tsx';
import styles from '../settings/settings.module.css';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { Badge } from '../ui/badge.tsx';
import { Banner } from '../ui/banner.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Loaded } from '../ui/states.tsx';
import own from './library.module.css';
import { Found, placeOf } from './library-pages.tsx';

export function HooksPage({ project }: { project?: string }): ReactNode {
  const query = useCall('settings.get', { project });
  return (
    <>
      <Loaded query={query}>
        {(view) => (
          <Section
            title="Hooks"
            description="Your commands, run at points in an agent’s work: a formatter after each edit, a guard before each command."
            action={
              project &&
              view.hooks.some(({ trusted }) => !trusted) &&
              view.trust === 'trusted' && <TrustHooks project={project} />
            }
          >
            {view.hooks.length === 0 && (
              <p className={styles.empty}>
                None yet. Add “hooks” to config.jsonc or .claude/settings.json, in Claude Code’s format.
              </p>
            )}
            {view.hooks.map((hook, index) => (
              <HookRow key={index} hook={hook} project={project} trust={view.trust} />
            ))}
          </Section>
        )}
      </Loaded>
      <Found project={project} kinds={['other']} />
    </>
  );
}

function HookRow({
  hook,
  project,
  trust,
}: {
  hook: ListedHook;
  project?: string;
  trust: SettingsView['trust'];
}): ReactNode {
  const { command, file, trusted } = hook;
  return (
    <div className={styles.row}>
      <div className={styles.words}>
        <div className={own.name}>
          <strong>{occasionOf(hook)}</strong>
          {!trusted && (
            <Badge tone="accent">
              {trust === 'trusted' ? 'Off until you trust it' : 'Off until you trust the project'}
            </Badge>
          )}
          <span className="truncate" title={file}>
            {placeOf(file, project)}
          </span>
        </div>
        <code className={own.command}>{command}</code>
      </div>
      <IconButton
        icon={FolderSearch}
        size="small"
        label={`Show the file of ${occasionOf(hook)}`}
        onPress={() => act('desktop.reveal', { path: file })}
      />
    </div>
  );
}

function TrustHooks({ project }: { project: string }): ReactNode {
  return (
    <Button size="small" variant="primary" onPress={() => act('settings.trust', { project, trusted: true })}>
      Trust hooks
    </Button>
  );
}

export function ChangedHooksBanner({ project }: { project: string }): ReactNode {
  const view = useCall('settings.get', { project }).data;
  const [dismissed, setDismissed] = useState<string>();
  const changed = view?.trust === 'trusted' ? view.hooks.filter(({ trusted }) => !trusted) : [];
  const key = JSON.stringify(changed);
  if (changed.length === 0 || key === dismissed) return null;
  return (
    <Banner
      tone="accent"
      icon={ShieldQuestion}
      actions={<TrustHooks project={project} />}
      onDismiss={() => setDismissed(key)}
    >
      <strong className={styles.lead}>These hooks or their scripts are new or have changed.</strong> They are off until
      you trust them:
      <Grants
        grants={changed.map((hook) => ({ path: [], what: `At ${occasionOf(hook)}, run`, subject: hook.command }))}
      />
    </Banner>
  );
}
