import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { commandFeature } from './command-feature.ts';
import { fileFeature } from './file-feature.ts';

export function workspaceFeatures(core: Core): Feature[] {
  return [fileFeature(core), commandFeature(core)];
}
