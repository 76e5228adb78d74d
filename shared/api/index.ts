import type { z } from 'zod';
import type { FaultKind } from '../errors.ts';
import type { Push } from '../push.ts';
import { desktopMethods } from './desktop.ts';
import { deviceMethods } from './devices.ts';
import { externalMethods } from './external.ts';
import { landingMethods } from './landing.ts';
import { libraryMethods } from './library.ts';
import type { Handlers, OutputOf } from './method.ts';
import { modelMethods } from './models.ts';
import { proposalMethods } from './proposals.ts';
import { recordMethods } from './records.ts';
import { reviewMethods } from './review.ts';
import { ruleMethods } from './rules.ts';
import { sessionMethods } from './sessions.ts';
import { settingsMethods } from './settings.ts';
import { spendingMethods } from './spending.ts';
import { taskMethods } from './tasks.ts';
import { workbenchMethods } from './workbench.ts';
import { workerMethods } from './worker.ts';
import { workspaceMethods } from './workspace.ts';

export const engineMethods = {
  ...sessionMethods,
  ...recordMethods,
  ...modelMethods,
  ...spendingMethods,
  ...settingsMethods,
  ...proposalMethods,
  ...ruleMethods,
  ...libraryMethods,
  ...workspaceMethods,
  ...landingMethods,
  ...reviewMethods,
  ...taskMethods,
  ...workbenchMethods,
  ...externalMethods,
  ...workerMethods,
};

export const hostMethods = { ...desktopMethods, ...deviceMethods };

/** The whole IPC contract. */
export const methods = { ...engineMethods, ...hostMethods };

export type MethodName = keyof typeof methods;
export type EngineMethodName = keyof typeof engineMethods;
export type EngineHandlers = Handlers<typeof engineMethods>;
export type Input<Name extends MethodName> = z.input<(typeof methods)[Name]['input']>;
export type Output<Name extends MethodName> = OutputOf<(typeof methods)[Name]>;

/** Failures cross the process boundary as data. */
export type Returned<Value> = { ok: true; value: Value } | { ok: false; kind: FaultKind; message: string };

/** The page's way to the engine. The preload gives it as `window.coppice`, and a browser makes its own. */
export interface Bridge {
  call<Name extends MethodName>(name: Name, input: Input<Name>): Promise<Returned<Output<Name>>>;
  /** Pushes arrive in order, at most one batch a frame. Returns the function that ends the subscription. */
  subscribe(listener: (pushes: Push[]) => void): () => void;
  /** Under this address, `/ID/VERSION` is an artifact for a sandboxed frame. */
  artifacts: string;
}
