import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';

export function libraryFeatures(_core: Core): Feature[] {
  return [];
}
