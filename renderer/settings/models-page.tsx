import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { valueAt } from '#shared/json.ts';
import { attempt } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { useCall } from '../state/query.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { FallbackModels } from './fallback-models.tsx';
import { ProviderDialog } from './provider-dialog.tsx';
import { ModelRow, Section } from './rows.tsx';
import { Scoped, useScope } from './scope.tsx';
import styles from './settings.module.css';

export function ModelsPage({ project }: { project?: string }): ReactNode {
  return (
    <Scoped project={project}>
      <Section title="Defaults">
        <ModelRow
          setting="model"
          purpose="agent"
          label="Model"
          description="For sessions that have no choice of their own."
          unset="None"
        />
        <ModelRow
          setting="goal.judge"
          purpose="judge"
          label="Judge"
          description="For goals without a check. Can be a decision model."
          unset="The session’s model"
        />
      </Section>
      <Providers />
      <FallbackModels />
    </Scoped>
  );
}

/** Left in the settings, `NAME/ID` would be taken for the id of a model at the provider that remains. */
async function forgetModels(provider: string, project: string | undefined, values: unknown): Promise<void> {
  const isGone = (model: unknown): boolean => String(model).startsWith(`${provider}/`);
  for (const path of [['model'], ['goal', 'judge']]) {
    if (isGone(valueAt(values, path))) await call('settings.set', { project, path });
  }
  const path = ['fallbackModels'];
  const fallbacks = [valueAt(values, path) ?? []].flat().map(String);
  if (fallbacks.some(isGone))
    await call('settings.set', { project, path, value: fallbacks.filter((model) => !isGone(model)) });
}

function Providers(): ReactNode {
  const { project, view, whole = view } = useScope();
  const keys = useCall('settings.keys', { project }).data;
  const [editing, setEditing] = useState<{ name?: string }>();
  const { providers } = view.files.project ?? view.files.home;
  const other = project ? view.files.home : whole.files.project;
  // The dialog contacts the address, which a stranger may have written, with the person's key of that name.
  const needsTrust = project !== undefined && view.trust !== 'trusted';
  const fromEnvironment = !project && keys?.fromEnvironment;

  async function remove(name: string): Promise<void> {
    const keyShared = other?.providers[name] !== undefined;
    const body = `Sessions that used it will ask you for another model.${keyShared ? '' : ' Its saved key is deleted too.'}`;
    if (!(await confirm({ title: `Remove ${name}?`, body, action: 'Remove', danger: true }))) return;
    await call('settings.set', { project, path: ['providers', name] });
    if (keyShared) return;
    await forgetModels(name, project, (view.files.project ?? view.files.home).values);
    await call('settings.saveKey', { provider: name });
  }

  const add = (
    <Button size="small" icon={Plus} onPress={() => setEditing({})}>
      Add provider
    </Button>
  );
  return (
    <Section
      title="Providers"
      description={project && 'Added to your own. Keys are never saved in the project.'}
      action={add}
    >
      {Object.keys(providers).length === 0 && !fromEnvironment && (
        <p className={styles.empty}>No providers here yet.</p>
      )}
      {fromEnvironment && (
        <div className={styles.row}>
          <div className={styles.words}>
            <div className={styles.label}>default</div>
            <p className={styles.note}>From OPENAI_BASE_URL and OPENAI_API_KEY in the environment.</p>
          </div>
        </div>
      )}
      {Object.entries(providers).map(([name, { baseURL, apiKeyEnv }]) => (
        <div key={name} className={styles.row}>
          <div className={styles.words}>
            <div className={styles.label}>
              {name}
              {keys?.saved.includes(name) ? <Badge>Key saved</Badge> : apiKeyEnv && <Badge>Key from {apiKeyEnv}</Badge>}
              {needsTrust && <Badge tone="accent">Needs trust</Badge>}
            </div>
            <p className={styles.note}>{baseURL}</p>
          </div>
          <IconButton
            icon={Pencil}
            size="small"
            label={`Edit ${name}`}
            isDisabled={needsTrust}
            onPress={() => setEditing({ name })}
          />
          <IconButton icon={Trash2} size="small" label={`Remove ${name}`} onPress={() => attempt(() => remove(name))} />
        </div>
      ))}
      {editing && (
        <ProviderDialog
          project={project}
          name={editing.name}
          saved={editing.name ? providers[editing.name] : undefined}
          taken={[...Object.keys({ ...other?.providers, ...providers }), ...(keys?.saved ?? [])]}
          hasSavedKey={keys?.saved.includes(editing.name ?? '')}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}
