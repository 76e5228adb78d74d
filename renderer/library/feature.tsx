import { BookOpen, Bot, NotebookPen, Webhook } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { openOverlay } from '../state/view.ts';
import { ChangedHooksBanner, HooksPage } from './hooks-page.tsx';
import { AgentsPage, InstructionsPage } from './library-pages.tsx';
import { MemoryPage } from './memory-page.tsx';

export const feature: WindowFeature = {
  settingsPages: [
    { id: 'agents', order: 50, title: 'Custom agents', icon: Bot, component: AgentsPage },
    { id: 'instructions', order: 55, title: 'Instructions and skills', icon: BookOpen, component: InstructionsPage },
    { id: 'hooks', order: 57, title: 'Hooks and other files', icon: Webhook, component: HooksPage },
    { id: 'memory', order: 60, title: 'Memory', icon: NotebookPen, component: MemoryPage },
  ],
  projectBanners: [{ id: 'changed-hooks', order: 25, component: ChangedHooksBanner }],
  commands: [
    {
      id: 'memory.open',
      title: 'Edit project memory…',
      icon: NotebookPen,
      when: ({ project }) => project !== undefined,
      run: () => openOverlay('settings', 'memory'),
    },
  ],
};
