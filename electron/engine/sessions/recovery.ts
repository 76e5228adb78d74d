import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import type { Hooks } from '../base/hooks.ts';
import type { Store } from '../store/store.ts';
import type { SessionHooks } from './hooks.ts';
import { closeOpenCalls } from './open-calls.ts';

/** Marks what dead processes were running as interrupted, and returns those sessions. Nothing is started again. */
export function interruptAbandoned(deps: { store: Store; hooks: Hooks<SessionHooks> }): Session[] {
  const { store } = deps;
  if (store.trees.abandoned().length === 0) return [];
  // Asked again under the write lock, since another process may be recovering too.
  return store.transact(() =>
    store.trees
      .abandoned()
      .flatMap((treeId) => {
        store.trees.disown(treeId);
        return store.subtree(treeId);
      })
      .filter(({ status }) => isActive(status))
      .map(({ id, status }) => {
        const last = store.log.last(id, ['message', 'reply', 'result']);
        const answered = last?.type === 'reply' && last.reply.calls.length === 0;
        store.append(id, {
          type: 'status',
          status: { kind: 'interrupted', midRun: !(answered && status.kind === 'waiting') },
        });
        closeOpenCalls(deps, id);
        return store.get(id);
      }),
  );
}
