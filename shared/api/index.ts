import type { z } from 'zod';
import type { FaultKind } from '../errors.ts';
import type { Push } from '../push.ts';
import { desktopMethods } from './desktop.ts';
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
};

/** The whole IPC contract. */
export const methods = { ...engineMethods, ...desktopMethods };

export type MethodName = keyof typeof methods;
export type EngineMethodName = keyof typeof engineMethods;
export type EngineHandlers = Handlers<typeof engineMethods>;
export type Input<Name extends MethodName> = z.input<(typeof methods)[Name]['input']>;
export type Output<Name extends MethodName> = OutputOf<(typeof methods)[Name]>;

/** Failures cross the process boundary as data. */
export type Returned<Value> = { ok: true; value: Value } | { ok: false; kind: FaultKind; message: string };

/** What the preload gives the page, as `window.coppice`. */
export interface Bridge {
  call<Name extends MethodName>(name: Name, input: Input<Name>): Promise<Returned<Output<Name>>>;
  /** Pushes arrive in order, at most one batch a frame. Returns the function that ends the subscription. */
  subscribe(listener: (pushes: Push[]) => void): () => void;
}
