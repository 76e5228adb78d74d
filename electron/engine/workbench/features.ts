import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { artifactsFeature } from './artifacts/feature.ts';
import { mcpFeature } from './mcp/feature.ts';
import { terminalsFeature } from './terminals/feature.ts';

export function workbenchFeatures(core: Core): Feature[] {
  return [mcpFeature(core), terminalsFeature(core), artifactsFeature(core)];
}
