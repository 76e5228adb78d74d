import { GitBranch, ListOrdered, TextSearch } from 'lucide-react';
import { menuCommands } from '#shared/menu.ts';
import type { WindowFeature } from '../feature.ts';
import { openOverlay, openSession } from '../state/view.ts';
import { overlay } from '../ui/overlay.tsx';
import { startFinding } from './find-bar.tsx';
import { ForkPicker, JumpPicker } from './prompt-pickers.tsx';

export const feature: WindowFeature = {
  overlays: [overlay('jump', JumpPicker), overlay('fork', ForkPicker)],
  commands: [
    {
      id: 'transcript.jump',
      title: menuCommands['transcript.jump'].title,
      icon: ListOrdered,
      when: ({ session }) => session !== undefined,
      run: ({ session }) => openOverlay('jump', session?.id),
    },
    {
      id: 'transcript.find',
      title: menuCommands['transcript.find'].title,
      icon: TextSearch,
      when: ({ session }) => session !== undefined,
      run: ({ session }) => {
        if (!session) return;
        openSession(session.id);
        startFinding(session.id);
      },
    },
    {
      id: 'transcript.fork',
      title: 'Fork from an earlier message…',
      icon: GitBranch,
      when: ({ session }) => session !== undefined && !session.external?.nested,
      run: ({ session }) => openOverlay('fork', session?.id),
    },
  ],
  slashCommands: [
    {
      name: 'fork',
      description: 'Start a new session from an earlier message',
      argumentHint: '[what to say instead]',
      run: ({ id }, words) => openOverlay('fork', `${id} ${words}`),
    },
  ],
};
