import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';

export function landingFeatures(_core: Core): Feature[] {
  return [];
}
