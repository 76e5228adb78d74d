import { Shapes } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { ArtifactCard } from './artifact-card.tsx';
import { ArtifactsPanel } from './artifacts-panel.tsx';
import { ARTIFACTS_PANEL } from './state.ts';

export const feature: WindowFeature = {
  panels: [
    {
      id: ARTIFACTS_PANEL,
      order: 130,
      title: 'Artifacts',
      icon: Shapes,
      when: ({ artifacts }) => artifacts === true,
      component: ArtifactsPanel,
    },
  ],
  cards: { artifact: ArtifactCard },
};
