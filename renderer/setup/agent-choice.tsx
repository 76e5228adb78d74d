import type { ReactNode } from 'react';
import { ToggleButton, ToggleButtonGroup } from 'react-aria-components';
import { launchOf, PRESETS, type Preset } from '../external/presets.ts';
import { useInstalled } from '../external/use-installed.ts';
import { openOverlay } from '../state/view.ts';
import styles from './setup.module.css';

/** These are always offered, and the others once they are found. */
const BEST_KNOWN = ['claude', 'codex', 'gemini'];

export function AgentChoice({ value, onChange }: { value?: Preset; onChange(preset: Preset): void }): ReactNode {
  const installed = useInstalled();
  const offered = PRESETS.map((preset) => ({ preset, ...launchOf(preset, installed) })).filter(
    ({ preset, found }) => found || BEST_KNOWN.includes(preset.name),
  );
  return (
    <ToggleButtonGroup
      aria-label="Agent"
      className={styles.presets}
      selectionMode="single"
      selectedKeys={value ? [value.name] : []}
    >
      {offered.map(({ preset, found, needs }) => (
        <ToggleButton key={preset.name} id={preset.name} className={styles.preset} onPress={() => onChange(preset)}>
          <strong>{preset.label}</strong>
          <span className="truncate" data-found={found || undefined}>
            {!installed ? 'Looking…' : found ? 'Installed' : needs ? 'Not installed' : 'Fetched by npx'}
          </span>
        </ToggleButton>
      ))}
      <ToggleButton id="other" className={styles.preset} onPress={() => openOverlay('settings', 'external')}>
        <strong>More…</strong>
        <span className="truncate">Add another agent</span>
      </ToggleButton>
    </ToggleButtonGroup>
  );
}
