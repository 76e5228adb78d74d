import { devNull } from 'node:os';
import { messageOf, rethrowBug } from '#shared/errors.ts';
import { withGitSettings } from '../../base/system.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import type { LandingDeps } from '../landing/journal.ts';
import { commitChanges } from '../review/commit.ts';
import { draftCommit } from '../review/draft.ts';
import { listChanges } from '../review/session-changes.ts';

/** A hook could run what an agent wrote, outside the sandbox, and signing could wait all night for a passphrase. */
function unattended(checkout: Checkout): Checkout {
  return { ...checkout, env: withGitSettings(checkout.env, { 'core.hooksPath': devNull, 'commit.gpgSign': 'false' }) };
}

/** Where the root has a branch of its own, makes a commit for each task that has landed there and has none yet. */
export async function commitTasks(deps: LandingDeps, rootId: string): Promise<void> {
  const { store, checkouts, worktrees, writer } = deps;
  if (!worktrees.of(rootId)) return;
  const root = store.get(rootId);
  try {
    const checkout = unattended(await checkouts.repository(root.cwd));
    await writer.hold(checkout, async () => {
      const [{ changes }, { agents }] = await Promise.all([listChanges(deps, root, checkout), draftCommit(deps, root)]);
      await commitChanges(deps, root, checkout, { chosen: changes, all: changes, messages: agents });
    });
  } catch (error) {
    rethrowBug(error);
    const text = `The tasks' work is in this session's worktree, but not committed. ${messageOf(error)}`;
    if (store.log.last(rootId, ['notice'])?.text !== text)
      store.append(rootId, { type: 'notice', level: 'warning', text });
  }
}
