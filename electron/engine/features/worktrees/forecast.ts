import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import { listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { Host } from '../../base/host.ts';
import { Locks } from '../../base/locks.ts';
import { ownSession } from '../../sessions/guards.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';
import { mergeTrees } from '../../workspace/git/merge.ts';
import { changesBetween } from '../../workspace/git/trees.ts';
import type { ServingFeature } from '../feature.ts';
import type { History } from '../undo/history.ts';
import { collisionText } from './prompts.ts';
import { isReady, type ReadyWorktree } from './worktree.ts';
import type { Worktrees } from './worktrees.ts';

/** Edits come in bursts, and one trial covers a burst. */
const SETTLE_MS = 200;
/** An external agent's edits pass no hook, so its worktree is looked at while it works. */
const POLL_MS = 3000;

interface Deps {
  host: Pick<Host, 'log'>;
  store: Store;
  sessions: Sessions;
  history: History;
  worktrees: Worktrees;
}

interface Work {
  base: string;
  tree: string;
  paths: Set<string>;
}

/** Trial-merges sibling worktrees as they change, and keeps each session's `collisions` true. */
export function forecastFeature(deps: Deps): ServingFeature<'worktrees.tellBoth'> {
  const { host, store, sessions, history, worktrees } = deps;
  const seen = new Map<string, Work>();
  const timers = new Map<string, NodeJS.Timeout>();
  const trials = new Locks();
  let closed = false;

  async function look(worktree: ReadyWorktree): Promise<Work> {
    const { base, tree } = await worktrees.work(worktree);
    const changes = await changesBetween(await worktrees.checkout(worktree), base, tree);
    const work = { base: worktree.base, tree, paths: new Set(changes.map(({ path }) => path)) };
    seen.set(worktree.id, work);
    return work;
  }

  function note(sessionId: string, otherId: string, files: string[]): void {
    const session = store.find(sessionId);
    const known = session?.collisions ?? [];
    const before = known.find((collision) => collision.sessionId === otherId)?.files ?? [];
    if (!session || session.elsewhere || before.join('\0') === files.join('\0')) return;
    const others = known.filter((collision) => collision.sessionId !== otherId);
    const all = files.length > 0 ? [...others, { sessionId: otherId, files }] : others;
    store.set(sessionId, { key: 'collisions', value: all.length > 0 ? all : undefined });
  }

  /** Of the entries in a contest only one is meant to land. */
  function areRivals(one: string, other: string): boolean {
    const { contest } = store.get(one);
    return contest !== undefined && contest === store.get(other).contest;
  }

  async function collisionsWith(worktree: ReadyWorktree, ours: Work, sibling: ReadyWorktree): Promise<string[]> {
    if (ours.paths.size === 0) return [];
    const known = seen.get(sibling.id);
    const theirs = known?.base === sibling.base ? known : await look(sibling);
    const shared = new Set([...ours.paths].filter((path) => theirs.paths.has(path)));
    if (shared.size === 0 || areRivals(worktree.id, sibling.id)) return [];
    const { conflicts } = await mergeTrees(await worktrees.checkout(worktree), ours.base, ours.tree, theirs.tree);
    return conflicts.filter((path) => shared.has(path));
  }

  async function forecast(id: string): Promise<void> {
    const worktree = worktrees.of(id);
    const siblings = worktrees.all().filter((other) => other.id !== id && other.origin === worktree?.origin);
    seen.delete(id);
    if (!worktree || siblings.length === 0) return;
    const ours = await look(worktree);
    for (const sibling of siblings.filter(isReady)) {
      // One that is being removed, or is damaged, must not hide a collision with the rest.
      const found = await collisionsWith(worktree, ours, sibling).catch(rethrowBug);
      const files = worktrees.of(id) && worktrees.of(sibling.id) ? (found ?? []) : [];
      note(id, sibling.id, files);
      note(sibling.id, id, files);
    }
  }

  function schedule(id: string, delay = SETTLE_MS): void {
    if (closed || timers.has(id)) return;
    const trial = async (): Promise<void> => {
      timers.delete(id);
      if (closed) return;
      await forecast(id).catch((error: unknown) => host.log('info', `No forecast for ${id}: ${messageOf(error)}`));
      if (!sessions.runOf(id)?.agent.runner) return;
      history.announce();
      schedule(id, POLL_MS);
    };
    timers.set(id, setTimeout(() => trials.hold('trial', trial), delay).unref());
  }

  function clear({ id, collisions = [] }: Session): void {
    seen.delete(id);
    for (const { sessionId } of collisions) {
      note(id, sessionId, []);
      note(sessionId, id, []);
    }
  }

  history.onChange((session) => {
    const worktree = worktrees.around(session);
    if (worktree) schedule(worktree.id);
  });
  store.onEvent((event) => {
    if (event.type !== 'set') return;
    // A trial during the checks may have taken their output for the session's work.
    if (event.fact.key === 'checks' && worktrees.of(event.sessionId)?.output?.length) schedule(event.sessionId);
    if (event.fact.key !== 'worktree') return;
    const session = store.find(event.sessionId);
    const worktree = worktrees.of(event.sessionId);
    // One that has just been made holds no work, unless it is a fork's.
    const isNew = worktree && !session?.forkOf && !store.log.last(event.sessionId, ['reply']);
    if (isNew) seen.set(worktree.id, { base: worktree.base, tree: worktree.base, paths: new Set() });
    else if (session?.worktree?.state === 'open') schedule(session.id);
    else if (session && session.worktree?.state !== 'landing') clear(session);
  });

  function tellBoth({ sessionId, otherId }: { sessionId: string; otherId: string }): void {
    const [one, other] = [ownSession(store, sessionId), ownSession(store, otherId)];
    const files = one.collisions?.find((collision) => collision.sessionId === otherId)?.files;
    if (!files) throw new Fault('Those two no longer collide.', 'usage');
    const oneIsFirst = (one.createdAt - other.createdAt || one.order - other.order) < 0;
    const tell = (to: Session, about: Session, first: boolean): void => {
      const title = `Collides with ${about.title} in ${listOf(files, 3)}`;
      sessions.post(to.id, {
        from: 'engine',
        topic: 'collision',
        title,
        text: collisionText(about.title, files, first),
      });
    };
    tell(one, other, oneIsFirst);
    tell(other, one, !oneIsFirst);
  }

  return {
    handlers: { 'worktrees.tellBoth': tellBoth },
    beforeRun: (run) => {
      if (run.agent.runner && run.session.isolation) schedule(run.session.id, POLL_MS);
    },
    onDelete: clear,
    close: () => {
      closed = true;
      for (const timer of timers.values()) clearTimeout(timer);
      return trials.settled();
    },
  };
}
