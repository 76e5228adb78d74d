import { ChartColumn } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { openPage } from '../state/view.ts';
import { overlay } from '../ui/overlay.tsx';
import { DailyBudgetDialog } from './daily-budget.tsx';

export const feature: WindowFeature = {
  commands: [{ id: 'usage.open', order: 22, title: 'Usage', icon: ChartColumn, run: () => openPage('usage') }],
  overlays: [overlay('daily-budget', DailyBudgetDialog)],
};
