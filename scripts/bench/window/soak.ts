// Memory over a long run: `tsx scripts/bench/window/soak.ts [--minutes 20]`. docs/performance.md has the method.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Fault } from '#shared/errors.ts';
import { script } from '../../command.ts';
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

await script(async () => {
  const minutes = Number(parseArgs({ options: { minutes: { type: 'string', default: '20' } } }).values.minutes);
  if (!Number.isInteger(minutes) || minutes < 1) throw new Fault('--minutes takes a whole number from 1 up.');

  await onSite((site, model) =>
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
});
