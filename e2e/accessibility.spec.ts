import { AxeBuilder } from '@axe-core/playwright';
import { call, chunk, delegate, frames, gate, refuse, type Script, say, usage } from '#testing/scripted-model.ts';
import { type App, expect, test } from './fixture.ts';
import { row, rowsIn, runCommand } from './supervision.ts';

/** Twenty agents, by the state that each ends up in. */
const AGENTS = {
  done: [
    'Map the routes',
    'Survey existing middleware',
    'Read the load tests',
    'List the config keys',
    'Find the 429 handlers',
  ],
  asks: ['Token bucket', 'Sliding window'],
  question: ['Per-tenant quotas'],
  fails: ['Benchmark the gateway'],
  retries: ['Retry-After headers'],
  parent: ['Redis store'],
  works: ['Admin endpoints for quota overrides and their audit log', 'Metrics and alerts', 'Client back-off'],
  later: ['Lua script', 'Connection pool', 'Failover tests', 'Docs', 'Changelog', 'Migration guide'],
};
const SETTINGS = {
  permissions: { mode: 'edits' },
  subagents: { concurrency: 6, perTurn: 20 },
  budget: { usd: 20 },
  model: 'gpt-4.1',
};

const start = (kind: keyof typeof AGENTS) =>
  AGENTS[kind].map((description) => delegate(kind, 'general', { description }));

function rateLimitJob(finished: Promise<void>): Script {
  const answer = (text: string) => frames(chunk({ content: text }), chunk({}, 'stop'), usage(24_000, 900), '[DONE]');
  return async ({ who, step }) => {
    if (who === 'lead' && step === 0)
      return call(...(['done', 'asks', 'question', 'fails', 'retries', 'parent', 'works'] as const).flatMap(start));
    if (who === 'lead') return answer('The work is split; I will report as it lands.');
    if (who === 'done')
      return step === 0
        ? call(['read_file', { path: 'src/gateway.ts' }])
        : answer('The gateway is in `src/gateway.ts:1`.');
    if (who === 'asks' && step === 0) return call(['shell', { command: 'echo limiter >> log.txt' }]);
    if (who === 'question' && step === 0)
      return call(['ask_user', { question: 'What should a quota be keyed on?', options: ['Tenant', 'API key'] }]);
    if (who === 'parent' && step === 0) return call(...start('later'));
    if (who === 'fails') return refuse(400, 'This request was blocked by the provider’s content policy.');
    if (who === 'retries') return refuse(503, 'Overloaded', { 'retry-after': '50' });
    if (who === 'works' || who === 'later') await finished;
    return say('Done.');
  };
}

/** `sameTree` leaves out the rows, which are most of the page, when the last inspection saw them as they are. */
async function inspect(app: App, name: string, { sameTree = false } = {}) {
  for (const scheme of ['dark', 'light'] as const) {
    await app.theme(scheme);
    // The builder would compile all of axe again, twice, for each run.
    const axeSource = (await app.page.evaluate(() => 'axe' in window)) ? ';' : undefined;
    // Electron cannot open the blank page that axe otherwise works in.
    const axe = new AxeBuilder({ page: app.page, axeSource }).setLegacyMode().options({ resultTypes: ['violations'] });
    if (sameTree) axe.exclude('[role="tree"]');
    const { violations } = await (scheme === 'dark' ? axe.withRules('color-contrast') : axe).analyze();
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect
      .soft(
        serious.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`)),
        `${name}, ${scheme}`,
      )
      .toEqual([]);
  }
  if (!process.env.SCREENSHOTS) return;
  await app.resize(900, 600);
  await app.screenshot(`${name}-small`);
  await app.resize(1440, 900);
  await app.screenshot(name);
}

test('a job of twenty agents is done by keyboard alone, with no serious axe finding in either theme', async ({
  app,
}) => {
  test.slow();
  const finished = gate();
  app.put('src/gateway.ts', 'export const gateway = createGateway();\n');
  app.model.script(rateLimitJob(finished.opened));
  const page = await app.launch({ settings: SETTINGS });
  const { keyboard } = page;
  const composer = page.getByRole('textbox', { name: 'Message', exact: true });
  const card = page.getByRole('main').locator('article:focus');
  await app.resize(1440, 900);
  await expect(composer).toBeFocused();
  await keyboard.type('Add rate limits to the gateway');
  await keyboard.press('Enter');
  await expect(page.getByRole('button', { name: 'Needs you 3' })).toBeVisible();
  await expect(row(page, 'Migration guide')).toBeInViewport({ ratio: 1 });

  await expect(page.getByRole('group', { name: 'Report from Redis store' })).toContainText(
    ': Lua script; Connection pool',
  );

  await runCommand(page, 'Show Timeline');
  await expect(page.getByRole('toolbar', { name: 'Migration guide' })).toBeVisible();
  await inspect(app, 'twenty');
  await runCommand(page, 'Show Details');
  await keyboard.press('ControlOrMeta+Shift+O');
  await expect(page.getByRole('main').getByRole('rowheader')).toHaveCount(21);
  await inspect(app, 'overview', { sameTree: true });

  await keyboard.press('ControlOrMeta+J');
  await expect(card).toBeVisible();
  await inspect(app, 'needs-you', { sameTree: true });
  for (let left = 3; left > 0; left--) {
    await expect(page.getByRole('article')).toHaveCount(left);
    const text = await card.innerText();
    if (text.includes('content policy')) {
      await keyboard.press('m');
      await expect(page.getByRole('tab', { name: 'Models', selected: true })).toBeVisible();
      await keyboard.press('Escape');
      await expect(card).toBeVisible();
    }
    await keyboard.press(text.includes('Wants to run') ? 'a' : text.includes('quota be keyed') ? '2' : 'x');
  }
  await expect(page.getByText('Nothing needs you')).toBeVisible();

  await keyboard.press('ControlOrMeta+P');
  await expect(page.getByRole('dialog').getByRole('combobox')).toBeFocused();
  await keyboard.type('retry-after');
  await expect(page.getByRole('option')).toHaveCount(1);
  await inspect(app, 'go-to-session', { sameTree: true });
  await keyboard.press('Enter');
  await expect(composer).toBeFocused();
  await keyboard.press('ControlOrMeta+.');
  await expect(rowsIn(page, 'Stopped')).toHaveText([/Retry-After headers/]);

  await keyboard.press('ControlOrMeta+Shift+E');
  await expect(page.getByRole('tree')).toBeFocused();
  await keyboard.press('ArrowLeft');
  await keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Add rate limits to the gateway');
  finished.open();
  await expect(rowsIn(page, 'Done')).toHaveCount(19);
  expect(app.read('log.txt')).toBe('limiter\nlimiter\n');
  expect(app.model.of('question').at(-1)?.results[0]).toContain('API key');
  await runCommand(page, 'Since you left');
  await expect(page.getByRole('main')).toContainText('19 agents finished, 1 failed');
  await inspect(app, 'digest');
});
