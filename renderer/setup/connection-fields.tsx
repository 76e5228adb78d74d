import { Check, ExternalLink, PlugZap } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { Banner } from '../ui/banner.tsx';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { TextField } from '../ui/text-field.tsx';
import type { Connection } from './connection.ts';
import type { Preset } from './presets.ts';
import styles from './setup.module.css';

interface ConnectionFieldsProps {
  connection: Connection;
  hosted?: Preset['hosted'];
  hasSavedKey?: boolean;
}

/** Address, key and "Test connection". */
export function ConnectionFields({ connection, hosted, hasSavedKey }: ConnectionFieldsProps): ReactNode {
  const { draft, trial, edit, test } = connection;
  const encrypted = useCall('settings.keys', {}).data?.encrypted;
  const fromEnv = draft.keyEnv !== undefined;
  const keeping = encrypted
    ? "Encrypted with your system's keyring."
    : 'No keyring here: a saved key is not encrypted.';

  function onKeyDown(event: KeyboardEvent & { continuePropagation(): void }): void {
    if (event.key === 'Enter' && !event.nativeEvent.isComposing) void test();
    else event.continuePropagation();
  }

  return (
    <div className={styles.connection}>
      <div className={styles.pair}>
        <TextField
          mono
          label="Base URL"
          placeholder="https://example.com/v1"
          value={draft.baseURL}
          onChange={(baseURL) => edit({ baseURL })}
          onKeyDown={onKeyDown}
        />
        {fromEnv ? (
          <TextField
            mono
            label="Environment variable"
            placeholder="MY_API_KEY"
            description="Read from where Coppice was started."
            value={draft.keyEnv}
            onChange={(keyEnv) => edit({ keyEnv })}
            onKeyDown={onKeyDown}
          />
        ) : (
          <TextField
            mono
            type="password"
            autoComplete="off"
            label="API key"
            placeholder={hasSavedKey ? 'Saved; type to replace' : hosted ? undefined : 'Optional'}
            description={encrypted === undefined ? undefined : keeping}
            value={draft.key}
            onChange={(key) => edit({ key })}
            onKeyDown={onKeyDown}
          />
        )}
      </div>
      <div className={styles.actions}>
        <Button icon={PlugZap} isPending={trial.kind === 'trying'} onPress={test}>
          Test connection
        </Button>
        <span role="status" className={styles.verdict} data-kind={trial.kind}>
          {trial.kind === 'trying' && 'Connecting…'}
          {trial.kind === 'passed' && <Check size={14} />}
          {trial.kind === 'passed' && `Connected, ${plural(trial.models.length, 'model')}`}
        </span>
        {hosted && !fromEnv && trial.kind !== 'passed' && (
          <Button
            variant="ghost"
            size="small"
            icon={ExternalLink}
            onPress={() => act('desktop.openLink', { url: hosted.keysAt })}
          >
            Get a key
          </Button>
        )}
        <Button
          variant="ghost"
          size="small"
          onPress={() => edit({ keyEnv: fromEnv ? undefined : (hosted?.keyEnv ?? '') })}
        >
          {fromEnv ? 'Enter a key' : 'Use an environment variable'}
        </Button>
      </div>
      {trial.kind === 'failed' && <Banner tone="danger">{trial.cause}</Banner>}
    </div>
  );
}
