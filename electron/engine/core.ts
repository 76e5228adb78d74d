import type { Publish } from '#shared/push.ts';
import type { Hooks } from './base/hooks.ts';
import type { Host } from './base/host.ts';
import type { Secrets } from './base/secrets.ts';
import type { Pipeline } from './calls/pipeline.ts';
import type { Config } from './config/config.ts';
import type { Feature } from './features/feature.ts';
import type { Agents } from './sessions/agents.ts';
import type { Models } from './sessions/model/models.ts';
import type { Pauses } from './sessions/pauses.ts';
import type { Pool } from './sessions/pool.ts';
import type { Requests } from './sessions/requests.ts';
import type { Sessions } from './sessions/sessions.ts';
import type { Store } from './store/store.ts';
import type { Programs } from './workspace/programs.ts';

/** The finished parts of the engine, for features that do not yet name the few that they use. */
export interface Core {
  host: Host;
  publish: Publish;
  secrets: Secrets;
  store: Store;
  config: Config;
  programs: Programs;
  pipeline: Pipeline;
  models: Models;
  hooks: Hooks<Feature>;
  agents: Agents;
  pool: Pool;
  pauses: Pauses;
  requests: Requests;
  sessions: Sessions;
  call: import('./features/dispatch.ts').Dispatch;
}
