import { rethrowBug } from '#shared/errors.ts';
import { type CheckRun, type ChecksFact, listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { isActive } from '#shared/status.ts';
import type { Run } from '../../sessions/run.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { entriesOnDisk, isFile } from '../../workspace/git/snapshot.ts';
import { type Change, changesBetween, sideOf, treeOf } from '../../workspace/git/trees.ts';
import { sessionChanges } from '../review/session-changes.ts';
import { baseOfWork } from '../worktrees/inherited.ts';
import { failureOf } from './check-queue.ts';
import { withBlame } from './environment.ts';
import { type FileState, fileState } from './file-state.ts';
import { hasPassed, rememberRuns } from './passes.ts';
import { isProvable, proveTests } from './prove-tests.ts';
import type { ScratchDeps } from './scratch-checks.ts';
import { touchedTests } from './touched-tests.ts';

export interface CheckDeps extends ScratchDeps {
  checkouts: Checkouts;
}

export interface CheckOrder {
  signal: AbortSignal;
  /** The session's own run, if that is what asks. */
  during?: Run;
  /** A pass on the same files stands in for a run, if it is later than this. */
  reuseSince?: number;
  /** The person has asked to try the new tests on the old code. */
  prove?: boolean;
}

export interface Checked {
  fact: ChecksFact;
  /** What the session had changed. */
  changes: Change[];
}

/** One run of all the checks. */
interface Round {
  checked: FileState & { at: number };
  changes: Change[];
  runs: CheckRun[];
  after?: string;
  reused?: true;
}

type Writers = 'commands' | 'anybody' | 'nobody';

/** Who else may be writing to the session's files. Only in a worktree of its own can that be nobody. */
function otherWriters({ store, worktrees }: CheckDeps, { id }: Session, run?: Run): Writers {
  const subtree = store.subtree(id);
  if (subtree.some(({ commands }) => commands?.length)) return 'commands';
  const resting = (one: Session): boolean => !isActive(one.status) || one.id === run?.session.id;
  return worktrees.of(id) && subtree.every(resting) ? 'nobody' : 'anybody';
}

interface Aftermath {
  /** Of the files that the result holds for, unless it is outdated. */
  hash?: string;
  /** New files that somebody else may have made, and that the checks may not have seen. */
  unseen?: string[];
}

/** A check may leave new files behind, such as a coverage report, or rewrite its `own`. Any other change outdates its result. */
async function aftermath(
  { store, worktrees, history }: CheckDeps,
  session: Session,
  checkout: Checkout,
  checked: FileState & { at: number; own: string[] },
  writers: Writers[],
): Promise<Aftermath> {
  const { hash, tree, outside = [] } = await fileState(worktrees, session, checkout);
  const output = new Map(worktrees.of(session.id)?.output);
  // Files too large for a snapshot are known only by their stamps.
  const written = [...outside]
    .filter(([path, stamp]) => stamp !== checked.outside?.get(path) && isFile(checkout.root, path))
    .map(([path]) => path)
    .filter((path) => output.has(path) || !checked.outside?.has(path));
  if (hash === checked.hash && written.length === 0) return { hash };
  if (writers.includes('commands') || history.steps(undefined, checkout, checked.at).length > 0)
    return hash === checked.hash ? { hash } : {};
  const changes = checked.tree && tree ? await changesBetween(checkout, checked.tree, tree) : [];
  const made = changes.filter(({ before }) => !before);
  const isOutput = made.length + written.length > 0 && writers.every((who) => who === 'nobody');
  if (isOutput) {
    const large = (await entriesOnDisk(checkout, written).catch(rethrowBug)) ?? [];
    worktrees.update(session.id, { output: [...new Map([...output, ...sideOf(made, 'after'), ...large])] });
    const first = [...made.map(({ path }) => path), ...written].filter((path) => !output.has(path));
    const text = `Taken for the output of the checks, which does not land and goes with the worktree: ${listOf(first)}.`;
    if (first.length > 0) store.append(session.id, { type: 'notice', level: 'info', text });
  }
  if (changes.some(({ path, before }) => before && !checked.own.includes(path))) return {};
  if (isOutput) return { hash: (await fileState(worktrees, session, checkout)).hash };
  return { hash, unseen: made.map(({ path }) => path) };
}

/** The session's changes. For a worktree, a `tree` of its files that is at hand saves taking another. */
export async function changesOf(deps: CheckDeps, session: Session, tree?: string): Promise<Change[]> {
  const checkout = await deps.checkouts.of(session);
  const worktree = deps.worktrees.of(session.id);
  if (!worktree || !tree) return (await sessionChanges(deps, session, checkout).catch(rethrowBug)) ?? [];
  return changesBetween(checkout, await baseOfWork(checkout, worktree, tree), tree);
}

/** A worktree that is older than the set-up command lacks what that makes, such as a workspace's built packages. */
async function setUpLate(
  { config, worktrees }: CheckDeps,
  { id, project }: Session,
  run: (commands: string[]) => Promise<CheckRun[]>,
): Promise<CheckRun | undefined> {
  const [worktree, { setup }] = [worktrees.of(id), config.settings(project).worktrees];
  if (!worktree || !setup || worktree.setup === setup) return undefined;
  const failure = failureOf(await run([setup]));
  if (!failure) worktrees.update(id, { setup });
  return failure && { ...failure, environment: 'The set-up command failed, so no check was run.', lacks: undefined };
}

/** Where new files appear in a folder that others write to, a pass counts only after a second round that has seen them. */
async function round(
  deps: CheckDeps,
  session: Session,
  order: CheckOrder,
  run: (commands: string[]) => Promise<CheckRun[]>,
  own: string[] = [],
): Promise<Round> {
  const { store, config, history, worktrees } = deps;
  const { during, reuseSince } = order;
  const commands = config.settings(session.project).checks;
  const checkout = await deps.checkouts.of(session);
  const [at, writers] = [history.now(), otherWriters(deps, session, during)];
  const checked = { ...(await fileState(worktrees, session, checkout)), at, own };
  const changes = await changesOf(deps, session, checked.tree);
  if (reuseSince !== undefined && hasPassed(store, session, checked.hash, commands, reuseSince)) {
    const runs = commands.map((command): CheckRun => ({ command, passed: true, output: '' }));
    return { checked, changes, runs, after: checked.hash, reused: true };
  }
  const unready = await setUpLate(deps, session, run);
  const runs = unready ? [unready] : await run(commands);
  const { hash: after, unseen = [] } = await aftermath(deps, session, checkout, checked, [
    writers,
    otherWriters(deps, session, during),
  ]);
  if (unseen.length > 0 && own.length === 0 && !failureOf(runs)) return round(deps, session, order, run, unseen);
  if (after) rememberRuns(store, session, after, runs, at);
  return { checked, changes, runs, after };
}

/** Checks the session's files in its own folder, and puts the result in its transcript. */
export async function runChecks(deps: CheckDeps, session: Session, order: CheckOrder): Promise<Checked> {
  const { store, config, worktrees, checkQueue } = deps;
  const { signal, during } = order;
  const { checks: commands, proveTests: provesAll } = config.settings(session.project);
  const checkout = await deps.checkouts.of(session);

  const { checked, changes, runs, after, reused } = await checkQueue.inTurn(session, signal, (run) =>
    round(deps, session, order, run),
  );

  let failure = failureOf(runs);
  if (failure?.lacks && checked.tree) {
    const old = await treeOf(checkout, sideOf(changes, 'before'), checked.tree);
    failure = await withBlame(checkout, failure, old, checked.tree);
    runs.splice(-1, 1, failure);
  }
  const tree = after ?? checked.hash;
  const tests = (await touchedTests(checkout, changes, commands).catch(rethrowBug)) ?? [];
  const provable = !failure && checked.tree !== undefined && isProvable(changes);
  const earlier = session.checks?.tree === tree ? session.checks : undefined;
  if (!(order.prove && reused && earlier))
    store.append(session.id, { type: 'card', card: { kind: 'checks', tree, runs, tests, reused, provable } });
  const fact: ChecksFact = {
    state: failure ? 'failed' : 'passed',
    tree,
    at: checked.at,
    stale: !after,
    failure,
    tests,
  };

  const wanted = order.prove || (provesAll && !reused && !earlier?.proof);
  if (!provable || !wanted || !checked.tree)
    return { fact: { ...fact, proof: provable ? earlier?.proof : undefined }, changes };
  during?.show({ kind: 'working', phase: 'tool', activity: 'Trying the new tests on the old code' });
  const proof = await proveTests(deps, session, { checkout, tree: checked.tree, changes }, signal);
  store.append(session.id, { type: 'card', card: { kind: 'proof', proof } });
  const stale = (await fileState(worktrees, session, checkout)).hash !== after;
  return { fact: { ...fact, proof, stale }, changes };
}
