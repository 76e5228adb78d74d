import { configFeatures } from './config/features.ts';
import type { Core } from './core.ts';
import { demoFeatures } from './demo/features.ts';
import { libraryFeatures } from './extensions/features.ts';
import { externalFeatures } from './external/features.ts';
import type { Feature } from './feature.ts';
import { landingFeatures } from './landing/features.ts';
import { modelFeatures } from './model/features.ts';
import { recordFeature } from './records/feature.ts';
import { delegationFeature } from './sessions/delegation.ts';
import { sessionFeature } from './sessions/feature.ts';
import { workbenchFeatures } from './workbench/features.ts';
import { workspaceFeatures } from './workspace/features.ts';

/** Everything that hooks into the engine. The order is that of hooks, tools and prompt sections. */
export function createFeatures(core: Core): Feature[] {
  return [
    ...configFeatures(core),
    sessionFeature(core),
    recordFeature(core),
    ...modelFeatures(core),
    ...workspaceFeatures(core),
    delegationFeature(core),
    ...landingFeatures(core),
    ...libraryFeatures(core),
    ...workbenchFeatures(core),
    ...externalFeatures(core),
    ...demoFeatures(core),
  ];
}
