import type { Core } from '../core.ts';
import type { Feature } from '../feature.ts';
import { pageOf, promptsOf } from './pages.ts';

export function recordFeature(core: Core): Feature {
  return {
    handlers: {
      'transcript.page': ({ sessionId, ...at }) => pageOf(core, sessionId, at),
      'transcript.prompts': ({ sessionId }) => promptsOf(core.store, sessionId),
    },
  };
}
