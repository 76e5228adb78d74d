import { Smartphone } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { openOverlay } from '../state/view.ts';
import { DevicesPage } from './devices-page.tsx';

export const feature: WindowFeature = {
  commands: [
    {
      id: 'devices.open',
      title: 'Pair a phone or browser…',
      icon: Smartphone,
      run: () => openOverlay('settings', 'devices'),
    },
  ],
  settingsPages: [{ id: 'devices', order: 150, title: 'Devices', icon: Smartphone, component: DevicesPage }],
};
