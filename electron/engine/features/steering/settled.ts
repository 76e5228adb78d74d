import type { Settled } from '#shared/api/sessions.ts';
import { isActive } from '#shared/status.ts';
import { COMMAND_WAIT_MS, onlyCommandsSince } from '../../sessions/family.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';

/** A pause that ends by itself within this time is sat out. */
const PAUSE_WAIT_MS = 30 * 60_000;

interface Deps {
  store: Store;
  sessions: Sessions;
}

export function settled(deps: Deps, treeId: string): Settled | undefined {
  const root = deps.store.get(treeId);
  if (root.pause && (root.pause.until ?? Infinity) - Date.now() > PAUSE_WAIT_MS)
    return { kind: 'paused', pause: root.pause };
  if (isActive(root.status) && root.status.kind !== 'waiting') return undefined;
  const sessions = deps.store.subtree(treeId);
  if (!sessions.some(({ status }) => isActive(status))) return { kind: 'idle', root, commands: [] };
  const since = onlyCommandsSince(sessions);
  // A session in `wait_agents` has a bound of its own, and goes on after it.
  if (since === undefined || Date.now() - since < COMMAND_WAIT_MS || sessions.some(({ id }) => deps.sessions.runOf(id)))
    return undefined;
  return { kind: 'idle', root, commands: sessions.flatMap((session) => deps.sessions.backgroundWork(session)) };
}
