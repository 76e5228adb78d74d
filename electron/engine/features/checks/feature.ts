import { Fault, rethrowBug } from '#shared/errors.ts';
import type { CheckRun, ChecksFact } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { Access, Caller, Tool } from '../../calls/tool.ts';
import { Chores } from '../../sessions/chores.ts';
import { isRemote, ownSession } from '../../sessions/guards.ts';
import { isNewTask } from '../../sessions/last-turn.ts';
import type { Run } from '../../sessions/run.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import { describeChanges } from '../../workspace/git/diff.ts';
import type { Change } from '../../workspace/git/trees.ts';
import type { ServingFeature } from '../feature.ts';
import { changesUnnamedFiles } from '../undo/changing-access.ts';
import { Baselines } from './baselines.ts';
import { briefings } from './briefing.ts';
import { type FileState, fileState } from './file-state.ts';
import { checkNotes, checksPrompt, failedChecksText, filesNote, fixChecksText } from './prompts.ts';
import { isProvable } from './prove-tests.ts';
import { dropCutOffChecks, isBeingChecked, outdateChecks, showChecks } from './results.ts';
import { type CheckDeps, type Checked, type CheckOrder, changesOf, runChecks } from './run-checks.ts';

interface Deps extends CheckDeps {
  sessions: Sessions;
}

/** How often a failure goes back to its author in one task. */
const SEND_BACKS = 2;

function canChangeFiles(tools: readonly Tool[]): boolean {
  return tools.some(({ kind }) => kind === 'edit' || kind === 'command');
}

/** Runs the project's checks on a session's work, and keeps the result tied to the files that it is true of. */
export function checksFeature(deps: Deps): ServingFeature<'checks'> {
  const { store, config, sessions, checkouts, history, worktrees } = deps;
  const chores = new Chores<void>();
  const baselines = new Baselines(store);
  /** The person's checks and the session's own can overlap. `result` is what shows once the last of them has ended. */
  const underWay = new Map<string, { count: number; result?: ChecksFact }>();
  /** For the report of each child that has just answered. */
  const changedFiles = new Map<string, string>();
  /** By folder: how often Coppice has changed files there. */
  const writes = new Map<string, number>();
  const briefingOf = briefings(deps);

  const stateOf = async (session: Session): Promise<FileState> =>
    fileState(worktrees, session, await checkouts.of(session));

  const isSinceChecks = ({ checks }: Session, at: number | undefined): boolean =>
    at !== undefined && at > (checks?.at ?? 0);

  /** A session that was told to answer without tools could do nothing about a failure. */
  function maySendBack({ session: { id, wrappingUp } }: Run): boolean {
    const messages = store.log.ofTypes(id, ['message']).map(({ message }) => message);
    const inTask = messages.slice(messages.findLastIndex(isNewTask) + 1);
    const topics = inTask.flatMap((message) => (message.from === 'engine' && !message.quiet ? message.topic : []));
    return (
      !wrappingUp && !topics.includes('wrap-up') && topics.filter((topic) => topic === 'checks').length < SEND_BACKS
    );
  }

  /** A failure that does not go back is read when the session next runs. One of the environment is only the person's. */
  function tellAuthor(session: Session, failure: CheckRun, during?: Run): void {
    if (failure.environment) return;
    const message = { from: 'engine', topic: 'checks' } as const;
    if (during && maySendBack(during))
      sessions.post(session.id, { ...message, title: 'Asked to fix the failed check', text: fixChecksText(failure) });
    else
      sessions.post(session.id, { ...message, title: 'Checks failed', text: failedChecksText(failure), quiet: true });
  }

  async function check(session: Session, order: CheckOrder): Promise<Checked> {
    const { checks } = store.get(session.id);
    const runs = underWay.get(session.id) ?? { count: 0, result: checks?.state === 'running' ? undefined : checks };
    showChecks(store, session, { state: 'running', tree: '', at: history.now(), stale: false, tests: [] });
    underWay.set(session.id, runs);
    runs.count++;
    const writesBefore = writes.get(session.cwd);
    try {
      const checked = await runChecks(deps, session, order);
      runs.result = checked.fact;
      if (checked.fact.failure) tellAuthor(session, checked.fact.failure, order.during);
      return checked;
    } catch (error) {
      runs.result &&= { ...runs.result, stale: true };
      throw error;
    } finally {
      if (--runs.count === 0) underWay.delete(session.id);
      // A worktree that has gone took its result along.
      const moved = store.get(session.id).cwd !== session.cwd;
      // A write may have come after the last look at the files, when there was no result yet for it to outdate.
      const unsure = !moved && runs.result?.stale === false && writes.get(session.cwd) !== writesBefore;
      if (unsure) runs.result &&= { ...runs.result, stale: true };
      if (runs.count === 0) showChecks(store, session, moved ? undefined : runs.result);
      if (runs.count === 0 && unsure) await verify(store.get(session.id));
    }
  }

  async function verify(session: Session): Promise<undefined> {
    const { checks } = session;
    if (!checks || session.elsewhere) return;
    if (checks.state === 'running') {
      if (!isBeingChecked(store, session.id)) showChecks(store, session, undefined);
      return;
    }
    const writesBefore = writes.get(session.cwd);
    const stale =
      isSinceChecks(session, baselines.of(session)?.unseenAt) ||
      (await stateOf(session)).hash !== checks.tree ||
      writes.get(session.cwd) !== writesBefore;
    const current = store.find(session.id)?.checks;
    if (current?.at === checks.at && current.stale !== stale) showChecks(store, session, { ...current, stale });
  }

  /** Returns the session's changes, if it had to look at them. */
  async function checkIfChanged(run: Run): Promise<Change[] | undefined> {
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
    // What the hash does not show.
    const doubted =
      isSinceChecks(session, baseline?.unseenAt) ||
      (now.partial && (received || isSinceChecks(session, baseline?.commandAt))) ||
      (checks?.state === 'failed' && isSinceChecks(session, baseline?.commandAt));
    if (!doubted && !(changed && now.hash !== checks?.tree)) return verify(session);
    run.show({ kind: 'working', phase: 'tool', activity: 'Running checks' });
    const reuseSince = doubted || now.partial ? undefined : (baseline?.unseenAt ?? 0);
    const { fact, changes } = await check(session, { signal: run.signal, during: run, reuseSince });
    baselines.advance(session, fact.tree);
    return changes;
  }

  async function noteFiles(session: Session, known: Change[] | undefined): Promise<void> {
    const changes = known ?? (await changesOf(deps, session));
    const files = await describeChanges(await checkouts.of(session), changes).catch(rethrowBug);
    if (files?.length) changedFiles.set(session.id, filesNote(files));
  }

  async function checkForPerson(sessionId: string, prove?: boolean): Promise<void> {
    const session = ownSession(store, sessionId);
    if (config.settings(session.project).checks.length === 0)
      throw new Fault('This project has no checks. Name them under "checks" in its settings.', 'settings');
    if (isRemote(config, session))
      throw new Fault('Its files are on another machine, out of reach of checks.', 'usage');
    await chores.run([sessionId], async (signal) => {
      if (prove) await checkouts.repository(session.cwd);
      if (prove && !isProvable(await changesOf(deps, session)))
        throw new Fault('There is nothing to try: that takes both new tests and a change to other files.', 'usage');
      if (isBeingChecked(store, sessionId)) throw new Fault('The checks are running already.', 'usage');
      await check(session, { signal, prove, reuseSince: prove ? 0 : undefined });
    });
  }

  async function takeBaseline({ session, settings }: Caller): Promise<void> {
    if (settings.checks.length === 0) return;
    // A worktree's work is measured from its base, so that is where its files stood too, unless some are nested.
    const { base, submodules } = worktrees.of(session.id) ?? {};
    const known = submodules?.length === 0 && !session.checks ? base : undefined;
    await baselines.take(session, async () => known ?? (await stateOf(session)).hash);
  }

  async function watchCall(run: Caller, access: Access[]): Promise<void> {
    if (run.settings.checks.length === 0) return;
    const unnamed = await changesUnnamedFiles(access);
    if (unnamed || access.some(({ kind }) => kind === 'write')) await takeBaseline(run);
    if (unnamed) baselines.note(run.session, { commandAt: history.now() });
  }

  history.onChange((session, { changes, at }) => {
    if (changes.length === 0) baselines.note(session, { unseenAt: at });
    writes.set(session.cwd, (writes.get(session.cwd) ?? 0) + 1);
    outdateChecks(store, session.cwd);
  });

  // A result follows its session into and out of a worktree, where the files may be others.
  store.onEvent((event) => {
    const session = event.type === 'set' && event.fact.key === 'cwd' ? store.find(event.sessionId) : undefined;
    if (!session?.checks || session.checks.state === 'running') return;
    showChecks(store, session, session.checks);
    verify(session).catch(rethrowBug);
  });

  return {
    handlers: {
      'checks.run': ({ sessionId }) => checkForPerson(sessionId),
      'checks.prove': ({ sessionId }) => checkForPerson(sessionId, true),
      'checks.stop': ({ sessionId }) => chores.stop(sessionId),
      'checks.verify': ({ sessionId }) => verify(store.get(sessionId)),
    },
    // The briefing will need git, which can answer while the model is being checked.
    ready: (project) => void checkouts.findRepository(project),
    // An external agent's edits pass no call hooks.
    beforeRun: (run) => (run.agent.runner && !isRemote(config, run.session) ? takeBaseline(run) : undefined),
    beforeCall: ({ run }, access) => watchCall(run, access),
    onIdle: async (run, ending) => {
      if (ending.kind !== 'done' || run.hasMail()) return undefined;
      const changes = await checkIfChanged(run);
      changedFiles.delete(run.session.id);
      if (run.session.parentId && !run.session.task && !run.hasMail()) await noteFiles(run.session, changes);
      return undefined;
    },
    prompt: ({ project }, tools) => {
      const { checks } = config.settings(project);
      return checks.length > 0 && canChangeFiles(tools) ? checksPrompt(checks) : undefined;
    },
    ownPrompt: (session, tools) => (canChangeFiles(tools) ? briefingOf(session) : undefined),
    reportNotes: ({ id, checks }) => {
      const files = changedFiles.get(id);
      changedFiles.delete(id);
      return [...(files ? [files] : []), ...(checks ? checkNotes(checks) : [])];
    },
    onStop: ({ id }) => chores.stop(id),
    recover: () => dropCutOffChecks(store),
    close: () => chores.stop(),
  };
}
