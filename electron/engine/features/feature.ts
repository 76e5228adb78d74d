import type { EngineHandlers, EngineMethodName } from '#shared/api/index.ts';
import type { Session } from '#shared/session.ts';
import type { Soon } from '../base/hooks.ts';
import type { CallHooks } from '../calls/pipeline.ts';
import type { SessionHooks } from '../sessions/hooks.ts';

/** A module that the engine calls at named points, in the order of the list in `index.ts`. */
export interface Feature extends SessionHooks, CallHooks {
  /** The engine has started, or has taken over from a dead process: `interrupted` are the sessions that it left. */
  recover?(interrupted: Session[]): Soon<void>;
  close?(): Soon<void>;
}

/** A feature that answers rows of the IPC table: single ones, or all of a group such as `checks`. */
export interface ServingFeature<Rows extends string> extends Feature {
  handlers: Pick<EngineHandlers, Extract<EngineMethodName, Rows | `${Rows}.${string}`>>;
}
