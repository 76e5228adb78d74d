import { Activity } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionProps, WindowFeature } from '../feature.ts';
import { Badge } from '../ui/badge.tsx';
import { plural } from '../ui/format.ts';
import { CommandsPanel } from './commands-panel.tsx';

function CommandsBadge({ session: { commands }, place }: SessionProps & { place: 'tree' | 'header' }): ReactNode {
  if (!commands) return null;
  return (
    <Badge icon={Activity} title={`${plural(commands.length, 'command')} running in the background`}>
      {place === 'tree' ? commands.length : plural(commands.length, 'command')}
    </Badge>
  );
}

export const feature: WindowFeature = {
  panels: [{ id: 'commands', title: 'Background commands', icon: Activity, component: CommandsPanel }],
  badges: [{ id: 'commands', component: CommandsBadge }],
};
