import { FoldVertical } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { call } from '../state/bridge.ts';

export const feature: WindowFeature = {
  commands: [
    {
      id: 'session.compact',
      title: 'Compact the conversation',
      icon: FoldVertical,
      when: ({ session }) => session !== undefined && !session.external,
      run: ({ session }) => session && call('models.compact', { sessionId: session.id }),
    },
  ],
  slashCommands: [
    {
      name: 'compact',
      description: 'Summarise the conversation so far, to free the model’s context',
      argumentHint: '[what to keep]',
      run: ({ id }, focus) => call('models.compact', { sessionId: id, focus }),
    },
  ],
};
