import { History } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { openPage } from '../state/view.ts';

export const feature: WindowFeature = {
  commands: [{ id: 'digest.open', order: 21, title: 'Since you left', icon: History, run: () => openPage('digest') }],
};
