import { Fault, rethrowBug } from '#shared/errors.ts';
import type { ChecksFact } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import type { Access, Caller } from '../../calls/tool.ts';
import type { Config } from '../../config/config.ts';
import { Chores } from '../../sessions/chores.ts';
import { isRemote, ownSession } from '../../sessions/guards.ts';
import type { Run } from '../../sessions/run.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { changesBetween, sideOf } from '../../workspace/git/trees.ts';
import type { ServingFeature } from '../feature.ts';
import { sessionChanges } from '../review/session-changes.ts';
import { changesUnnamedFiles } from '../undo/changing-access.ts';
import type { History } from '../undo/history.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import { Baselines } from './baselines.ts';
import type { CheckQueue } from './check-queue.ts';
import { failureOf } from './check-queue.ts';
import { type FileState, fileState } from './file-state.ts';
import { checkNotes, failedChecksText } from './prompts.ts';
import { dropCutOffChecks, isBeingChecked, outdateChecks, showChecks } from './results.ts';
import { touchedTests } from './touched-tests.ts';

interface Deps {
  store: Store;
  config: Config;
  sessions: Sessions;
  checkouts: Checkouts;
  history: History;
  worktrees: Worktrees;
  checkQueue: CheckQueue;
}

/** Runs the project's checks on a session's work, and keeps the result tied to the files that it is true of. */
export function checksFeature(deps: Deps): ServingFeature<'checks'> {
  const { store, config, sessions, checkouts, checkQueue, history, worktrees } = deps;
  const chores = new Chores<void>();
  const baselines = new Baselines(store);
  /** The person's checks and the session's own can overlap. `result` is what shows once the last of them has ended. */
  const underWay = new Map<string, { count: number; result?: ChecksFact }>();

  const stateOf = async (session: Session): Promise<FileState> =>
    fileState(worktrees, session, await checkouts.of(session));

  const isSinceChecks = ({ checks }: Session, at: number | undefined): boolean =>
    at !== undefined && at > (checks?.at ?? 0);

  /** Who else may be writing to the session's files. Only in a worktree of its own can that be nobody. */
  function otherWriters({ id }: Session, run?: Run): 'commands' | 'anybody' | 'nobody' {
    const subtree = store.subtree(id);
    if (subtree.some(({ commands }) => commands?.length)) return 'commands';
    const resting = (one: Session): boolean => !isActive(one.status) || one.id === run?.session.id;
    return worktrees.of(id) && subtree.every(resting) ? 'nobody' : 'anybody';
  }

  /** A check may leave new files behind, such as a coverage report. Any other change outdates its result. */
  async function hashAfter(
    session: Session,
    checkout: Checkout,
    checked: FileState,
    since: number,
    writers: ReturnType<typeof otherWriters>[],
  ): Promise<string | undefined> {
    const { hash, tree } = await stateOf(session);
    if (hash === checked.hash) return hash;
    if (writers.includes('commands') || history.steps(undefined, checkout, since).length > 0) return undefined;
    const changes = checked.tree && tree ? await changesBetween(checkout, checked.tree, tree) : [];
    const made = changes.filter(({ before }) => !before);
    const isOutput = made.length > 0 && writers.every((who) => who === 'nobody');
    if (isOutput) {
      const output = new Map([...(worktrees.of(session.id)?.output ?? []), ...sideOf(made, 'after')]);
      worktrees.update(session.id, { output: [...output] });
    }
    if (made.length < changes.length) return undefined;
    return isOutput ? (await stateOf(session)).hash : hash;
  }

  async function runChecks(session: Session, signal: AbortSignal, during?: Run): Promise<ChecksFact> {
    const checkout = await checkouts.of(session);
    return checkQueue.inTurn(session, signal, async (run) => {
      const at = history.now();
      const writers = otherWriters(session, during);
      const checked = await stateOf(session);
      const tests = touchedTests((await sessionChanges(deps, session, checkout).catch(rethrowBug)) ?? []);
      const runs = await run(config.settings(session.project).checks);
      const after = await hashAfter(session, checkout, checked, at, [writers, otherWriters(session, during)]);
      const [tree, failure] = [after ?? checked.hash, failureOf(runs)];
      store.append(session.id, { type: 'card', card: { kind: 'checks', tree, runs, tests } });
      if (failure) {
        const text = failedChecksText(failure);
        sessions.post(session.id, { from: 'engine', topic: 'checks', title: 'Checks failed', text, quiet: true });
      }
      return { state: failure ? 'failed' : 'passed', tree, at, stale: !after, failure, tests };
    });
  }

  async function check(session: Session, signal: AbortSignal, during?: Run): Promise<ChecksFact> {
    const { checks } = store.get(session.id);
    const runs = underWay.get(session.id) ?? { count: 0, result: checks?.state === 'running' ? undefined : checks };
    showChecks(store, session, { state: 'running', tree: '', at: history.now(), stale: false, tests: [] });
    underWay.set(session.id, runs);
    runs.count++;
    try {
      runs.result = await runChecks(session, signal, during);
      return runs.result;
    } catch (error) {
      runs.result &&= { ...runs.result, stale: true };
      throw error;
    } finally {
      if (--runs.count === 0) underWay.delete(session.id);
      // A worktree that has gone took its result along.
      const moved = store.get(session.id).cwd !== session.cwd;
      if (runs.count === 0) showChecks(store, session, moved ? undefined : runs.result);
    }
  }

  async function verify(session: Session): Promise<void> {
    const { checks } = session;
    if (!checks || session.elsewhere) return;
    if (checks.state === 'running') {
      if (!isBeingChecked(store, session.id)) showChecks(store, session, undefined);
      return;
    }
    const stale =
      isSinceChecks(session, baselines.of(session)?.unseenAt) || (await stateOf(session)).hash !== checks.tree;
    const current = store.find(session.id)?.checks;
    if (current?.at === checks.at && current.stale !== stale) showChecks(store, session, { ...current, stale });
  }

  async function checkIfChanged(run: Run): Promise<void> {
    const { session } = run;
    const { checks } = session;
    if (run.settings.checks.length === 0 || sessions.activeChildren(session.id).length > 0) return;
    const baseline = baselines.of(session);
    const worktree = worktrees.of(session.id);
    // The person's landings and rewinds are the session's changes too, though no call of its own made them.
    const checkout = (await checkouts.findRepository(session.cwd)) ?? checkouts.plain(session);
    const received = history.steps(session, checkout, checks?.at).length > 0;
    if (!baseline && !worktree && !received) return verify(session);

    const now = await stateOf(session);
    const moved = baseline?.hash !== undefined && baseline.hash !== now.hash;
    const changed = moved || (worktree ? checks !== undefined || now.tree !== worktree.base : received);
    const due =
      (changed && now.hash !== checks?.tree) ||
      isSinceChecks(session, baseline?.unseenAt) ||
      (now.partial && (received || isSinceChecks(session, baseline?.commandAt))) ||
      (checks?.state === 'failed' && isSinceChecks(session, baseline?.commandAt));
    if (!due) return verify(session);
    run.show({ kind: 'working', phase: 'tool', activity: 'Running checks' });
    baselines.advance(session, (await check(session, run.signal, run)).tree);
  }

  async function takeBaseline({ session, settings }: Caller): Promise<void> {
    if (settings.checks.length > 0) await baselines.take(session, async () => (await stateOf(session)).hash);
  }

  async function watchCall(run: Caller, access: Access[]): Promise<void> {
    if (run.settings.checks.length === 0) return;
    const unnamed = await changesUnnamedFiles(access);
    if (unnamed || access.some(({ kind }) => kind === 'write')) await takeBaseline(run);
    if (unnamed) baselines.note(run.session, { commandAt: history.now() });
  }

  history.onChange((session, { changes, at }) => {
    if (changes.length === 0) baselines.note(session, { unseenAt: at });
    outdateChecks(store, session.cwd);
  });

  return {
    handlers: {
      'checks.run': async ({ sessionId }) => {
        const session = ownSession(store, sessionId);
        if (config.settings(session.project).checks.length === 0) {
          throw new Fault('This project has no checks. Name them under "checks" in its settings.', 'settings');
        }
        if (isRemote(config, session))
          throw new Fault('Its files are on another machine, out of reach of checks.', 'usage');
        await chores.run([sessionId], async (signal) => {
          if (isBeingChecked(store, sessionId)) throw new Fault('The checks are running already.', 'usage');
          await check(session, signal);
        });
      },
      'checks.stop': ({ sessionId }) => chores.stop(sessionId),
      'checks.verify': ({ sessionId }) => verify(store.get(sessionId)),
    },
    // An external agent's edits pass no call hooks.
    beforeRun: (run) => (run.agent.runner && !isRemote(config, run.session) ? takeBaseline(run) : undefined),
    beforeCall: ({ run }, access) => watchCall(run, access),
    onIdle: async (run, ending) => {
      if (ending.kind === 'done' && !run.hasMail()) await checkIfChanged(run);
      return undefined;
    },
    reportNotes: ({ checks }) => (checks ? checkNotes(checks) : []),
    onStop: ({ id }) => chores.stop(id),
    recover: () => dropCutOffChecks(store),
    close: () => chores.stop(),
  };
}
