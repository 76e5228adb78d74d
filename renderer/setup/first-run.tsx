import { FolderOpen } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ExternalAgentSettings } from '#shared/settings.ts';
import { draftOfPreset, readAgent } from '../external/agent-draft.ts';
import { Greeting, useGreeting } from '../external/greeting.tsx';
import { type Preset as AgentPreset, launchOf } from '../external/presets.ts';
import { useInstalled } from '../external/use-installed.ts';
import { ModelMenu } from '../settings/model-menu.tsx';
import { ModelPicker } from '../settings/model-picker.tsx';
import { attempt } from '../state/act.ts';
import { call } from '../state/bridge.ts';
import { openProject } from '../state/projects.ts';
import { useCall } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { baseName } from '../ui/format.ts';
import { AgentChoice } from './agent-choice.tsx';
import { saveConnection, useConnection } from './connection.ts';
import { ConnectionFields } from './connection-fields.tsx';
import { PresetChoice } from './preset-choice.tsx';
import { freeName, type Preset } from './presets.ts';
import styles from './setup.module.css';

/** An agent, or a provider and model, and then a folder. Nothing is saved before Start, and nothing contacted before the person asks. */
export function FirstRun({ project, taken }: { project?: string; taken: string[] }): ReactNode {
  const [preset, setPreset] = useState<Preset>();
  const [agent, setAgent] = useState<AgentPreset>();
  const installed = useInstalled();
  const launch = agent && {
    ...launchOf(agent, installed),
    ...readAgent(draftOfPreset(agent, installed), { taken: [] }),
  };
  const [chosenModel, setModel] = useState<string>();
  const [picked, setPicked] = useState<string>();
  const [saving, setSaving] = useState(false);
  const connection = useConnection({ name: '', baseURL: '', key: '' });
  const { draft, trial } = connection;
  const [onlyModel] = preset && trial.kind === 'passed' && trial.models.length === 1 ? trial.models : [];
  const model = chosenModel ?? onlyModel?.id;
  const keys = useCall('settings.keys', {}).data;
  const existing = [...(keys?.fromEnvironment ? ['default'] : []), ...taken];
  const folder = picked ?? project;

  function choose(chosen: Preset): void {
    setPreset(chosen);
    setAgent(undefined);
    setModel(undefined);
    connection.edit({
      name: freeName(chosen, [...taken, ...(keys?.saved ?? [])]),
      baseURL: chosen.baseURL,
      api: chosen.api,
      key: '',
      keyEnv: undefined,
    });
  }

  function chooseAgent(chosen: AgentPreset): void {
    setAgent(chosen);
    setPreset(undefined);
    setModel(undefined);
  }

  async function start(): Promise<void> {
    setSaving(true);
    await attempt(async () => {
      if (!folder || (preset && !(await saveConnection(draft)))) return;
      await openProject(folder);
      if (launch) await call('settings.set', { path: ['externalAgents', launch.name], value: launch.settings });
      else await call('settings.set', { path: ['model'], value: preset ? `${draft.name}/${model}` : model });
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
      <Step number={1} title="Agent or provider">
        <p className={styles.hint}>An agent brings its own sign-in, so your subscription works.</p>
        <AgentChoice value={agent} onChange={chooseAgent} />
        {launch &&
          (launch.needs ? <Banner tone="danger">{launch.needs}</Banner> : <AgentCheck settings={launch.settings} />)}
        <p className={styles.hint}>Or run Coppice's own agent on a provider's models.</p>
        {existing.length > 0 && !preset && (
          <p className={styles.hint}>Already set up: {existing.join(', ')}. Go on to the model, or add another.</p>
        )}
        <PresetChoice value={preset} onChange={choose} />
        {preset && <ConnectionFields connection={connection} hosted={preset.hosted} />}
      </Step>
      <div className={styles.pair}>
        <Step number={2} title="Model">
          {agent ? (
            <Button isDisabled className={styles.folder}>
              Chosen with your first message
            </Button>
          ) : !preset && existing.length > 0 ? (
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
            onPress={() =>
              attempt(async () => setPicked((await call('desktop.pickFolder', { near: folder })) ?? picked))
            }
          >
            <span className="truncate" title={folder}>
              {folder ? baseName(folder) : 'Choose a folder…'}
            </span>
          </Button>
        </Step>
      </div>
      <div className={styles.finish}>
        <p className={styles.hint}>Coppice contacts only the address that you choose, and has no telemetry.</p>
        <Button
          variant="primary"
          isDisabled={!folder || (launch ? Boolean(launch.needs) : !model)}
          isPending={saving}
          onPress={start}
        >
          Start
        </Button>
      </div>
    </>
  );
}

function AgentCheck({ settings }: { settings: ExternalAgentSettings }): ReactNode {
  const greeting = useGreeting(settings);
  return (
    <div className={styles.connection}>
      <div className={styles.actions}>
        <Button size="small" isPending={greeting.outcome?.kind === 'trying'} onPress={greeting.test}>
          Test
        </Button>
        <code className={styles.verdict}>{[settings.command, ...settings.args].join(' ')}</code>
      </div>
      <Greeting {...greeting} />
    </div>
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
