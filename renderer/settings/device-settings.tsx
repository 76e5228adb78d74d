// What is chosen for this installation or browser, and so is in no settings file.
import type { ReactNode } from 'react';
import type { UpdateState } from '#shared/api/desktop.ts';
import { act } from '../state/act.ts';
import { useCall } from '../state/query.ts';
import { IN_BROWSER } from '../ui/screen.ts';
import { Segmented } from '../ui/segmented.tsx';
import { THEMES, useTheme } from '../ui/theme.ts';
import { Switch } from '../ui/toggle.tsx';
import { Line, Section } from './rows.tsx';

function describe(state: UpdateState): string {
  switch (state.kind) {
    case 'no-feed':
      return 'This copy has nowhere to get updates from. Update it the way that you installed it.';
    case 'off':
      return 'Once a day. An update is installed when you quit, unless agents are at work.';
    case 'checking':
      return 'Looking for a new version, and fetching it…';
    case 'current':
      return 'This is the newest version.';
    case 'ready':
      return `Version ${state.version} is installed when you next quit with no agent at work.`;
    case 'failed':
      return `The check failed: ${state.cause}`;
  }
}

export function DeviceSettings(): ReactNode {
  const { theme } = useTheme();
  const updates = useCall('updates.state', IN_BROWSER ? undefined : {}).data;
  return (
    <Section title="This device">
      <Line label="Theme">
        <Segmented label="Theme" options={THEMES} value={theme} onChange={(theme) => useTheme.setState({ theme })} />
      </Line>
      {updates && (
        <Line label="Check for updates" description={describe(updates)}>
          <Switch
            aria-label="Check for updates"
            isDisabled={updates.kind === 'no-feed'}
            isSelected={updates.kind !== 'no-feed' && updates.kind !== 'off'}
            onChange={(on) => act('updates.allow', { on })}
          />
        </Line>
      )}
    </Section>
  );
}
