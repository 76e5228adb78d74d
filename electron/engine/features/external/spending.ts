// An external agent spends first and tells afterwards, so a budget can stop it only between turns.

import type { UsageUpdate } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { EXACT_USAGE } from '#shared/external.ts';
import { type ContextFill, cacheUsage, NO_USAGE, tokensOf } from '#shared/usage.ts';
import { lookUp } from '../../providers/prices.ts';
import type { Counts } from '../../providers/wire/decoder.ts';
import { pauseAt } from '../../sessions/model/ledger.ts';
import type { Models } from '../../sessions/model/models.ts';
import type { Pauses } from '../../sessions/pauses.ts';
import type { Run } from '../../sessions/run.ts';
import type { Store } from '../../store/store.ts';
import type { Dialect } from './dialects.ts';

export interface SpendingDeps {
  store: Store;
  pauses: Pauses;
  models: Models;
}

type Tokens = Required<Omit<Counts, 'usd'>>;

const count = z.int().nonnegative().catch(0);
const tokens = { inputTokens: count, outputTokens: count, cachedWriteTokens: count };
const answerSchema = z.object({
  usage: z
    .object({ ...tokens, cachedReadTokens: count })
    .optional()
    .catch(undefined),
  _meta: z
    .object({
      quota: z.object({
        model_usage: z.array(
          z.object({ model: z.string(), token_count: z.object({ ...tokens, cachedInputTokens: count }) }),
        ),
      }),
    })
    .optional()
    .catch(undefined),
});

const amount = z.number().nonnegative();
const exactSchema = z.object({
  usage: z.object({
    input: amount,
    cached: amount,
    written: amount.optional(),
    output: amount,
    usd: amount,
    savedUsd: z.number().optional(),
    unpriced: z.boolean(),
    estimated: z.boolean(),
  }),
  model: z.string().optional(),
});

/** Another Coppice tells its running total, so an update that a dropped connection loses is made up for by the next. */
function accountExactly(run: Run, { usage: total, model }: z.infer<typeof exactSchema>, context: ContextFill): void {
  const { external } = run.session;
  const before = external?.reportedUsage ?? NO_USAGE;
  const more = (key: 'input' | 'cached' | 'written' | 'output' | 'usd'): number =>
    Math.max(0, (total[key] ?? 0) - (before[key] ?? 0));
  const { unpriced, estimated } = total;
  const cache = cacheUsage(more('written'), (total.savedUsd ?? 0) - (before.savedUsd ?? 0));
  const usage = {
    input: more('input'),
    cached: more('cached'),
    output: more('output'),
    usd: more('usd'),
    unpriced,
    estimated,
    ...cache,
  };
  run.record(
    { type: 'usage', usage, model, context },
    { type: 'set', fact: { key: 'external', value: { ...external, reportedUsage: total } } },
  );
}

/** A session's cost so far. Under a subscription, that is only what the same tokens would have cost without one. */
export function account(run: Run, { used, size, cost, _meta }: UsageUpdate): void {
  const context = { tokens: used, limit: size || undefined };
  const exact = exactSchema.safeParse(_meta?.[EXACT_USAGE]).data;
  if (exact) return void accountExactly(run, exact, context);
  const { external } = run.session;
  const before = external?.reportedUsd ?? 0;
  const total = cost?.currency === 'USD' && cost.amount > 0 && !external?.plan ? cost.amount : before;
  // A total that falls comes from an agent that counts anew in each process.
  const usd = total < before ? total : total - before;
  const model = z.string().safeParse(_meta?.['_claude/model']).data;
  // Of a subagent, only the size of each request is told.
  const guessed = external?.nested ? { input: used, estimated: true, unpriced: true } : {};
  run.record(
    {
      type: 'usage',
      usage: { ...NO_USAGE, ...guessed, usd },
      model,
      context,
    },
    ...(usd > 0
      ? [{ type: 'set', fact: { key: 'external', value: { ...external, reportedUsd: total } } } as const]
      : []),
  );
}

/** The tokens of one turn, and the model that used them, from the answer to its prompt. */
export function countsIn(answer: unknown, dialect: Dialect): { counts: Tokens; model?: string } {
  const { usage, _meta } = answerSchema.parse(answer);
  const byModel = _meta?.quota.model_usage ?? [];
  const parts =
    dialect.countsByModel && byModel.length > 0
      ? byModel.map(({ token_count: part }) => ({ ...part, cachedReadTokens: part.cachedInputTokens }))
      : [usage ?? []].flat();
  const sum = (key: keyof NonNullable<typeof usage>): number => parts.reduce((total, part) => total + part[key], 0);
  const [cached, written] = [sum('cachedReadTokens'), sum('cachedWriteTokens')];
  const input = sum('inputTokens') + (dialect.inputHoldsCache ? 0 : cached + written);
  const [busiest] = byModel.toSorted((a, b) => b.token_count.inputTokens - a.token_count.inputTokens);
  return { counts: { input, cached, written, output: sum('outputTokens') }, model: busiest?.model };
}

/** Rates rise with the length of one request, so a turn is priced as requests that each fit the session's context. */
async function priceOf(run: Run, model: string, counts: Tokens): Promise<number | undefined> {
  const price = (await lookUp({ provider: { baseURL: '' }, id: model }))?.price;
  const requests = Math.max(1, Math.ceil(counts.input / (run.session.context?.tokens || Infinity)));
  const share = (key: keyof Tokens): number => Math.floor(counts[key] / requests);
  const each = { input: share('input'), cached: share('cached'), written: share('written'), output: share('output') };
  return price && requests * price(each);
}

/** An agent that names its own cost is believed. For one that is `billed` by the token, the catalogue gives it. */
export async function countTurn(
  run: Run,
  answer: unknown,
  { dialect, billed }: { dialect: Dialect; billed: boolean },
): Promise<void> {
  const { counts, model } = countsIn(answer, dialect);
  if (counts.input + counts.output === 0) return;
  const told = run.session.external?.reportedUsd !== undefined && !run.session.external.plan;
  const usd = told ? 0 : billed && model ? await priceOf(run, model, counts) : undefined;
  const { written, ...rest } = counts;
  const usage = { ...NO_USAGE, ...rest, ...cacheUsage(written, 0), usd: usd ?? 0, unpriced: usd === undefined };
  run.record({ type: 'usage', usage, model });
}

/** Shows a warning that the session has not had yet. */
export function warnOnce({ store }: SpendingDeps, run: Run, text: string): void {
  if (!store.events(run.session.id, 'notice').some((notice) => notice.text === text))
    run.record({ type: 'notice', level: 'warning', text });
}

/** An agent that has worked and named no cost was not free. */
export function markIfUnpriced(deps: SpendingDeps, run: Run): void {
  const { usage } = run.session;
  if (usage.usd > 0) return;
  if (!usage.unpriced) run.record({ type: 'usage', usage: { ...NO_USAGE, unpriced: true } });
  const units = deps.models.caps(run).map(({ unit }) => unit);
  const { name } = run.agent;
  if (tokensOf(usage) === 0 && units.length > 0)
    warnOnce(deps, run, `${name} reports no cost, so the budget neither counts nor caps what it spends.`);
  else if (units.length > 0 && !units.includes('tokens'))
    warnOnce(deps, run, `The tokens of ${name} have no price, so only a token budget caps them.`);
}

/** A subscription adds nothing to the day's bill. */
export function pauseIfSpent({ models, pauses }: SpendingDeps, run: Run): void {
  const { treeId, external } = run.session;
  const reached = models.caps(run).find(({ spent, limit, daily }) => spent >= limit && !(daily && external?.plan));
  if (reached) pauses.impose(treeId, pauseAt(reached, '. An external agent tells its cost only afterwards.'));
}
