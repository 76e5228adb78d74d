import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Figures, medians, table } from '../figures.ts';
import { COMPOSER, call, focusWindow, withApp } from './app.ts';
import { atRest, fiftyAgents } from './busy.ts';
import { longSession, searchEverything, startUp } from './history.ts';
import { makeHome, SESSIONS, storeSessions } from './homes.ts';
import { longAnswer } from './long-answer.ts';
import { onSite } from './site.ts';
import { see } from './stopwatch.ts';

export function measureWindow(runs: number): Promise<void> {
  return onSite(async (site, model) => {
    const [empty, seeded] = [makeHome(join(site.root, 'empty')), makeHome(join(site.root, 'seeded'))];
    const longId = await storeSessions(seeded, site.project);
    // A home that has been used has its Chromium profile and its search index.
    await withApp(site, empty, (app) => see(app, { selector: COMPOSER }));
    await withApp(site, seeded, async (app) => {
      await see(app, { selector: COMPOSER });
      assert.equal((await call(app, 'sessions.list', {})).length, SESSIONS);
      await call(app, 'records.search', { query: 'index' });
    });

    const samples: Figures[] = [];
    const home = join(site.root, 'home');
    for (let run = 0; run < runs; run++) {
      cpSync(seeded, home, { recursive: true });
      const starts = await startUp(site, empty, home);
      const figures = await withApp(site, home, async (app) => {
        await see(app, { selector: COMPOSER });
        await focusWindow(app);
        return {
          ...(await longSession(app, longId)),
          ...(await searchEverything(app)),
          ...(await fiftyAgents(app, model)),
          ...(await atRest(app)),
          ...(await longAnswer(app, model)),
        };
      });
      samples.push({ ...starts, ...figures });
      rmSync(home, { recursive: true, maxRetries: 5 });
    }
    const each = runs > 1 ? samples.map((figures, run) => [`Run ${run + 1}`, figures]) : [];
    console.log(`\n${table({ Median: medians(samples), ...Object.fromEntries(each) })}`);
  });
}
