import { ChartNoAxesGantt } from 'lucide-react';
import type { WindowFeature } from '../feature.ts';
import { TimelinePanel } from './timeline-panel.tsx';

export const feature: WindowFeature = {
  panels: [{ id: 'timeline', order: 10, title: 'Timeline', icon: ChartNoAxesGantt, component: TimelinePanel }],
};
