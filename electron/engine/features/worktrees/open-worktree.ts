import { existsSync } from 'node:fs';
import { Fault } from '#shared/errors.ts';
import type { CheckRun } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { Run } from '../../sessions/run.ts';
import type { Store } from '../../store/store.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import { mergeTrees } from '../../workspace/git/merge.ts';
import { snapshot } from '../../workspace/git/snapshot.ts';
import { changesBetween, touchesRepository } from '../../workspace/git/trees.ts';
import { headOf } from '../../workspace/git/worktree.ts';
import type { Writer } from '../../workspace/writer.ts';
import { isReady } from './worktree.ts';
import type { Worktrees } from './worktrees.ts';

export interface OpeningDeps {
  store: Store;
  checkouts: Checkouts;
  writer: Writer;
  worktrees: Worktrees;
  runSetup(session: Session, command: string, signal: AbortSignal): Promise<CheckRun>;
}

/** The session or the nearest ancestor that is isolated. */
function isolatedAround({ store }: OpeningDeps, session: Session): Session | undefined {
  let owner: Session | undefined = session;
  while (owner && !owner.isolation) owner = owner.parentId ? store.get(owner.parentId) : undefined;
  return owner;
}

export function branchName({ title, id }: Session): string {
  const words =
    title
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return `coppice/${[...words.slice(0, 5).map((word) => word.slice(0, 16)), id.slice(-6)].join('-')}`;
}

/** A branch with commits outlives its worktree, and so does its name. */
async function freeBranchName({ checkouts }: OpeningDeps, session: Session): Promise<string> {
  const repository = await checkouts.repository(session.project);
  const first = branchName(session);
  let name = first;
  for (let number = 2; await headOf(repository, `refs/heads/${name}`); number++) name = `${first}-${number}`;
  return name;
}

/** The work that a fork takes over: its source's, unless that has landed or been discarded since. */
async function forkedWork(
  { store, worktrees }: OpeningDeps,
  { forkOf, worktree }: Session,
): Promise<{ base: string; tree: string } | undefined> {
  const source = forkOf && !worktree ? store.find(forkOf) : undefined;
  const theirs = source && worktrees.around(source);
  return isReady(theirs) ? worktrees.work(theirs, { whole: true }) : undefined;
}

/** The commit and the files of another machine. */
type Given = { start: string; tree: string };

async function make(deps: OpeningDeps, run: Run, owner: Session, given?: Given): Promise<void> {
  const { worktrees, writer } = deps;
  run.show({ kind: 'working', phase: 'tool', activity: 'Making a worktree' });
  const branch = await freeBranchName(deps, owner);
  const forked = await forkedWork(deps, owner);
  const worktree = await worktrees.make(owner.id, owner.project, worktrees.parentFolder(owner), {
    branch,
    tree: forked?.base,
    ...given,
    signal: run.signal,
  });
  if (worktree.missing?.length) {
    run.record({ type: 'notice', level: 'warning', text: worktree.missing.join(' ') });
  }
  const checkout = await worktrees.checkout(worktree);
  const { setup } = run.settings.worktrees;
  if (setup) {
    run.show({ kind: 'working', phase: 'tool', activity: `Setting up: ${setup}` });
    const { passed, output } = await deps.runSetup({ ...run.session, cwd: worktree.cwd }, setup, run.signal);
    if (!passed) throw new Fault(`The worktree's setup command \`${setup}\` failed.\n${output}`);
    worktrees.update(worktree.id, { setup });
  }
  // Taken after the setup, whose output is not the session's work.
  const base = await snapshot(checkout, { large: true });
  if (forked) {
    const { tree, conflicts } = await mergeTrees(checkout, forked.base, forked.tree, base);
    const changes = await changesBetween(checkout, base, tree);
    await writer.apply(
      checkout,
      changes.filter((change) => !touchesRepository(change)),
    );
    worktrees.update(worktree.id, { unresolved: conflicts });
  }
  await worktrees.setBase(worktree, base);
}

/** Gives an isolated session, or one that works in an ancestor's worktree, a worktree to work in. */
export async function openWorktree(deps: OpeningDeps, run: Run, given?: Given): Promise<void> {
  const { store, worktrees } = deps;
  const owner = isolatedAround(deps, run.session);
  if (!owner) return;
  if (owner.worktree?.state === 'landing') run.show({ kind: 'working', phase: 'tool', activity: 'Waiting to land' });

  const open = async (): Promise<void> => {
    const known = worktrees.of(owner.id);
    if (known && !existsSync(known.path)) {
      const text = `The worktree at ${known.path} was deleted outside Coppice. The session gets a new one.`;
      run.record({ type: 'notice', level: 'warning', text });
      await worktrees.close(store.get(owner.id), 'discarded');
    }
    if (!worktrees.of(owner.id)) {
      await make(deps, run, owner, given).catch(async (error: unknown) => {
        await worktrees.remove(owner.id);
        throw error;
      });
    }
    const { branch, cwd } = worktrees.of(owner.id) ?? {};
    if (!branch || !cwd || run.session.cwd === cwd) return;
    store.transact(() => {
      store.set(owner.id, { key: 'worktree', value: { branch, state: 'open' } });
      worktrees.moveSession(owner.id, cwd);
    });
  };
  await worktrees.locks.hold(owner.id, open, run.signal);
}
