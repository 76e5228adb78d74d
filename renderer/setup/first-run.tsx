import { FolderOpen } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ModelMenu } from '../settings/model-menu.tsx';
import { ModelPicker } from '../settings/model-picker.tsx';
import { attempt } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { openProject } from '../state/projects.ts';
import { useCall } from '../state/query.ts';
import { Button } from '../ui/button.tsx';
import { baseName } from '../ui/format.ts';
import { saveConnection, useConnection } from './connection.ts';
import { ConnectionFields } from './connection-fields.tsx';
import { PresetChoice } from './preset-choice.tsx';
import { freeName, type Preset } from './presets.ts';
import styles from './setup.module.css';

/** Provider, model and folder. Nothing is saved before Start, and nothing contacted before the person asks. */
export function FirstRun({ project, taken }: { project?: string; taken: string[] }): ReactNode {
  const [preset, setPreset] = useState<Preset>();
  const [model, setModel] = useState<string>();
  const [picked, setPicked] = useState<string>();
  const [saving, setSaving] = useState(false);
  const connection = useConnection({ name: '', baseURL: '', key: '' });
  const { draft, trial } = connection;
  const keys = useCall('settings.keys', {}).data;
  const existing = [...(keys?.fromEnvironment ? ['default'] : []), ...taken];
  const folder = picked ?? project;

  function choose(chosen: Preset): void {
    setPreset(chosen);
    setModel(undefined);
    connection.edit({
      name: freeName(chosen, [...taken, ...(keys?.saved ?? [])]),
      baseURL: chosen.baseURL,
      api: chosen.api,
      key: '',
      keyEnv: undefined,
    });
  }

  async function start(): Promise<void> {
    setSaving(true);
    await attempt(async () => {
      if (!folder || !model || (preset && !(await saveConnection(draft)))) return;
      await openProject(folder);
      await call('settings.set', { path: ['model'], value: preset ? `${draft.name}/${model}` : model });
    });
    setSaving(false);
  }

  const look = {
    variant: 'secondary',
    size: 'medium',
    className: styles.wide,
    value: model,
    onChange: setModel,
  } as const;
  return (
    <>
      <Step number={1} title="Provider">
        {existing.length > 0 && !preset && (
          <p className={styles.hint}>Already set up: {existing.join(', ')}. Go on to the model, or add another.</p>
        )}
        <PresetChoice value={preset} onChange={choose} />
        {preset && <ConnectionFields connection={connection} hosted={preset.hosted} />}
      </Step>
      <div className={styles.pair}>
        <Step number={2} title="Model">
          {!preset && existing.length > 0 ? (
            <ModelPicker {...look} />
          ) : (
            <ModelMenu
              {...look}
              label="Model"
              text={model ?? 'Choose a model'}
              isDisabled={!preset}
              models={trial.kind === 'passed' ? trial.models : []}
              footer={
                (trial.kind === 'trying' && 'Asking the provider…') ||
                (trial.kind === 'failed' && 'The list could not be fetched, but you can type an id.')
              }
              onOpenChange={(open) => open && trial.kind === 'untried' && void connection.test()}
            />
          )}
        </Step>
        <Step number={3} title="Folder">
          <Button
            icon={FolderOpen}
            className={styles.folder}
            onPress={() => attempt(async () => setPicked((await call('desktop.pickFolder', {})) ?? picked))}
          >
            <span className="truncate" title={folder}>
              {folder ? baseName(folder) : 'Choose a folder…'}
            </span>
          </Button>
        </Step>
      </div>
      <div className={styles.finish}>
        <p className={styles.hint}>Coppice contacts only the address that you choose, and has no telemetry.</p>
        <Button variant="primary" isDisabled={!model || !folder} isPending={saving} onPress={start}>
          Start
        </Button>
      </div>
    </>
  );
}

function Step({ number, title, children }: { number: number; title: string; children: ReactNode }): ReactNode {
  return (
    <section className={styles.step}>
      <h3>
        <span className="figures">{number}</span>
        {title}
      </h3>
      {children}
    </section>
  );
}
