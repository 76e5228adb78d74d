import { z } from 'zod';
import { Fault, rethrowBug } from '#shared/errors.ts';
import { type Changes, listOf } from '#shared/landing.ts';
import type { Publish } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import { ownSession, restingSession } from '../../sessions/guards.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { describeChanges, withoutHunk } from '../../workspace/git/diff.ts';
import { type Change, readEntries, touchesRepository } from '../../workspace/git/trees.ts';
import type { ServingFeature } from '../feature.ts';
import { type UndoDeps, undo } from '../undo/undo.ts';
import { committedInheritance } from '../worktrees/inherited.ts';
import { branchName } from '../worktrees/open-worktree.ts';
import { commitChanges, currentBranch } from './commit.ts';
import { destinationOf, openPullRequest } from './pull-request.ts';
import { type ChangesDeps, chooseChanges, listChanges } from './session-changes.ts';

interface Deps extends ChangesDeps, UndoDeps {
  publish: Publish;
  checkouts: Checkouts;
}

export function reviewFeature(deps: Deps): ServingFeature<'changes'> {
  const { publish, store, checkouts, worktrees } = deps;
  /** By session: the version of each file that the person marked as viewed. */
  const viewedTable = store.table('viewed', z.array(z.tuple([z.string(), z.string()])));
  const notice = ({ id }: Session, text: string): void => store.append(id, { type: 'notice', level: 'info', text });

  function restingRoot(sessionId: string): Session {
    const session = restingSession(store, sessionId);
    if (session.parentId) throw new Fault('Only a root session is committed. Land this one in its parent.', 'usage');
    return session;
  }

  async function list({ sessionId }: { sessionId: string }): Promise<Changes> {
    const session = store.get(sessionId);
    const worktree = worktrees.of(sessionId);
    const checkout = await (worktree ? worktrees.checkout(worktree) : checkouts.of(session));
    const { changes, large } = await listChanges(deps, session, checkout);
    const viewed = new Map(viewedTable.get(sessionId));
    const files = [...(await describeChanges(checkout, changes)), ...large].map((file, at) => ({
      ...file,
      viewed: viewed.get(file.path) === file.version,
      doubt: changes[at]?.doubt,
    }));
    const branch = checkout.repository ? await currentBranch(checkout).catch(rethrowBug) : undefined;
    return { place: worktree ? 'worktree' : checkout.repository ? 'checkout' : 'folder', branch, files };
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
      'changes.list': (input) => deps.history.undisturbed(() => list(input)),
      'changes.view': ({ sessionId, file, viewed }) => {
        const marks = new Map(viewedTable.get(store.get(sessionId).id));
        if (viewed) marks.set(file.path, file.version);
        else marks.delete(file.path);
        viewedTable.put(sessionId, [...marks], sessionId);
      },
      'changes.revert': async ({ sessionId, file, hunk }) => {
        const session = ownSession(store, sessionId);
        const checkout = await checkouts.of(session);
        const label = `Reverted ${hunk === undefined ? '' : 'a hunk of '}${listOf([file.path])}`;
        const revert = async (change: Change): Promise<Change> => {
          if (touchesRepository(change))
            throw new Fault(`${file.path} is a repository of its own. Revert it with git.`, 'usage');
          const after = hunk === undefined ? change.before : await withoutHunk(checkout, change, hunk);
          return { path: file.path, before: change.after, after };
        };
        await undo(deps, session, checkout, label, async () =>
          Promise.all((await chooseChanges(deps, session, checkout, [file])).chosen.map(revert)),
        );
      },
      'changes.commit': async ({ sessionId, message, files }) => {
        const session = restingRoot(sessionId);
        if (files.length === 0) throw new Fault('Choose at least one file to commit.', 'usage');
        const checkout = await checkouts.repository(session.cwd);
        const made = await deps.writer.hold(checkout, async () => {
          const { chosen, all } = await chooseChanges(deps, session, checkout, files);
          return commitChanges(deps, session, checkout, { chosen, all, message });
        });
        if (made.commit) notice(session, `Committed to ${made.branch} as ${made.commit}.`);
        publish({ type: 'stale', topic: 'changes' });
        return made;
      },
      'changes.destination': async ({ sessionId }) => {
        const session = store.get(sessionId);
        const { remote, head } = await destinationOf(await checkouts.repository(session.cwd), branchName(session));
        return `${remote}/${head}`;
      },
      'changes.pullRequest': async ({ sessionId, title, body }) => {
        const session = restingRoot(sessionId);
        const checkout = await checkouts.repository(session.cwd);
        const destination = await destinationOf(checkout, branchName(session));
        await keepInheritancePrivate(session, checkout);
        const url = await openPullRequest(checkout, destination, { title, body });
        notice(session, `Pull request: ${url}`);
        return url;
      },
    },
  };
}
