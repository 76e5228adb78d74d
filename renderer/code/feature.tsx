import type { WindowFeature } from '../feature.ts';
import { FileViewer } from './file-viewer.tsx';

export const feature: WindowFeature = { overlays: [{ id: 'file-viewer', component: FileViewer }] };
