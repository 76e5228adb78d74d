import { Search } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { openOverlay } from '../state/view.ts';
import { overlay } from '../ui/overlay.tsx';
import { SearchDialog } from './search-dialog.tsx';

export const feature: WindowFeature = {
  overlays: [overlay('search', SearchDialog)],
  commands: [
    { id: 'search.open', order: 13, title: 'Search everything…', icon: Search, run: () => openOverlay('search') },
  ],
};
