import { Fault, rethrowBug } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import type { Config } from '../../config/config.ts';
import type { Chores } from '../../sessions/chores.ts';
import { isRemote, ownSession } from '../../sessions/guards.ts';
import type { Run } from '../../sessions/run.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { changesBetween, sideOf } from '../../workspace/git/trees.ts';
import type { ServingFeature } from '../feature.ts';
import { sessionChanges } from '../review/session-changes.ts';
import type { History } from '../undo/history.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';
import type { CheckQueue } from './check-queue.ts';
import { failureOf } from './check-queue.ts';
import { checkNotes, failedChecksText } from './prompts.ts';
import { dropCutOffChecks, outdateChecks, showChecks } from './results.ts';
import { touchedTests } from './touched-tests.ts';
import { treeHash } from './tree-hash.ts';

interface Deps {
  store: Store;
  config: Config;
  sessions: Sessions;
  checkouts: Checkouts;
  chores: Chores;
  history: History;
  worktrees: Worktrees;
  checkQueue: CheckQueue;
}

/** Runs the project's checks on a session's work, and keeps the result tied to the files that it is true of. */
export function checksFeature(deps: Deps): ServingFeature<'checks'> {
  const { store, config, sessions, checkouts, checkQueue, chores, history, worktrees } = deps;
  /** A command may fix a failure without changing the tree, as by installing packages. */
  const ranCommand = new Set<string>();
  /** The sessions that have changed files which the tree's hash may not cover. */
  const changedUnseen = new Set<string>();

  /** Whether nothing but the checks can be writing in the session's own worktree. */
  function isUndisturbed({ id }: Session, run?: Run): boolean {
    const resting = (one: Session): boolean => !isActive(one.status) || one.id === run?.session.id;
    return worktrees.of(id) !== undefined && store.subtree(id).every((one) => resting(one) && !one.commands?.length);
  }

  /** A check may leave new files behind, such as a coverage report. Any other change outdates its result. */
  async function treeAfter(
    session: Session,
    checkout: Checkout,
    checked: string,
    since: number,
    undisturbed: boolean,
  ): Promise<string | undefined> {
    const tree = await treeHash(worktrees, session, checkout);
    if (tree === checked) return tree;
    if (history.steps(undefined, checkout, since).length > 0) return undefined;
    const changes = checkout.repository ? await changesBetween(checkout, checked, tree) : [];
    const made = changes.filter(({ before }) => !before);
    if (undisturbed && made.length > 0) {
      const output = new Map([...(worktrees.of(session.id)?.output ?? []), ...sideOf(made, 'after')]);
      worktrees.update(session.id, { output: [...output] });
    }
    if (made.length < changes.length) return undefined;
    return undisturbed ? checked : tree;
  }

  async function check(session: Session, checkout: Checkout, signal: AbortSignal, during?: Run): Promise<void> {
    const previous = session.checks;
    showChecks(store, session, { state: 'running', tree: '', at: history.now(), stale: false, tests: [] });
    try {
      await checkQueue.inTurn(session, signal, async (run) => {
        const at = history.now();
        changedUnseen.delete(session.id);
        const undisturbed = isUndisturbed(session, during);
        const checked = await treeHash(worktrees, session, checkout);
        const tests = touchedTests((await sessionChanges(deps, session, checkout).catch(rethrowBug)) ?? []);
        const runs = await run(config.settings(session.project).checks);
        const after = await treeAfter(session, checkout, checked, at, undisturbed && isUndisturbed(session, during));
        const [tree, failure] = [after ?? checked, failureOf(runs)];
        store.transact(() => {
          showChecks(store, session, { state: failure ? 'failed' : 'passed', tree, at, stale: !after, failure, tests });
          store.append(session.id, { type: 'card', card: { kind: 'checks', tree, runs, tests } });
        });
        if (!failure) return;
        const text = failedChecksText(failure);
        sessions.post(session.id, { from: 'engine', topic: 'checks', title: 'Checks failed', text, quiet: true });
      });
    } catch (error) {
      showChecks(store, session, previous && { ...previous, stale: true });
      throw error;
    }
  }

  async function verify(session: Session): Promise<void> {
    const { checks } = session;
    if (!checks || checks.state === 'running' || session.elsewhere) return;
    const stale =
      changedUnseen.has(session.id) ||
      (await treeHash(worktrees, session, await checkouts.of(session))) !== checks.tree;
    const current = store.find(session.id)?.checks;
    if (current?.at === checks.at && current.stale !== stale) showChecks(store, session, { ...current, stale });
  }

  async function checkIfChanged(run: Run): Promise<void> {
    const { session } = run;
    if (run.settings.checks.length === 0 || sessions.activeChildren(session.id).length > 0) return;
    const checkout = (await checkouts.findRepository(session.cwd)) ?? checkouts.plain(session);
    const worktree = worktrees.of(session.id);
    const mayBeFixed = ranCommand.delete(session.id) && session.checks?.state === 'failed';
    if (!changedUnseen.has(session.id) && !mayBeFixed) {
      if (!worktree && history.steps(session, checkout, session.checks?.at).length === 0) return verify(session);
      const tree = await treeHash(worktrees, session, checkout);
      if (tree === session.checks?.tree) return verify(session);
      if (tree === worktree?.base && !session.checks) return;
    }
    run.show({ kind: 'working', phase: 'tool', activity: 'Running checks' });
    await check(session, await checkouts.of(session), run.signal, run);
  }

  history.onChange(({ id, cwd }, { changes }) => {
    if (changes.length === 0) changedUnseen.add(id);
    outdateChecks(store, cwd);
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
        if (session.checks?.state === 'running') throw new Fault('The checks are running already.', 'usage');
        await chores.run([sessionId], async (signal) => check(session, await checkouts.of(session), signal));
      },
      'checks.verify': ({ sessionId }) => verify(store.get(sessionId)),
    },
    beforeCall: ({ run }, access) => {
      if (access.some(({ kind }) => kind === 'command')) ranCommand.add(run.session.id);
    },
    onIdle: async (run, ending) => {
      if (ending.kind === 'done' && !run.hasMail()) await checkIfChanged(run);
      return undefined;
    },
    reportNotes: ({ checks }) => (checks ? checkNotes(checks) : []),
    recover: () => dropCutOffChecks(store),
  };
}
