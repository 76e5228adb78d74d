import type { ReactNode } from 'react';
import type { Effort } from '#shared/settings.ts';
import { type Option, Select } from '../ui/select.tsx';

export const EFFORTS: Option<Effort>[] = [
  { value: 'none', label: 'None' },
  { value: 'minimal', label: 'Minimal' },
  { value: 'low', label: 'Low' },
  { value: 'medium', label: 'Medium' },
  { value: 'high', label: 'High' },
  { value: 'xhigh', label: 'Extra high' },
  { value: 'max', label: 'Max' },
];

const UNSET: Option<'unset'> = { value: 'unset', label: 'Default', description: 'As set for the provider' };

interface EffortPickerProps {
  value: Effort | undefined;
  onChange(effort: Effort | undefined): void;
}

/** How hard a session's model thinks. */
export function EffortPicker({ value, onChange }: EffortPickerProps): ReactNode {
  return (
    <Select<Effort | 'unset'>
      inlineLabel
      label="Effort"
      variant="ghost"
      size="small"
      options={[UNSET, ...EFFORTS]}
      value={value ?? UNSET.value}
      onChange={(chosen) => onChange(chosen === 'unset' ? undefined : chosen)}
    />
  );
}
