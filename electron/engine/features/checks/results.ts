import { z } from 'zod';
import type { ChecksFact } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { ownIdentity, processIdentitySchema } from '../../base/process-identity.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';

/** A result that an edit could outdate, or a run that a crash could cut off. It spares reading every session. */
const currentSchema = z.object({ sessionId: z.string(), cwd: z.string(), runner: processIdentitySchema.optional() });

function current(store: Store): KeyValueTable<z.infer<typeof currentSchema>> {
  return store.table('checks', currentSchema);
}

export function showChecks(store: Store, { id, cwd }: Session, checks: ChecksFact | undefined): void {
  store.transact(() => {
    store.set(id, { key: 'checks', value: checks });
    const runner = checks?.state === 'running' ? ownIdentity() : undefined;
    if (checks && !checks.stale) current(store).put(id, { sessionId: id, cwd, runner }, id);
    else current(store).delete(id);
  });
}

/** The checks have passed elsewhere on the very files that the session has now. */
export function showPass(store: Store, sessionId: string, on: Pick<ChecksFact, 'tree' | 'at' | 'tests'>): void {
  const session = store.get(sessionId);
  if (session.elsewhere || session.checks?.state === 'running') return;
  const touched = [...(session.checks?.tests ?? []), ...on.tests];
  const tests = [...new Map(touched.map((test) => [test.path, test])).values()];
  showChecks(store, session, { ...on, state: 'passed', stale: false, tests });
}

/** Files have changed in this folder. Checks that are running notice it by themselves. */
export function outdateChecks(store: Store, folder: string): void {
  for (const { sessionId, cwd, runner } of current(store).list()) {
    const session = cwd === folder && !runner ? store.find(sessionId) : undefined;
    if (session && !session.elsewhere) showChecks(store, session, session.checks && { ...session.checks, stale: true });
  }
}

export function isBeingChecked(store: Store, sessionId: string): boolean {
  const runner = current(store).get(sessionId)?.runner;
  return runner !== undefined && store.trees.isAlive(runner);
}

export function dropCutOffChecks(store: Store): void {
  for (const { sessionId, runner } of current(store).list()) {
    if (runner && !store.trees.isAlive(runner)) showChecks(store, store.get(sessionId), undefined);
  }
}
