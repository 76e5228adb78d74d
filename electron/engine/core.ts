import type { EngineMethodName, Input, Output } from '#shared/api/index.ts';
import type { Push } from '#shared/push.ts';
import type { Host } from './base/host.ts';
import type { Secrets } from './base/secrets.ts';
import type { Config } from './config/config.ts';
import type { Feature } from './features/feature.ts';
import type { Models } from './sessions/model/models.ts';
import type { Sessions } from './sessions/sessions.ts';
import type { Store } from './store/store.ts';

/** The parts of the engine that features build on. Everything is there once the features have been made. */
export interface Core {
  host: Host;
  secrets: Secrets;
  config: Config;
  store: Store;
  sessions: Sessions;
  models: Models;
  features: readonly Feature[];
  publish(push: Push): void;
  /** Parses the input and runs one method of the IPC table. Expected failures are thrown as a `Fault`. */
  call<Name extends EngineMethodName>(name: Name, input: Input<Name>): Promise<Output<Name>>;
}
