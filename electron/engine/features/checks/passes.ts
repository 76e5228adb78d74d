// A pass is remembered within one tree of sessions. A failure is not, since its cause may lie outside the files.
import { z } from 'zod';
import type { CheckRun } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';

function passes(store: Store): KeyValueTable<number> {
  return store.table('passes', z.number());
}

function keyOf({ treeId }: Session, hash: string, command: string): string {
  return `${treeId} ${hash} ${command}`;
}

/** Whether each command has passed on the files with this hash, later than `since`. */
export function hasPassed(
  store: Store,
  session: Session,
  hash: string,
  commands: readonly string[],
  since = 0,
): boolean {
  return commands.every((command) => (passes(store).get(keyOf(session, hash, command)) ?? 0) > since);
}

export function rememberRuns(store: Store, session: Session, hash: string, runs: CheckRun[], at: number): void {
  store.transact(() => {
    for (const { command, passed } of runs) {
      if (passed) passes(store).put(keyOf(session, hash, command), at, session.treeId);
      else passes(store).delete(keyOf(session, hash, command));
    }
  });
}
