import type { ReactNode } from 'react';
import { ToggleButton, ToggleButtonGroup } from 'react-aria-components';
import { PRESETS, type Preset } from './presets.ts';
import styles from './setup.module.css';

export function PresetChoice({ value, onChange }: { value?: Preset; onChange(preset: Preset): void }): ReactNode {
  return (
    <ToggleButtonGroup
      aria-label="Provider"
      className={styles.presets}
      selectionMode="single"
      selectedKeys={value ? [value.name] : []}
    >
      {PRESETS.map((preset) => (
        <ToggleButton
          key={preset.name}
          id={preset.name}
          className={styles.preset}
          onPress={() => preset !== value && onChange(preset)}
        >
          <strong>{preset.title}</strong>
          <span className="truncate">{preset.hint}</span>
        </ToggleButton>
      ))}
    </ToggleButtonGroup>
  );
}
