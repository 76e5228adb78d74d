import { z } from 'zod';
import { dayOf } from '#shared/days.ts';
import { rethrowBug } from '#shared/errors.ts';
import type { Settings } from '#shared/settings.ts';
import type { Caller } from '../../calls/tool.ts';
import type { Config } from '../../config/config.ts';
import { capName } from '../../sessions/model/ledger.ts';
import type { Models } from '../../sessions/model/models.ts';
import type { Pauses } from '../../sessions/pauses.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { Store } from '../../store/store.ts';
import type { ServingFeature } from '../feature.ts';

/** The share of a cap from which agents are told to finish. */
const NEARLY_SPENT = 0.8;

interface Deps {
  store: Store;
  config: Config;
  pauses: Pauses;
  sessions: Sessions;
  models: Models;
}

/** Raising a cap in the settings resumes the trees that it paused. A tree's own budget is not raised by that. */
function resumeWhenRaised({ store, config, pauses }: Deps): void {
  const pausedAt = new Map<string, Settings['budget']>();
  store.onEvent((event) => {
    if (event.type !== 'set' || event.fact.key !== 'pause') return;
    const root = store.find(event.treeId);
    if (root?.pause?.reason === 'budget') pausedAt.set(root.id, config.view(root.project).settings.budget);
    else pausedAt.delete(event.treeId);
  });
  config.onChange(() => {
    for (const [treeId, before] of [...pausedAt]) {
      const root = store.find(treeId);
      if (!root || root.elsewhere) continue;
      try {
        const now = config.settings(root.project).budget;
        const raised = (cap: keyof typeof now): boolean => (now[cap] ?? Infinity) > (before[cap] ?? Infinity);
        if (root.pause?.until ? raised('dailyUsd') : !root.budget && (raised('tokens') || raised('usd')))
          pauses.lift(treeId);
      } catch (error) {
        // Settings that cannot be read raise nothing.
        rethrowBug(error);
      }
    }
  });
}

export function spendingFeature(deps: Deps): ServingFeature<'spending'> {
  const { store, sessions, models } = deps;
  const warned = store.table('budget-warnings', z.string());
  resumeWhenRaised(deps);

  /** The message rides with the result of a call, so it costs no request of its own. */
  function warnNearCap(run: Caller): undefined {
    const cap = models.caps(run).find(({ spent, limit }) => spent >= limit * NEARLY_SPENT);
    if (!cap || (!cap.daily && store.get(run.session.treeId).onShare)) return;
    const { id } = run.session;
    const occasion = `${capName(cap)} ${cap.daily ? dayOf(Date.now()) : ''}`;
    if (warned.get(id) === occasion) return;
    store.transact(() => {
      warned.put(id, occasion, id);
      sessions.runOf(id)?.post({
        from: 'engine',
        topic: 'budget',
        quiet: true,
        title: 'Told that the budget is nearly spent',
        text: `The ${capName(cap)} is nearly spent, and all work pauses when it is. Wrap up: start nothing new, leave the files in working order, and say what is done and what is not.`,
      });
    });
  }

  return {
    afterCall: ({ run }) => warnNearCap(run),
    handlers: { 'spending.list': ({ from }) => store.spending.since(from) },
  };
}
