import { rm } from 'node:fs/promises';
import { Fault, messageOf } from '#shared/errors.ts';
import { plural } from '#shared/plural.ts';
import type { Session } from '#shared/session.ts';
import { isHalted } from '#shared/status.ts';
import { Locks } from '../../base/locks.ts';
import type { Access, Caller } from '../../calls/tool.ts';
import { isRemote, restingSession } from '../../sessions/guards.ts';
import type { Run } from '../../sessions/run.ts';
import { nearestRepository } from '../../workspace/git/checkout.ts';
import { describeChanges } from '../../workspace/git/diff.ts';
import { unpin } from '../../workspace/git/trees.ts';
import type { ServingFeature } from '../feature.ts';
import { LAND_CHANGES } from '../landing/prompts.ts';
import type { Parts } from '../parts.ts';
import { resetsFiles } from '../worktrees/git-commands.ts';
import { changesUnnamedFiles } from './changing-access.ts';
import { Tracker } from './tracker.ts';
import { pickSeen, planRewind, redo, undo } from './undo.ts';

/** Keeps track of who changed what, and rewinds it. */
export function historyFeature(parts: Parts): ServingFeature<'rewind'> {
  const { core, checkouts, history } = parts;
  const tracker = new Tracker(parts);
  const settling = new Locks();

  /** The work goes on without its undo history, and the person is told once. */
  function orWarn(run: Caller, work: Promise<unknown>): Promise<unknown> {
    return work.catch((error: unknown) => run.warnOnce('undo', `Some changes cannot be rewound. ${messageOf(error)}`));
  }

  /** An external agent's edits pass no call hooks, so a whole turn of it is watched like one command. */
  async function watchExternal(run: Run): Promise<void> {
    if (!run.agent.runner || isRemote(core.config, run.session)) return;
    await orWarn(run, tracker.close(run.session.id));
    await orWarn(run, tracker.open(run.session.id, run));
  }

  async function watchCall(id: string, run: Caller, access: Access[]): Promise<void> {
    const written = access.flatMap((one) => (one.kind === 'write' ? [one.path] : []));
    // Outside a repository, what a command changed matters only for whether the checks must run.
    const watchable = run.settings.checks.length > 0 || nearestRepository(run.session.cwd) !== undefined;
    if (watchable && (await changesUnnamedFiles(access))) await tracker.open(id, run);
    else if (written.length > 0) await tracker.open(id, run, written);
  }

  async function settleCall(id: string, run: Caller, access: Access[]): Promise<void> {
    const paths = (await tracker.close(id)).map(({ path }) => path);
    if (resetsFiles(access)) parts.worktrees.note(run.session, 'reset', paths);
  }

  async function settle(sessionId: string): Promise<void> {
    await tracker.close(sessionId).catch((error: unknown) => core.host.log('warn', messageOf(error)));
    await history.keep(sessionId);
  }

  core.store.onEvent((event) => {
    const { sessionId } = event;
    if (event.type !== 'status' || core.sessions.runOf(sessionId)) return;
    // An external agent that has answered has changed nothing since `onIdle`, which a halted one never reached.
    if (!isHalted(event.status)) tracker.drop(sessionId);
    void settling.hold(sessionId, () => settle(sessionId));
  });

  async function forget({ id, treeId, project }: Session): Promise<void> {
    const repository = await checkouts.findRepository(project);
    if (repository) await unpin(repository, `${id}/undo`);
    if (id === treeId) await rm(checkouts.plainStore(treeId), { recursive: true, force: true });
  }

  return {
    handlers: {
      'rewind.preview': async ({ sessionId, index }) => {
        const session = core.store.get(sessionId);
        const checkout = await checkouts.of(session);
        const plan = await planRewind(parts, session, checkout, index);
        return (await describeChanges(checkout, plan)).map((file, at) => ({ ...file, doubt: plan[at]?.doubt }));
      },
      'rewind.apply': async ({ sessionId, index, files }) => {
        const session = restingSession(core.store, sessionId);
        if (files.length === 0) throw new Fault('Choose at least one file to rewind.', 'usage');
        const checkout = await checkouts.of(session);
        const chosen = pickSeen(await planRewind(parts, session, checkout, index), files);
        await undo(parts, session, checkout, chosen, `Rewound ${plural(chosen.length, 'file')}`);
      },
      'rewind.redo': async ({ sessionId }) => {
        const session = restingSession(core.store, sessionId);
        await redo(parts, session, await checkouts.of(session));
      },
    },
    beforeRun: watchExternal,
    beforeCall: async ({ id, tool, run }, access) => {
      if (tool === LAND_CHANGES) return;
      if (access.some(({ kind }) => kind === 'write' || kind === 'command' || kind === 'opaque'))
        await orWarn(run, watchCall(id, run, access));
    },
    afterCall: async ({ id, run }, access) => {
      await orWarn(run, settleCall(id, run, access));
      return undefined;
    },
    onIdle: async (run) => {
      await watchExternal(run);
      return undefined;
    },
    onDelete: forget,
    close: () => settling.settled(),
  };
}
