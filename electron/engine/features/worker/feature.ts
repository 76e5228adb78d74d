import type { Input, Output } from '#shared/api/index.ts';
import { Fault } from '#shared/errors.ts';
import { listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import type { Budget } from '#shared/settings.ts';
import { tokensOf, totalUsage } from '#shared/usage.ts';
import type { Config } from '../../config/config.ts';
import { ownSession } from '../../sessions/guards.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { lacking, objectsOf, pack, refuseMany, unpack } from '../../workspace/git/packs.ts';
import { changesBetween, touchesRepository } from '../../workspace/git/trees.ts';
import type { ServingFeature } from '../feature.ts';
import { type OpeningDeps, openWorktree } from '../worktrees/open-worktree.ts';

interface Deps extends OpeningDeps {
  config: Config;
  sessions: Sessions;
}

/** This machine as the far side: its roots work for another Coppice, on that one's files and within its budget. */
export function workerFeature(deps: Deps): ServingFeature<'worker'> {
  const { store, config, sessions, checkouts, worktrees, writer } = deps;
  const [incoming, outgoing] = [new Map<string, string[]>(), new Map<string, string[]>()];
  const repositoryOf = (sessionId: string): Promise<Checkout> => checkouts.repository(store.get(sessionId).project);

  async function put({ sessionId, from, ...files }: Input<'worker.put'>): Promise<void> {
    if (!ownSession(store, sessionId).isolation) throw new Fault('That session has no worktree.', 'usage');
    const isNew = !worktrees.of(sessionId);
    if (isNew) await sessions.borrow(sessionId, (run) => openWorktree(deps, run, files));
    const worktree = worktrees.of(sessionId);
    if (!worktree) throw new Fault('The worktree has been removed.');
    const checkout = await worktrees.checkout(worktree);
    // What a set-up command wrote into a new one would otherwise come back as the agent's work.
    const changes = await changesBetween(checkout, (!isNew && from) || worktree.base, files.tree);
    await writer.apply(
      checkout,
      changes.filter((change) => !touchesRepository(change)),
    );
    await worktrees.setBase(worktree, files.tree);
  }

  /** The work that would go with the worktree, although it is in no tree that has been sent back. */
  async function whyKeep({ id }: Session): Promise<string | undefined> {
    const worktree = worktrees.of(id);
    const ignored = worktree ? await worktrees.leftOut(worktree, await worktrees.files(worktree)) : [];
    if (ignored.length > 0) return `It holds files that git does not: ${listOf(ignored)}.`;
    const unlanded: string[] = [];
    for (const { id, title } of store.subtree(worktree?.id ?? '').slice(1)) {
      const own = worktrees.of(id);
      if (own && (await worktrees.files(own)) !== own.base) unlanded.push(title);
    }
    return unlanded.length > 0 ? `Its subagents have work there that it did not land: ${listOf(unlanded)}.` : undefined;
  }

  async function release({ sessionId, abandoned }: Input<'worker.release'>): Promise<Output<'worker.release'>> {
    if (!worktrees.of(sessionId)) return {};
    await sessions.stop(sessionId, {
      subtree: true,
      cause: 'Its work has gone back to the machine that asked for it.',
    });
    const kept = abandoned ? undefined : await whyKeep(store.get(sessionId));
    if (kept) return { kept: `${kept} It is at ${worktrees.of(sessionId)?.path}.` };
    for (const { id } of store.subtree(sessionId).reverse())
      await worktrees.locks.hold(id, async () => worktrees.of(id) && worktrees.close(store.get(id), 'discarded'));
    return {};
  }

  /** This machine's own budget still holds. */
  function allow({ sessionId, share }: Input<'worker.allow'>): void {
    const spent = totalUsage(store.subtree(sessionId));
    const own = config.settings(store.get(sessionId).project).budget;
    const cap = (unit: keyof Budget, used: number): number | undefined =>
      share[unit] === undefined ? own[unit] : Math.min(used + share[unit], own[unit] ?? Infinity);
    const budget = { tokens: cap('tokens', tokensOf(spent)), usd: cap('usd', spent.usd) };
    store.set(sessionId, { key: 'budget', value: budget }, { key: 'onShare', value: true });
  }

  return {
    handlers: {
      'worker.lacks': async ({ sessionId, objects }) => ({
        objects: await lacking(await repositoryOf(sessionId), objects),
      }),
      'worker.receive': async ({ sessionId, base64, last }) => {
        const pieces = [...(incoming.get(sessionId) ?? []), base64];
        incoming.delete(sessionId);
        refuseMany(pieces.length);
        if (last) await unpack(await repositoryOf(sessionId), pieces);
        else incoming.set(sessionId, pieces);
      },
      'worker.put': put,
      'worker.look': async ({ sessionId, since }) => {
        ownSession(store, sessionId);
        const worktree = worktrees.of(sessionId);
        if (!worktree) return { pieces: 0 };
        const checkout = await worktrees.checkout(worktree);
        const tree = await worktrees.files({ ...worktree, base: since }, { whole: true });
        const pieces = tree === since ? [] : await pack(checkout, await objectsOf(checkout, [tree], [since]));
        outgoing.set(sessionId, pieces);
        return { tree, pieces: pieces.length };
      },
      'worker.send': ({ sessionId }) => ({ base64: outgoing.get(sessionId)?.shift() ?? '' }),
      'worker.release': release,
      'worker.allow': allow,
    },
  };
}
