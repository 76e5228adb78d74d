import { Rows3 } from 'lucide-react';
import type { Command, WindowFeature } from '../feature.ts';
import { openOverlay } from '../state/view.ts';
import { overlay } from '../ui/overlay.tsx';
import { ACTION_GROUPS, isOffered, type SessionAction } from './actions.ts';
import { BroadcastDialog } from './broadcast-dialog.tsx';
import { BudgetDialog } from './budget-dialog.tsx';
import { PoolDialog } from './pool-dialog.tsx';
import { RenameDialog } from './rename-dialog.tsx';
import { TreeBanner } from './tree-banner.tsx';

function commandFor(action: SessionAction): Command {
  return {
    id: action.id,
    order: 50,
    title: action.title,
    icon: action.icon,
    when: ({ session }) => session !== undefined && isOffered(action, session),
    run: ({ session }) => session && action.run(session),
  };
}

export const feature: WindowFeature = {
  commands: [
    ...ACTION_GROUPS.flat().map(commandFor),
    { id: 'pool.width', title: 'Set the pool’s width…', icon: Rows3, run: () => openOverlay('pool') },
  ],
  overlays: [
    overlay('rename', RenameDialog),
    overlay('broadcast', BroadcastDialog),
    overlay('budget', BudgetDialog),
    overlay('pool', PoolDialog),
  ],
  sessionBanners: [{ id: 'tree', order: 10, component: TreeBanner }],
};
