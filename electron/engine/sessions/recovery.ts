import { z } from 'zod';
import { rethrowBug } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import type { Hooks } from '../base/hooks.ts';
import type { KeyValueTable, Store } from '../store/store.ts';
import type { SessionHooks } from './hooks.ts';
import { closeOpenCalls } from './open-calls.ts';

const HEARTBEAT_MS = 1000;

/** By tree: when its process was last seen at work. */
const heartbeats = (store: Store): KeyValueTable<number> => store.table('heartbeats', z.number());

/** A long request or command commits no event, so without this a crash would erase all of its time. */
export function startHeartbeat(store: Store, active: () => Session[]): NodeJS.Timeout {
  const table = heartbeats(store);
  return setInterval(() => {
    const working = active().filter(({ status }) => status.kind === 'working');
    try {
      for (const treeId of new Set(working.map(({ treeId }) => treeId))) table.put(treeId, Date.now(), treeId);
    } catch (error) {
      // A full disk is reported by the session's next commit.
      rethrowBug(error);
    }
  }, HEARTBEAT_MS).unref();
}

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
      .map(({ id, treeId, status, updatedAt }) => {
        const last = store.log.last(id, ['message', 'reply', 'result']);
        const answered = last?.type === 'reply' && last.reply.calls.length === 0;
        store.append(id, {
          type: 'status',
          status: { kind: 'interrupted', midRun: !(answered && status.kind === 'waiting') },
          lastAlive: Math.max(updatedAt, heartbeats(store).get(treeId) ?? 0),
        });
        closeOpenCalls(deps, id);
        return store.get(id);
      }),
  );
}
