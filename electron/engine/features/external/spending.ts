// An external agent spends first and tells afterwards, if at all, so a budget can stop it only late.
import type { UsageUpdate } from '@agentclientprotocol/sdk';
import type { Budget } from '#shared/settings.ts';
import { NO_USAGE, totalUsage } from '#shared/usage.ts';
import type { Pauses } from '../../sessions/pauses.ts';
import type { Run } from '../../sessions/run.ts';
import type { Store } from '../../store/store.ts';

export interface SpendingDeps {
  store: Store;
  pauses: Pauses;
}

function budgetOf({ store }: SpendingDeps, { session, settings }: Run): Budget {
  return store.get(session.treeId).budget ?? settings.budget;
}

/** ACP gives a session's cost so far, and no count of the tokens spent. */
export function account(run: Run, { used, size, cost }: UsageUpdate): void {
  const { external } = run.session;
  const before = external?.reportedUsd ?? 0;
  const total = cost?.currency === 'USD' && cost.amount > 0 ? cost.amount : before;
  // A total that falls comes from an agent that counts anew in each process.
  const usd = total < before ? total : total - before;
  run.record(
    { type: 'usage', usage: { ...NO_USAGE, usd }, context: { tokens: used, limit: size || undefined } },
    ...(usd > 0
      ? [{ type: 'set', fact: { key: 'external', value: { ...external, reportedUsd: total } } } as const]
      : []),
  );
}

/** An agent that has worked and named no cost was not free. */
export function markIfUnpriced(deps: SpendingDeps, run: Run): void {
  const { usd, unpriced } = run.session.usage;
  if (usd > 0 || unpriced) return;
  run.record({ type: 'usage', usage: { ...NO_USAGE, unpriced: true } });
  const text = `${run.agent.name} reports no cost, so the budget neither counts nor caps what it spends.`;
  if (Object.values(budgetOf(deps, run)).some(Boolean)) run.record({ type: 'notice', level: 'warning', text });
}

export function pauseIfSpent(deps: SpendingDeps, run: Run): void {
  const { usd: cap } = budgetOf(deps, run);
  if (cap === undefined) return;
  const { treeId } = run.session;
  const { usd } = totalUsage(deps.store.subtree(treeId));
  if (usd < cap) return;
  const cause = `The budget of $${cap.toFixed(2)} is reached: $${usd.toFixed(2)} spent. An external agent tells its cost only afterwards.`;
  deps.pauses.impose(treeId, { reason: 'budget', cause });
}
