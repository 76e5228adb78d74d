import { existsSync } from 'node:fs';
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import type { WorktreeUse } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { Denial } from '../../calls/tool.ts';
import type { Config } from '../../config/config.ts';
import { restingSession } from '../../sessions/guards.ts';
import type { Run } from '../../sessions/run.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Programs } from '../../workspace/programs.ts';
import type { ServingFeature } from '../feature.ts';
import type { History } from '../undo/history.ts';
import { bytesUnder } from './disk-use.ts';
import { worktreeEnv } from './environment.ts';
import { changesStash } from './git-commands.ts';
import { type OpeningDeps, openWorktree } from './open-worktree.ts';
import { holdingsText, IN_WORKTREE, SHARED_STASH, unlandedNote, WORKTREE_BRIEFING } from './prompts.ts';
import { isReady, type ReadyWorktree } from './worktree.ts';

interface Deps extends OpeningDeps {
  config: Config;
  programs: Programs;
  sessions: Sessions;
  history: History;
}

export function worktreesFeature(deps: Deps): ServingFeature<'worktrees.discard' | 'worktrees.list'> {
  const { store, config, programs, sessions, checkouts, history, worktrees } = deps;

  async function discard({ sessionId }: { sessionId: string }): Promise<void> {
    const path = worktrees.of(sessionId)?.path ?? sessionId;
    await worktrees.locks.hold([sessionId, path], async () => {
      const session = restingSession(store, sessionId);
      const { title, parentId, worktree } = session;
      if (!worktree) throw new Fault(`"${title}" has no worktree.`, 'usage');
      // The second click of two finds it gone.
      if (!worktrees.of(sessionId)) return;
      if (worktree.state === 'landing') throw new Fault(`"${title}" is being landed. Stop that first.`, 'usage');
      const [running] = store.subtree(sessionId).flatMap(({ commands }) => commands ?? []);
      if (running) throw new Fault(`\`${running.command}\` still runs for "${title}". Stop it first.`, 'usage');
      await worktrees.close(session, worktree.kept ? 'landed' : 'discarded');
      const lost = worktree.kept ? 'whose work had landed' : 'with all its changes';
      const text = `The user discarded the worktree of "${title}" (${sessionId}), ${lost}.`;
      for (const id of parentId ? [sessionId, parentId] : [sessionId]) {
        sessions.post(id, { from: 'engine', topic: 'worktree', title: 'Worktree discarded', text, quiet: true });
      }
    });
  }

  async function list(): Promise<WorktreeUse[]> {
    const uses: WorktreeUse[] = [];
    for (const { id, branch = '', path } of worktrees.all().filter(isReady)) {
      uses.push({ sessionId: id, branch, path, bytes: await bytesUnder(path) });
    }
    return uses;
  }

  async function holdsNoWork(worktree: ReadyWorktree): Promise<boolean> {
    const work = await worktrees.work(worktree, { whole: true }).catch(rethrowBug);
    if (!work || work.tree !== work.base || worktree.unresolved?.length) return false;
    return (await worktrees.leftOut(worktree, work.tree)).length === 0;
  }

  async function keepUnlanded(session: Session): Promise<void> {
    const worktree = worktrees.of(session.id);
    if (!worktree || !existsSync(worktree.path)) return;
    if (await holdsNoWork(worktree)) return;
    throw new Fault(`"${session.title}" has work that has not landed. Land or discard it first.`, 'usage');
  }

  function holdingsOf(session: Session): string | undefined {
    const worktree = worktrees.around(session);
    return worktree && holdingsText(worktree, config.settings(session.project).worktrees.setup);
  }

  /** An external agent has no system prompt of ours, so it is told once in a message. */
  function briefExternal({ session, conversation }: Run): void {
    const messages = conversation.flatMap((event) => (event.type === 'message' ? event.message : []));
    const told = [...messages, ...store.inbox.list(session.id)].some(
      (message) => message.from === 'engine' && message.topic === WORKTREE_BRIEFING.topic,
    );
    const text = `${IN_WORKTREE}\n${holdingsOf(session)}`;
    if (!told) sessions.post(session.id, { ...WORKTREE_BRIEFING, text });
  }

  /** A worktree that was kept after landing has unlanded work again once its files change. */
  async function noticeNewWork({ id, worktree: fact }: Session): Promise<undefined> {
    const worktree = fact?.kept ? worktrees.of(id) : undefined;
    const files = worktree && (await worktrees.files(worktree, { whole: true }).catch(rethrowBug));
    if (files !== worktree?.base) worktrees.show(id, { kept: undefined });
  }

  /** Only a subagent that was seen to change nothing is worth a look at its files. */
  async function noticeNoWork(session: Session): Promise<void> {
    const { id, parentId, commands, worktree: fact } = session;
    const worktree = parentId && !fact?.kept && !commands?.length ? worktrees.of(id) : undefined;
    if (!worktree || sessions.activeChildren(id).length > 0) return;
    const checkout = await worktrees.checkout(worktree).catch(rethrowBug);
    if (!checkout || history.steps(session, checkout).length > 0) return;
    if (await holdsNoWork(worktree)) worktrees.show(id, { unchanged: true });
  }

  function expectWork(id: string | undefined): void {
    if (id && store.find(id)?.worktree?.unchanged) worktrees.show(id, { unchanged: undefined });
  }

  history.onChange((session, { changes }) => {
    const id = worktrees.around(session)?.id;
    expectWork(id);
    if (id && changes.length > 0 && store.find(id)?.worktree?.kept) worktrees.show(id, { kept: undefined });
  });

  programs.addEnv((session, env) => {
    const worktree = worktrees.around(session);
    return worktree ? worktreeEnv(worktree, env) : {};
  });

  return {
    handlers: { 'worktrees.discard': discard, 'worktrees.list': list },
    admit: async ({ isolation, project, contest }) => {
      if (!isolation) return;
      await checkouts.repository(project).catch((error: unknown) => {
        checkouts.forget(project);
        if (contest) throw new Fault(`Best of N needs git, for a worktree each. ${messageOf(error)}`, 'usage');
        throw new Fault(`Isolation in a worktree needs git. ${messageOf(error)} Start it without isolation.`, 'usage');
      });
    },
    beforeRun: async (run) => {
      await openWorktree(deps, run);
      expectWork(worktrees.around(run.session)?.id);
      // A Coppice on another machine describes its own worktree.
      if (run.agent.runner && !run.agent.remote && worktrees.around(run.session)) briefExternal(run);
    },
    refuse: async ({ run }, access) => {
      if ((await changesStash(access)) && worktrees.around(run.session)) throw new Denial(SHARED_STASH);
    },
    prompt: (session) => (worktrees.around(session) ? IN_WORKTREE : undefined),
    ownPrompt: holdingsOf,
    onIdle: async ({ session }) => {
      await noticeNoWork(session);
      return noticeNewWork(session);
    },
    reportNotes: ({ worktree }) => (worktree?.state === 'open' && !worktree.kept ? [unlandedNote(worktree)] : []),
    beforeDelete: keepUnlanded,
    onDelete: ({ id }) => worktrees.locks.hold(id, () => worktrees.remove(id)),
    recover: () => worktrees.sweep(),
    close: async () => {
      await worktrees.locks.settled();
      await worktrees.trash.empty();
    },
  };
}
