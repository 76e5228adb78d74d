import { rm } from 'node:fs/promises';
import type { CallResult } from '#shared/calls.ts';
import { Fault, messageOf } from '#shared/errors.ts';
import { plural } from '#shared/plural.ts';
import type { Session } from '#shared/session.ts';
import { isHalted } from '#shared/status.ts';
import type { Host } from '../../base/host.ts';
import { Locks } from '../../base/locks.ts';
import type { Access, Call, Caller } from '../../calls/tool.ts';
import type { Config } from '../../config/config.ts';
import { isRemote, restingSession } from '../../sessions/guards.ts';
import type { Run } from '../../sessions/run.ts';
import { nearestRepository } from '../../workspace/git/checkout.ts';
import { describeChanges } from '../../workspace/git/diff.ts';
import { unpin } from '../../workspace/git/trees.ts';
import type { ServingFeature } from '../feature.ts';
import { changesUnnamedFiles, isSideEffect, resetsFiles } from './changing-access.ts';
import { Tracker, type TrackerDeps } from './tracker.ts';
import { pickSeen, planRewind, redo, type UndoDeps, undo } from './undo.ts';

interface Deps extends TrackerDeps, UndoDeps {
  host: Pick<Host, 'folders' | 'log'>;
  config: Config;
  /** Tools that enter their changes into the history themselves. */
  selfRecording: readonly string[];
}

/** Keeps track of who changed what, and rewinds it. */
export function undoFeature(deps: Deps): ServingFeature<'rewind'> {
  const { host, store, config, sessions, checkouts, history } = deps;
  const tracker = new Tracker(deps);
  const settling = new Locks();

  /** The work goes on without its undo history, and the person is told once. */
  function orWarn(run: Caller, work: Promise<unknown>): Promise<unknown> {
    return work.catch((error: unknown) => run.warnOnce('undo', `Some changes cannot be rewound. ${messageOf(error)}`));
  }

  /** An external agent's edits pass no call hooks, so a whole turn of it is watched like one command. */
  async function watchExternal(run: Run): Promise<void> {
    if (!run.agent.runner || isRemote(config, run.session)) return;
    await orWarn(run, tracker.close(run.session.id));
    await orWarn(run, tracker.open(run.session.id, run));
  }

  async function watchCall(id: string, run: Caller, access: Access[]): Promise<void> {
    if (resetsFiles(access)) deps.worktrees.note(run.session, 'resetting', [id]);
    const written = access.flatMap((one) => (one.kind === 'write' ? [one.path] : []));
    if (nearestRepository(run.session.cwd) && (await changesUnnamedFiles(access))) await tracker.open(id, run);
    else if (written.length > 0) await tracker.open(id, run, written);
  }

  async function settleCall({ id, run }: Call, access: Access[], result?: CallResult): Promise<void> {
    const changes = await tracker.close(id);
    if (!resetsFiles(access))
      return deps.worktrees.noteTakenBack(
        run.session,
        changes.filter(({ path }) => isSideEffect(access, path)),
      );
    // In the background it may yet reset anything.
    if (result?.detail?.kind === 'command' && result.detail.background) return;
    deps.worktrees.noteReset(
      run.session,
      id,
      changes.map(({ path }) => path),
    );
  }

  async function settle(sessionId: string): Promise<void> {
    await tracker.close(sessionId).catch((error: unknown) => host.log('warn', messageOf(error)));
    tracker.endRun(sessionId);
    await history.keep(sessionId);
  }

  store.onEvent((event) => {
    const { sessionId } = event;
    if (event.type !== 'status' || sessions.runOf(sessionId)) return;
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
        const session = store.get(sessionId);
        const checkout = await checkouts.of(session);
        const plan = await planRewind(deps, session, checkout, index);
        return (await describeChanges(checkout, plan)).map((file, at) => ({ ...file, doubt: plan[at]?.doubt }));
      },
      'rewind.apply': async ({ sessionId, index, files }) => {
        const session = restingSession(store, sessionId);
        if (files.length === 0) throw new Fault('Choose at least one file to rewind.', 'usage');
        const checkout = await checkouts.of(session);
        await undo(deps, session, checkout, `Rewound ${plural(files.length, 'file')}`, async () =>
          pickSeen(await planRewind(deps, session, checkout, index), files),
        );
      },
      'rewind.redo': async ({ sessionId }) => {
        const session = restingSession(store, sessionId);
        await redo(deps, session, await checkouts.of(session));
      },
    },
    beforeRun: watchExternal,
    beforeCall: async ({ id, tool, run }, access) => {
      if (deps.selfRecording.includes(tool)) return;
      if (access.some(({ kind }) => kind === 'write' || kind === 'command' || kind === 'opaque'))
        await orWarn(run, watchCall(id, run, access));
    },
    afterCall: async (call, access, result) => {
      await orWarn(call.run, settleCall(call, access, result));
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
