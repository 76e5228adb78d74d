import { type ReactNode, useState } from 'react';
import { Fault, messageOf } from '#shared/errors.ts';
import type { ProviderSettings } from '#shared/settings.ts';
import { EFFORTS } from '../composer/effort-picker.tsx';
import { saveConnection, useConnection } from '../setup/connection.ts';
import { ConnectionFields } from '../setup/connection-fields.tsx';
import { PresetChoice } from '../setup/preset-choice.tsx';
import { freeName, type Preset } from '../setup/presets.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { type Option, Select } from '../ui/select.tsx';
import { TextArea, TextField } from '../ui/text-field.tsx';
import { modelsOf, PriceTable, rowsOf } from './price-table.tsx';
import { writePairs } from './program-draft.ts';
import styles from './settings.module.css';

type Chosen<Key extends 'api' | 'reasoningEffort'> = NonNullable<ProviderSettings[Key]> | 'unset';

const APIS: Option<Chosen<'api'>>[] = [
  { value: 'unset', label: 'Automatic', description: 'Their own for OpenAI and Anthropic, otherwise Chat Completions' },
  { value: 'chat', label: 'Chat Completions' },
  { value: 'responses', label: 'Responses' },
  { value: 'anthropic', label: 'Anthropic Messages' },
];

const UNSET_EFFORT: Option<Chosen<'reasoningEffort'>> = { value: 'unset', label: 'Provider’s default' };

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
  const connection = useConnection({
    name: name ?? '',
    baseURL: saved?.baseURL ?? '',
    key: '',
    keyEnv,
    api: saved?.api,
    headers: writePairs(saved?.headers ?? {}, ': '),
  });
  const { draft, trial, edit } = connection;
  const [preset, setPreset] = useState<Preset>();
  const [effort, setEffort] = useState<Chosen<'reasoningEffort'>>(saved?.reasoningEffort ?? 'unset');
  const [rows, setRows] = useState(() => rowsOf(saved?.models));
  const [error, setError] = useState<string>();
  const nameError = saved || !preset ? undefined : problemWithName(draft.name, taken);

  function choose(chosen: Preset): void {
    setPreset(chosen);
    edit({
      name: freeName(chosen, taken),
      baseURL: chosen.baseURL,
      api: chosen.api,
      key: '',
      keyEnv: undefined,
      headers: '',
    });
  }

  async function save(): Promise<void> {
    try {
      if (nameError) throw new Fault(nameError);
      const options = {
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
            <Select
              label="API"
              options={APIS}
              value={draft.api ?? 'unset'}
              onChange={(api) => edit({ api: api === 'unset' ? undefined : api })}
            />
            <Select
              label="Reasoning effort"
              options={[UNSET_EFFORT, ...EFFORTS]}
              value={effort}
              onChange={(next) => setEffort(next)}
            />
          </div>
          <TextArea
            mono
            rows={1}
            label="Headers"
            placeholder="Name: value"
            description={`Optional, one a line. Write \${NAME} for an environment variable, so that no key is saved here.`}
            className={styles.headers}
            value={draft.headers}
            onChange={(headers) => edit({ headers })}
          />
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
