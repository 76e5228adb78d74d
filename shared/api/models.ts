import { z } from 'zod';
import { providerSchema } from '../settings.ts';
import { method } from './method.ts';

export interface ModelChoice {
  id: string;
  /** Only a `chat` model can run an agent. A `decision` model can judge a goal. */
  kind: 'chat' | 'decision' | 'embedding';
  context?: number;
}

export interface ProviderModels {
  provider: string;
  models: ModelChoice[];
  /** Why the list could not be fetched. */
  error?: string;
}

/** One exchange with a provider as it came over the wire, bounded and with keys removed. */
export interface WireCapture {
  at: number;
  model: string;
  url: string;
  status?: number;
  failure?: string;
  frames: string;
  truncated: boolean;
}

export const modelMethods = {
  /** The models of every provider that the person has set up. */
  'models.list': method(() => z.object({ project: z.string().optional() })).returns<ProviderModels[]>(),
  /** Tries an endpoint that need not be saved yet. Without `key`, the one saved under `name` is used. Fails helpfully. */
  'models.test': method(() =>
    z.object({ name: z.string(), provider: providerSchema, key: z.string().optional() }),
  ).returns<ModelChoice[]>(),
  /** Newest first. */
  'models.captures': method(() => z.object({ sessionId: z.string() })).returns<WireCapture[]>(),
  /** Summarises the session's history now, or before its next request if it is running. `focus` guides the summary. */
  'models.compact': method(() => z.object({ sessionId: z.string(), focus: z.string().optional() })).returns(),
};
