import type { WindowFeature } from '../feature.ts';
import { FolderDialog } from './folder-dialog.tsx';

export const feature: WindowFeature = { overlays: [{ id: 'folder', component: FolderDialog }] };
