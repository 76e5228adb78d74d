import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import type { Core } from '../core.ts';
import { closeOpenCalls } from './loose-ends.ts';
import { commandsOf } from './settle.ts';

/** Marks what dead processes were running as interrupted, and returns those sessions. Nothing is started again. */
export function interruptAbandoned({ store }: Core): Session[] {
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
        closeOpenCalls(store, id);
        return store.get(id);
      }),
  );
}

/** Lifts the tree's pause and restarts its interrupted sessions. One that was only waiting goes back to waiting. */
export function resumeTree(core: Core, treeId: string): void {
  const { store, sessions } = core;
  store.transact(() => {
    sessions.commons.pauses.lift(treeId);
    // Children first, so that each parent sees who is still to report.
    for (const session of store.subtree(treeId).reverse()) {
      const { id, status } = session;
      if (status.kind !== 'interrupted') continue;
      const children = sessions.activeChildren(id).length > 0;
      if (status.midRun || store.inbox.callsForRun(id) || !(children || commandsOf(core, session).length > 0))
        sessions.wake(id);
      else store.append(id, { type: 'status', status: { kind: 'waiting', on: children ? 'children' : 'commands' } });
    }
  });
}
