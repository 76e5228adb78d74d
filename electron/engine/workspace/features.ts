import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { authorize } from '../permissions/authorize.ts';
import { webFetch } from '../tools/web-fetch.ts';
import { commandFeature } from './command-feature.ts';
import { fileFeature } from './file-feature.ts';

export function workspaceFeatures(core: Core): Feature[] {
  return [{ authorize }, fileFeature(core), commandFeature(core), { tools: () => [webFetch] }];
}
