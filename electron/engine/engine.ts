import type { EngineMethodName, Input, Output } from '#shared/api/index.ts';
import type { Push } from '#shared/push.ts';
import type { Core } from './core.ts';
import type { Host } from './host.ts';

export interface Engine {
  core: Core;
  /** Parses the input and runs one method of the IPC table. Expected failures are thrown as a `Fault`. */
  call<Name extends EngineMethodName>(name: Name, input: Input<Name>): Promise<Output<Name>>;
  /** Every push, unbatched and unfiltered. Returns the function that ends the subscription. */
  subscribe(listener: (push: Push) => void): () => void;
  /** Leaves running sessions interrupted, ready to be resumed. */
  close(): Promise<void>;
}

/** Opens the store and recovers what dead processes left. Throws a `Fault` of kind `storage` if the store is unusable. */
export declare function createEngine(host: Host): Promise<Engine>;
