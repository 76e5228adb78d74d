import { Inbox } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { goToNextNeed } from './card-focus.ts';

export const feature: WindowFeature = {
  commands: [{ id: 'inbox.next', order: 11, title: 'Next thing that needs you', icon: Inbox, run: goToNextNeed }],
};
