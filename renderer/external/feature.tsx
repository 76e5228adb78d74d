import { Cable } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { openOverlay } from '../state/view.ts';
import { AgentsPage } from './agents-page.tsx';
import { AgentBadge, Caveat } from './caveats.tsx';

export const feature: WindowFeature = {
  settingsPages: [{ id: 'external', title: 'External agents', icon: Cable, component: AgentsPage }],
  commands: [
    { id: 'external.agents', title: 'External agents…', icon: Cable, run: () => openOverlay('settings', 'external') },
  ],
  badges: [{ id: 'external', order: 10, component: AgentBadge }],
  sessionBanners: [{ id: 'external', order: 200, component: Caveat }],
};
