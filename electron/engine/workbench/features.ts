import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';

export function workbenchFeatures(_core: Core): Feature[] {
  return [];
}
