import type { Input } from '#shared/api/index.ts';
import { Fault, rethrowBug } from '#shared/errors.ts';
import { type Changes, listOf } from '#shared/landing.ts';
import type { Publish } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import type { Config } from '../../config/config.ts';
import { ownSession, restingSession } from '../../sessions/guards.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { withoutHunk } from '../../workspace/git/diff.ts';
import { mergeEntries } from '../../workspace/git/merge.ts';
import { type Change, readEntries, reversed, sideOf, touchesRepository } from '../../workspace/git/trees.ts';
import type { Programs } from '../../workspace/programs.ts';
import type { ServingFeature } from '../feature.ts';
import { type UndoDeps, undo } from '../undo/undo.ts';
import { committedInheritance } from '../worktrees/inherited.ts';
import { branchName } from '../worktrees/open-worktree.ts';
import { commitChanges } from './commit.ts';
import { draftCommit } from './draft.ts';
import { openInEditor } from './editor.ts';
import { originOf } from './origin.ts';
import { checksSection, destinationOf, openPullRequest } from './pull-request.ts';
import { halvesOf } from './renames.ts';
import { type ChangesDeps, checkoutOf, chooseChanges, listChanges } from './session-changes.ts';
import { describeFiles, placeOf, reviewOf, viewedTable } from './tree-review.ts';

interface Deps extends ChangesDeps, UndoDeps {
  publish: Publish;
  config: Config;
  programs: Programs;
}

/** The changes that take a file's or a hunk's lines out of the files as they are, where others may have worked since. */
async function reverting(
  deps: ChangesDeps,
  session: Session,
  checkout: Checkout,
  { file, hunk, agentId }: Input<'changes.revert'>,
): Promise<Change[]> {
  const { chosen, all } = await chooseChanges(deps, session, checkout, [file], agentId);
  const [change] = chosen;
  if (!change || touchesRepository(change))
    throw new Fault(`${file.path} is a repository of its own. Revert it with git.`, 'usage');
  const back =
    hunk === undefined
      ? reversed(halvesOf(change))
      : [{ path: change.path, before: change.after, after: await withoutHunk(checkout, change, hunk) }];
  const current = sideOf(all, 'after');
  return Promise.all(
    back.map(async ({ path, before, after }) => {
      const now = current.get(path) ?? null;
      const merged = await mergeEntries(checkout, before, now, after);
      if (merged !== undefined) return { path, before: now, after: merged };
      throw new Fault(`Nothing was reverted: another agent’s changes to ${path} build on these. Revert those first.`);
    }),
  );
}

export function reviewFeature(deps: Deps): ServingFeature<'changes' | 'editor'> {
  const { publish, store, config, checkouts, worktrees, history } = deps;
  const notice = ({ id }: Session, text: string): void => store.append(id, { type: 'notice', level: 'info', text });

  function restingRoot(sessionId: string): Session {
    const session = restingSession(store, sessionId);
    if (session.parentId) throw new Fault('Only a root session is committed. Land this one in its parent.', 'usage');
    return session;
  }

  async function list(session: Session): Promise<Changes> {
    const checkout = await checkoutOf(deps, session);
    const { changes, large } = await listChanges(deps, session, checkout);
    const files = await describeFiles(deps, checkout, session.id, changes, large);
    return { ...(await placeOf(deps, session, checkout)), files };
  }

  async function commit({ sessionId, files, ...order }: Input<'changes.commitEach'>): ReturnType<typeof commitChanges> {
    const session = restingRoot(sessionId);
    if (files.length === 0) throw new Fault('Choose at least one file to commit.', 'usage');
    const checkout = await checkouts.repository(session.cwd);
    const made = await deps.writer
      .hold(checkout, async () => {
        const { chosen, all } = await chooseChanges(deps, session, checkout, files);
        return commitChanges(deps, session, checkout, { ...order, chosen: chosen.flatMap(halvesOf), all });
      })
      .finally(() => publish({ type: 'stale', topic: 'changes' }));
    if (made.commits.length > 0) notice(session, `Committed to ${made.branch} as ${listOf(made.commits)}.`);
    if (order.newBranch && worktrees.of(sessionId)) worktrees.show(sessionId, { branch: made.branch });
    return made;
  }

  /** A pass that a landing handed on has no card of its own. */
  function checkedWith({ id, project, checks }: Session): string[] {
    const cards = store.events(id, 'card').flatMap(({ card }) => (card.kind === 'checks' ? card : []));
    const runs = cards.findLast(({ tree }) => tree === checks?.tree)?.runs;
    return runs?.map(({ command }) => command) ?? config.settings(project).checks;
  }

  async function keepInheritancePrivate({ id, project }: Session, checkout: Checkout): Promise<void> {
    const worktree = worktrees.of(id);
    const committed = worktree ? await committedInheritance(checkout, worktree) : [];
    const paths = committed.map(({ path }) => path);
    // What the person has committed since is no longer private.
    const theirs = await readEntries(await checkouts.repository(project), paths, 'HEAD').catch(rethrowBug);
    const exposed = committed.filter(({ path, after }) => theirs?.get(path) !== after).map(({ path }) => path);
    if (exposed.length === 0) return;
    const why = `the agent committed your uncommitted work in ${listOf(exposed)} to its branch.`;
    throw new Fault(`Nothing was pushed: ${why} Have it take its commits back, or land the work instead.`, 'usage');
  }

  return {
    handlers: {
      'changes.list': ({ sessionId }) => history.undisturbed(() => list(store.get(sessionId))),
      'changes.review': ({ sessionId }) => history.undisturbed(() => reviewOf(deps, store.get(sessionId))),
      'changes.view': ({ sessionId, file, viewed }) => {
        const marks = new Map(viewedTable(deps).get(store.get(sessionId).id));
        if (viewed) marks.set(file.path, file.version);
        else marks.delete(file.path);
        viewedTable(deps).put(sessionId, [...marks], sessionId);
      },
      'changes.revert': async (input) => {
        const session = ownSession(store, input.sessionId);
        const checkout = await checkouts.of(session);
        const label = `Reverted ${input.hunk === undefined ? '' : 'a hunk of '}${listOf([input.file.path])}`;
        await undo(deps, session, checkout, label, () => reverting(deps, session, checkout, input));
      },
      'changes.origin': ({ sessionId, path, lines }) => originOf(deps, store.get(sessionId), path, lines),
      'changes.hold': ({ sessionId, hold }) =>
        store.set(ownSession(store, sessionId).treeId, { key: 'holdLandings', value: hold || undefined }),
      'changes.unsent': ({ sessionId, comments }) =>
        store.set(ownSession(store, sessionId).id, { key: 'unsentComments', value: comments || undefined }),
      'changes.draft': ({ sessionId }) => draftCommit(deps, store.get(sessionId)),
      'changes.commit': async ({ message, ...order }) => {
        const { branch, commits } = await commit({ ...order, messages: [{ sessionId: order.sessionId, message }] });
        return { branch, commit: commits[0] };
      },
      'changes.commitEach': commit,
      'changes.destination': async ({ sessionId, newBranch }) => {
        const session = store.get(sessionId);
        const checkout = await checkouts.repository(session.cwd);
        const { remote, head, fork } = await destinationOf(checkout, branchName(session), newBranch);
        return { push: `${remote}/${head}`, into: fork?.into };
      },
      'changes.pullRequest': async ({ sessionId, title, body }) => {
        const session = restingRoot(sessionId);
        const checkout = await checkouts.repository(session.cwd);
        const destination = await destinationOf(checkout, branchName(session));
        await keepInheritancePrivate(session, checkout);
        const section = session.checks && (await checksSection(checkout, session.checks, checkedWith(session)));
        const url = await openPullRequest(checkout, destination, {
          title,
          body: [body, section].filter(Boolean).join('\n\n'),
        });
        notice(session, `Pull request: ${url}`);
        return url;
      },
      'editor.open': async ({ sessionId, ...target }) => {
        const session = store.get(sessionId);
        await openInEditor(deps, session, (await checkoutOf(deps, session)).root, target);
      },
    },
  };
}
