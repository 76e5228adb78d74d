import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Figures, median, percentile } from '../figures.ts';
import type { App } from './app.ts';
import { type Model, TOKENS_A_SECOND } from './model.ts';
import { KEY_GAPS_MS, timeKeys, watchTasks } from './stopwatch.ts';
import { AGENTS, startTree, timeSwitches } from './tree.ts';
import { cpuDuring, memoryOf } from './usage.ts';

const KEYS = 150;
const SWITCHES = 15;

/** The 95th percentile of key to paint at each of the typing speeds. */
async function typeAtEachSpeed(app: App): Promise<number[]> {
  const percentiles: number[] = [];
  for (const gapMs of KEY_GAPS_MS) percentiles.push(percentile(await timeKeys(app, KEYS, gapMs), 0.95));
  return percentiles;
}

/** Keys go to the composer of a child whose answer is streaming above it, and later to the same composer at rest. */
export async function fiftyAgents(app: App, model: Model): Promise<Figures> {
  // Code that is loaded on first use stays loaded, and would pass for memory that did not return.
  const rehearsal = await startTree(app, model, 2);
  await timeSwitches(app, rehearsal, 2);
  await timeKeys(app, 20);
  await rehearsal.finish();
  const before = await memoryOf(app);

  const longestTasks = await watchTasks(app);
  const tree = await startTree(app, model, AGENTS);
  const sentBefore = await model.order({ type: 'count' });
  let switches: number[] = [];
  let busyKeys: number[] = [];
  const cpu = await cpuDuring(app, async () => {
    switches = await timeSwitches(app, tree, SWITCHES);
    busyKeys = await typeAtEachSpeed(app);
  });
  const rate = (((await model.order({ type: 'count' })) - sentBefore) / cpu.wallMs) * 1000;
  assert.ok(rate > 0.9 * AGENTS * TOKENS_A_SECOND, `only ${Math.round(rate)} tokens a second were streamed`);
  await tree.finish();
  const longest = await longestTasks();
  const keyFigures = (await typeAtEachSpeed(app)).flatMap((idle, speed) => {
    const [name, busy] = [`key to paint, a key every ${KEY_GAPS_MS[speed]} ms, p95`, busyKeys[speed] ?? Number.NaN];
    return [
      [`${name}, no agent, ms`, idle],
      [`${name}, 50 agents, ms`, busy],
      [`${name}, × no agent`, busy / idle],
    ];
  });
  const after = await memoryOf(app);

  return {
    '50 agents: tokens streamed, a second': rate,
    '50 agents: CPU of the main process, % of a core': (cpu.mainMs / cpu.wallMs) * 100,
    '50 agents: CPU of all processes, % of a core': (cpu.allMs / cpu.wallMs) * 100,
    ...Object.fromEntries(keyFigures),
    'switching session, median, ms': median(switches),
    'switching session, slowest, ms': Math.max(...switches),
    'longest task in the renderer (0 is under 50), ms': longest.renderer,
    'longest task in the main process, ms': longest.main,
    'main heap before the tree, MB': before.mainHeapMb,
    'main heap after the tree, MB': after.mainHeapMb,
    'main resident before the tree, MB': before.mainResidentMb,
    'main resident after the tree, MB': after.mainResidentMb,
  };
}

/** With a transcript open and the caret blinking, once the search index and the collectors have caught up. */
export async function atRest(app: App): Promise<Figures> {
  await sleep(20_000);
  const { allMs, wallMs } = await cpuDuring(app, () => sleep(20_000));
  return { 'idle CPU of all processes, % of a core': (allMs / wallMs) * 100 };
}
