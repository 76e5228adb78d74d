import type { Session } from '#shared/session.ts';
import { isActive, type Pause } from '#shared/status.ts';
import type { Store } from '../store/store.ts';
import { COMMAND_WAIT_MS, onlyCommandsSince } from './family.ts';
import type { Sessions } from './sessions.ts';

const LOOK_AGAIN_MS = 1000;
/** A pause that ends by itself within this time is sat out. */
const PAUSE_WAIT_MS = 30 * 60_000;

interface Deps {
  store: Store;
  sessions: Sessions;
}

/** Why a front end with nobody to watch it stops waiting for a tree. */
export type Outcome =
  /** `commands` are the background commands that it gave up waiting for. */
  { kind: 'idle'; root: Session; commands: string[] } | { kind: 'paused'; pause: Pause };

function outcomeOf(deps: Deps, treeId: string): Outcome | undefined {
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

/** Resolves when the whole tree is idle, or paused for long. Rejects when `signal` aborts. */
export function treeOutcome(deps: Deps, treeId: string, signal: AbortSignal): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const look = (): void => {
      const outcome = signal.aborted ? undefined : outcomeOf(deps, treeId);
      if (!outcome && !signal.aborted) return;
      clearInterval(clock);
      stopListening();
      signal.removeEventListener('abort', look);
      if (outcome) resolve(outcome);
      else reject(signal.reason);
    };
    const clock = setInterval(look, LOOK_AGAIN_MS);
    const stopListening = deps.store.onEvent((event) => {
      if (
        event.treeId === treeId &&
        (event.type === 'set' || (event.type === 'status' && event.status.kind !== 'working'))
      )
        look();
    });
    signal.addEventListener('abort', look);
    look();
  });
}
