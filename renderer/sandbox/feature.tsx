import { Box } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { SandboxPage } from './sandbox-page.tsx';
import { ServerLinks } from './server-links.tsx';
import { UnavailableBanner } from './unavailable.tsx';

export const feature: WindowFeature = {
  badges: [{ id: 'sandbox-servers', component: ServerLinks }],
  projectBanners: [{ id: 'sandbox', order: 25, component: UnavailableBanner }],
  settingsPages: [{ id: 'sandbox', order: 35, title: 'Sandbox', icon: Box, component: SandboxPage }],
};
