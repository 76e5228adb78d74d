import { join } from 'node:path';
import { type Figures, table } from '../figures.ts';
import { type App, COMPOSER, focusWindow, withApp } from './app.ts';
import { makeHome } from './homes.ts';
import type { Model } from './model.ts';
import { onSite } from './site.ts';
import { see } from './stopwatch.ts';
import { AGENTS, startTree, timeSwitches } from './tree.ts';
import { memoryOf } from './usage.ts';

const TREE_MS = 55_000;
const COLUMNS = 6;

/** One tree of 50 agents streams for a minute while the view goes from child to child. Its sessions are kept. */
async function round(app: App, model: Model): Promise<Figures> {
  const end = Date.now() + TREE_MS;
  const tree = await startTree(app, model, AGENTS);
  while (Date.now() < end) await timeSwitches(app, tree, 10);
  await tree.finish();
  const memory = await memoryOf(app);
  await app.page.getByRole('tree').evaluate((element) => element.scrollTo(0, 0));
  return {
    'tokens streamed so far, thousands': (await model.order({ type: 'count' })) / 1000,
    'main heap, MB': memory.mainHeapMb,
    'main resident, MB': memory.mainResidentMb,
    'page heap, MB': memory.pageHeapMb,
    'DOM nodes': memory.pageNodes,
    'all processes resident, MB': memory.allResidentMb,
  };
}

/** Memory over a long run. */
export function soak(minutes: number): Promise<void> {
  return onSite((site, model) =>
    withApp(site, makeHome(join(site.root, 'home')), async (app) => {
      await see(app, { selector: COMPOSER });
      await focusWindow(app);
      const columns: Record<string, Figures> = {};
      for (let minute = 1; minute <= minutes; minute++) {
        const figures = await round(app, model);
        const shown = minute === 1 || minute === minutes || minute % Math.ceil(minutes / COLUMNS) === 0;
        if (shown) columns[`Minute ${minute}`] = figures;
      }
      console.log(`\n${table(columns)}`);
    }),
  );
}
