import type { ChecksFact } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { identify, isAlive, type ProcessIdentity } from '../../base/process-identity.ts';
import type { Core } from '../../core.ts';
import type { KeyValueTable } from '../../store/store.ts';

/** A result that an edit could outdate, or a run that a crash could cut off. It spares reading every session. */
interface Current {
  sessionId: string;
  cwd: string;
  runner?: ProcessIdentity;
}

function currentShelf({ store }: Core): KeyValueTable<Current> {
  return store.shelf('checks');
}

export function showChecks(core: Core, { id, cwd }: Session, checks: ChecksFact | undefined): void {
  core.store.transact(() => {
    core.store.set(id, { key: 'checks', value: checks });
    const runner = checks?.state === 'running' ? identify(process.pid) : undefined;
    if (checks && !checks.stale) currentShelf(core).put(id, { sessionId: id, cwd, runner }, id);
    else currentShelf(core).delete(id);
  });
}

/** Files have changed in this folder. Checks that are running notice it by themselves. */
export function outdateChecks(core: Core, folder: string): void {
  for (const { sessionId, cwd, runner } of currentShelf(core).list()) {
    const session = cwd === folder && !runner ? core.store.find(sessionId) : undefined;
    if (session && !session.elsewhere) showChecks(core, session, session.checks && { ...session.checks, stale: true });
  }
}

export function dropCutOffChecks(core: Core): void {
  for (const { sessionId, runner } of currentShelf(core).list()) {
    if (runner && !isAlive(runner)) showChecks(core, core.store.get(sessionId), undefined);
  }
}
