import { Columns2, CornerDownRight } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { openOverlay } from '../state/view.ts';
import { overlay } from '../ui/overlay.tsx';
import { CommandPalette } from './command-palette.tsx';
import { SessionPicker } from './session-picker.tsx';

export const feature: WindowFeature = {
  overlays: [overlay('palette', CommandPalette), overlay('sessions', SessionPicker)],
  commands: [
    { id: 'palette.open', title: 'Commands…', run: () => openOverlay('palette') },
    {
      id: 'session.goTo',
      order: 12,
      title: 'Go to session…',
      icon: CornerDownRight,
      run: () => openOverlay('sessions'),
    },
    {
      id: 'session.beside',
      title: 'Open a session beside this one…',
      icon: Columns2,
      shortcut: 'Mod+\\',
      when: ({ session }) => session !== undefined,
      run: () => openOverlay('sessions', 'beside'),
    },
  ],
};
