import { Info, ListChecks } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { DetailsPanel } from './details-panel.tsx';
import { PlanPanel } from './plan-panel.tsx';

export const feature: WindowFeature = {
  panels: [
    { id: 'details', order: 200, title: 'Details', icon: Info, component: DetailsPanel },
    {
      id: 'plan',
      order: 210,
      title: 'Plan',
      icon: ListChecks,
      when: ({ plan }) => plan !== undefined,
      component: PlanPanel,
    },
  ],
};
