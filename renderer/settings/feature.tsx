import { Cpu, Gauge, ListChecks, Settings, ShieldCheck, SlidersHorizontal } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { openOverlay } from '../state/view.ts';
import { SettingsProblems, TrustBanner, UnknownKeysBanner } from './banners.tsx';
import { ChecksPage } from './checks-page.tsx';
import { GeneralPage } from './general-page.tsx';
import { LimitsPage } from './limits-page.tsx';
import { ModelsPage } from './models-page.tsx';
import { PermissionsPage } from './permissions-page.tsx';
import { SettingsOverlay } from './settings-dialog.tsx';

export const feature: WindowFeature = {
  commands: [{ id: 'settings.open', title: 'Settings…', icon: Settings, run: () => openOverlay('settings') }],
  overlays: [{ id: 'settings', component: SettingsOverlay }],
  projectBanners: [
    { id: 'settings-problems', order: 10, component: SettingsProblems },
    { id: 'trust', order: 20, component: TrustBanner },
    { id: 'unknown-keys', order: 30, component: UnknownKeysBanner },
  ],
  settingsPages: [
    { id: 'models', order: 10, title: 'Models', icon: Cpu, component: ModelsPage },
    { id: 'general', order: 15, title: 'General', icon: SlidersHorizontal, component: GeneralPage },
    { id: 'limits', order: 20, title: 'Limits', icon: Gauge, component: LimitsPage },
    { id: 'permissions', order: 30, title: 'Permissions', icon: ShieldCheck, component: PermissionsPage },
    { id: 'checks', order: 40, title: 'Checks and set-up', icon: ListChecks, component: ChecksPage },
  ],
};
