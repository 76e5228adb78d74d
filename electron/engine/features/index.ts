import { authorize } from '../calls/permissions/authorize.ts';
import type { Core } from '../core.ts';
import { artifactsFeature } from './artifacts/feature.ts';
import { delegationFeature } from './delegation/feature.ts';
import { demoFeatures } from './demo/feature.ts';
import { externalFeatures } from './external/feature.ts';
import type { Feature } from './feature.ts';
import { fileFeature } from './files/feature.ts';
import { landingFeatures } from './landing-features.ts';
import { libraryFeatures } from './library/feature.ts';
import { mcpFeature } from './mcp/feature.ts';
import { modelFeatures } from './models/feature.ts';
import { recordFeature } from './records/feature.ts';
import { configFeatures } from './settings/feature.ts';
import { commandFeature } from './shell/feature.ts';
import { sessionFeature } from './steering/feature.ts';
import { terminalsFeature } from './terminals/feature.ts';
import { webFetch } from './web/web-fetch.ts';

/** Everything that hooks into the engine. The order is that of hooks, tools and prompt sections. */
export function createFeatures(core: Core): Feature[] {
  return [
    ...configFeatures(core),
    sessionFeature(core),
    recordFeature(core),
    ...modelFeatures(core),
    { authorize },
    fileFeature(core),
    commandFeature(core),
    { tools: () => [webFetch] },
    delegationFeature(core),
    ...landingFeatures(core),
    ...libraryFeatures(core),
    mcpFeature(core),
    terminalsFeature(core),
    artifactsFeature(core),
    ...externalFeatures(core),
    ...demoFeatures(core),
  ];
}
