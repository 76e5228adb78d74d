import { type ReactNode, useState } from 'react';
import type { ModelChoice, ProviderModels } from '#shared/api/models.ts';
import { useCall } from '../state/query.ts';
import styles from './model-menu.module.css';
import { ModelMenu, type ModelMenuProps } from './model-menu.tsx';

const LIST_FRESH_MS = 30_000;

interface ModelPickerProps
  extends Pick<ModelMenuProps, 'value' | 'onChange' | 'purpose' | 'variant' | 'size' | 'className' | 'isDisabled'> {
  project?: string;
  label?: string;
  /** What no choice means, where that is not the settings' model. */
  unset?: string;
  /** What the button reads if a choice is acted on and not kept. */
  action?: string;
}

/** The models of the person's providers, which are contacted only once it is opened. No value is the default. */
export function ModelPicker({ project, label = 'Model', unset, action, ...props }: ModelPickerProps): ReactNode {
  const [open, setOpen] = useState(false);
  const fallback = useCall('settings.get', { project }).data?.settings.model;
  const { data, error } = useCall('models.list', open ? { project } : undefined, { staleTime: LIST_FRESH_MS });
  const failures = [error?.message, ...(data ?? []).map((list) => list.error && `${list.provider}: ${list.error}`)];

  const footer = (
    <>
      {!data && !error && <p>Asking your providers…</p>}
      {data?.length === 0 && <p>No provider is set up yet. Add one in the settings, under Models.</p>}
      {failures.filter(Boolean).map((failure) => (
        <p key={failure} className={styles.failure}>
          {failure}
        </p>
      ))}
    </>
  );
  return (
    <ModelMenu
      variant="ghost"
      size="small"
      {...props}
      label={label}
      text={action ?? props.value ?? unset ?? fallback ?? 'Choose a model'}
      unset={action ? undefined : (unset ?? (fallback && `Default (${fallback})`))}
      models={qualified(data ?? [])}
      footer={footer}
      onOpenChange={setOpen}
    />
  );
}

function qualified(lists: ProviderModels[]): ModelChoice[] {
  const ambiguous = (id: string): boolean => lists.some(({ provider }) => id.startsWith(`${provider}/`));
  return lists.flatMap(({ provider, models }) =>
    models.map((model) =>
      provider === 'default' && !ambiguous(model.id) ? model : { ...model, id: `${provider}/${model.id}` },
    ),
  );
}
