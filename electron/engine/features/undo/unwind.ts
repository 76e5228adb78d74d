import type { Doubt } from '#shared/landing.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { mergeEntries } from '../../workspace/git/merge.ts';
import { entriesOnDisk } from '../../workspace/git/snapshot.ts';
import type { Change, Entry } from '../../workspace/git/trees.ts';
import type { Step } from './history.ts';

export type DoubtedChange = Change & { doubt?: Doubt };

/** Each file's changes, oldest first. Those that follow on from one another are joined. */
function chainsOf(steps: readonly Step[]): Map<string, DoubtedChange[]> {
  const chains = new Map<string, DoubtedChange[]>();
  for (const { changes, doubt } of steps) {
    for (const change of changes) {
      const chain = chains.get(change.path) ?? [];
      const last = chain.at(-1);
      if (last?.after === change.before) Object.assign(last, { after: change.after, doubt: last.doubt ?? doubt });
      else chain.push({ ...change, doubt });
      chains.set(change.path, chain);
    }
  }
  return chains;
}

async function unwindFile(
  checkout: Checkout,
  path: string,
  now: Entry,
  chain: DoubtedChange[],
): Promise<DoubtedChange> {
  let before = now;
  for (const link of chain.toReversed()) {
    const merged = await mergeEntries(checkout, link.after, before, link.before);
    if (merged === undefined) return { path, before: chain[0]?.before ?? null, after: now, doubt: 'overlap' };
    before = merged;
  }
  return { path, before, after: now, doubt: chain.find(({ doubt }) => doubt)?.doubt };
}

/**
 * What these steps add up to today: `after` is each file as it is, and `before` as it would be without them, with
 * everybody else's changes kept. Where those overlap, `before` is the file as the first step found it.
 */
export async function unwind(checkout: Checkout, steps: readonly Step[]): Promise<DoubtedChange[]> {
  const chains = chainsOf(steps);
  const disk = await entriesOnDisk(checkout, [...chains.keys()].sort());
  const changes: DoubtedChange[] = [];
  for (const [path, now] of disk) changes.push(await unwindFile(checkout, path, now, chains.get(path) ?? []));
  return changes.filter(({ before, after }) => before !== after);
}
