import { type ReactNode, useState } from 'react';
import { Fault, messageOf } from '#shared/errors.ts';
import type { ProviderSettings } from '#shared/settings.ts';
import { saveConnection, useConnection } from '../setup/connection.ts';
import { ConnectionFields } from '../setup/connection-fields.tsx';
import { PresetChoice } from '../setup/preset-choice.tsx';
import { freeName, type Preset } from '../setup/presets.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { type Option, Select } from '../ui/select.tsx';
import { TextField } from '../ui/text-field.tsx';
import { modelsOf, PriceTable, rowsOf } from './price-table.tsx';
import styles from './settings.module.css';

type Chosen<Key extends 'api' | 'reasoningEffort'> = NonNullable<ProviderSettings[Key]> | 'unset';

const APIS: Option<Chosen<'api'>>[] = [
  { value: 'unset', label: 'Automatic', description: 'Responses for OpenAI, otherwise Chat Completions' },
  { value: 'chat', label: 'Chat Completions' },
  { value: 'responses', label: 'Responses' },
];

const EFFORTS: Option<Chosen<'reasoningEffort'>>[] = [
  { value: 'unset', label: 'Provider’s default' },
  { value: 'none', label: 'None' },
  { value: 'minimal', label: 'Minimal' },
  { value: 'low', label: 'Low' },
  { value: 'medium', label: 'Medium' },
  { value: 'high', label: 'High' },
  { value: 'xhigh', label: 'Extra high' },
];

interface ProviderDialogProps {
  project?: string;
  /** With `saved`; both are missing for a new provider. */
  name?: string;
  saved?: ProviderSettings;
  taken: string[];
  hasSavedKey?: boolean;
  onClose(): void;
}

export function ProviderDialog({ project, name, saved, taken, hasSavedKey, onClose }: ProviderDialogProps): ReactNode {
  const keyEnv = hasSavedKey ? undefined : saved?.apiKeyEnv;
  const connection = useConnection({ name: name ?? '', baseURL: saved?.baseURL ?? '', key: '', keyEnv });
  const { draft, trial, edit } = connection;
  const [preset, setPreset] = useState<Preset>();
  const [api, setApi] = useState<Chosen<'api'>>(saved?.api ?? 'unset');
  const [effort, setEffort] = useState<Chosen<'reasoningEffort'>>(saved?.reasoningEffort ?? 'unset');
  const [rows, setRows] = useState(() => rowsOf(saved?.models));
  const [error, setError] = useState<string>();
  const nameError = saved || !preset ? undefined : problemWithName(draft.name, taken);

  function choose(chosen: Preset): void {
    setPreset(chosen);
    edit({ name: freeName(chosen, taken), baseURL: chosen.baseURL, key: '', keyEnv: undefined });
  }

  async function save(): Promise<void> {
    try {
      if (nameError) throw new Fault(nameError);
      const options = {
        api: api === 'unset' ? undefined : api,
        reasoningEffort: effort === 'unset' ? undefined : effort,
        models: modelsOf(rows),
      };
      if (await saveConnection(draft, project, { ...saved, baseURL: draft.baseURL, ...options })) onClose();
    } catch (failure) {
      setError(messageOf(failure));
    }
  }

  const footer = (
    <>
      <p role="alert" className={styles.refusal}>
        {error}
      </p>
      <Button onPress={onClose}>Cancel</Button>
      <Button variant="primary" isDisabled={!saved && !preset} onPress={save}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog title={name ? `Edit ${name}` : 'Add provider'} size="medium" footer={footer} onClose={onClose}>
      {!saved && <PresetChoice value={preset} onChange={choose} />}
      {(saved || preset) && (
        <>
          <ConnectionFields connection={connection} hosted={preset?.hosted} hasSavedKey={hasSavedKey} />
          <div className={styles.options}>
            {!saved && (
              <TextField
                mono
                label="Name"
                error={nameError}
                value={draft.name}
                onChange={(text) => edit({ name: text })}
              />
            )}
            <Select label="API" options={APIS} value={api} onChange={(next) => setApi(next)} />
            <Select label="Reasoning effort" options={EFFORTS} value={effort} onChange={(next) => setEffort(next)} />
          </div>
          <PriceTable
            rows={rows}
            listed={trial.kind === 'passed' ? trial.models : []}
            onChange={setRows}
            onBrowse={() => trial.kind === 'untried' && void connection.test()}
          />
        </>
      )}
    </Dialog>
  );
}

function problemWithName(name: string, taken: string[]): string | undefined {
  if (taken.includes(name)) return 'That name is taken.';
  return /^[\w.-]+$/.test(name) ? undefined : 'Use letters, digits and dashes.';
}
