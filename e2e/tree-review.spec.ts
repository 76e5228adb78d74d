import { chmodSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import { edit, initRepository, inTurns, landChanges, shell, waitAgents, write } from '#testing/repository.ts';
import { call, delegate, say } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';

const lines = (name: string, count: number) =>
  Array.from({ length: count }, (_, at) => `export const ${name}${at} = ${at};\n`).join('');
const SERVER = `require('http').createServer((_, out) => out.end(require('fs').readFileSync('src/cart.ts'))).listen(process.env.PORT, '127.0.0.1')`;
const TASKS = { discount: 'Add a discount', rounding: 'Round the prices', naming: 'Rename the helpers' };

test('three held agents are reviewed in one place, landed, and committed one by one on a new branch', async ({
  app,
}) => {
  test.slow();
  initRepository(app, {
    'src/cart.ts': lines('price', 40),
    'src/util.ts': lines('helper', 12),
    'server.cjs': SERVER,
    'package.json': JSON.stringify({ scripts: { dev: 'node server.cjs' } }),
  });
  app.put('../bin/editor', `#!/bin/sh\necho "$@" > '${app.path('../opened')}'\n`);
  chmodSync(app.path('../bin/editor'), 0o755);
  const tasks = Object.entries(TASKS).map(([name, description]) =>
    delegate(name, 'general', { description, isolation: 'worktree' }),
  );
  const turns = inTurns({
    lead: [call(...tasks), waitAgents(), landChanges(), say('They wait for your review.')],
    discount: [
      edit('src/cart.ts', 'price3 = 3;', 'price3 = 3 * 0.9;'),
      write('src/discount.ts', lines('rate', 45)),
      say('Prices in the cart are now a tenth lower, with the rates in a file of their own.'),
    ],
    rounding: [
      edit('src/cart.ts', 'price30 = 30;', 'price30 = Math.round(30);'),
      say('The last price is rounded to whole cents.'),
    ],
    naming: [shell('mv src/util.ts src/helpers.ts')],
  });
  app.model.script((asked) => (asked.who === 'aside' ? say('<title>Tidy the cart’s prices</title>') : turns(asked)));
  const page = await app.launch({
    settings: { titles: true, checks: ['true'], editor: `${app.path('../bin/editor')} {file} {line}` },
  });
  await app.electron.evaluate(({ shell, clipboard }) => {
    shell.openExternal = async (url) => clipboard.writeText(url);
  });
  const panel = page.getByRole('complementary', { name: 'Changes' });
  const group = (title: string) => panel.getByRole('group', { name: `Changes of ${title}` }).first();
  await app.resize(1400, 900);
  await page.getByText('Hold landings for my review').click();
  await app.screenshot('tree-start');
  await app.send('Give the cart a discount, round its prices, and find the helpers a better name.');
  await expect(page.getByRole('heading', { name: 'Tidy the cart’s prices' })).toBeVisible();
  await expect(page.getByText('3 subagents have finished')).toBeVisible();
  await expect(page.getByRole('treeitem', { name: /Tidy/ })).toHaveAccessibleName(/^Done/);

  await page.getByRole('button', { name: 'Review', exact: true }).click();
  await expect(group(TASKS.discount)).toContainText('Not landed');
  await panel.getByRole('button', { name: 'Open line 4 in the editor' }).click();
  await expect.poll(() => app.has('../opened') && app.read('../opened')).toMatch(/worktrees.*src\/cart\.ts 4\n$/);
  await group(TASKS.discount).getByRole('button', { name: 'Start the dev server: npm run dev' }).dblclick();
  await expect.poll(app.clipboard).toMatch(/^http:\/\/localhost:\d+/);
  expect(await (await fetch(await app.clipboard())).text()).toContain('3 * 0.9');
  await app.screenshot('tree-review');

  await panel.getByRole('button', { name: 'Next agent' }).click();
  await expect(panel.getByText('price3 = 3 * 0.9')).not.toBeInViewport();
  await panel.getByRole('button', { name: 'Comment on line 31', exact: true }).last().click();
  await panel.getByRole('textbox', { name: 'Comment' }).fill('Why round a whole number?');
  await expect(group(TASKS.rounding)).toContainText('Held for 1 unsent comment');
  await expect(panel.getByText('Renamed from src/util.ts, and not changed.')).toBeVisible();
  await panel.getByRole('button', { name: 'Show the step that wrote this' }).last().click();
  await expect(page.getByRole('heading', { name: TASKS.rounding })).toBeVisible();
  await expect(page.getByRole('main').getByText('src/cart.ts').first()).toBeVisible();
  await expect(panel.getByRole('textbox', { name: 'Comment' })).toBeInViewport();
  await app.screenshot('tree-step');
  await panel.getByRole('button', { name: /^Back to/ }).click();
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().include('aside').analyze();
  expect(violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')).toEqual([]);

  await app.resize(900, 600);
  await page.getByRole('button', { name: 'Land all' }).click();
  await expect(page.getByText('2 of 3 subagents landed.')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+[');
  await expect(group(TASKS.discount)).toContainText('Landed');
  await app.screenshot('tree-narrow');
  const toast = await page.getByRole('alertdialog').boundingBox();
  expect((toast?.x ?? 0) + (toast?.width ?? 900)).toBeLessThan((await page.getByRole('main').boundingBox())?.x ?? 0);
  await app.resize(1400, 900);
  await panel.getByRole('button', { name: 'Review in a wide view' }).click();
  await page.getByRole('navigation', { name: 'Agents and files' }).getByText(TASKS.rounding).click();
  await app.screenshot('tree-wide');
  await page.getByRole('button', { name: 'Delete comment' }).click();
  await page.getByRole('button', { name: `Land ${TASKS.rounding}` }).click();
  await expect(page.getByRole('group', { name: `Changes of ${TASKS.rounding}` })).toContainText('Landed');
  await page.getByRole('dialog').getByRole('button', { name: 'Close', exact: true }).click();

  await panel.getByRole('button', { name: 'Commit…' }).click();
  await page.getByRole('radio', { name: 'One for each agent' }).click();
  await page.getByRole('radio', { name: 'A new branch' }).click();
  await page.getByRole('textbox', { name: 'Branch name' }).fill('cart');
  await page.getByRole('textbox', { name: `Commit 2: ${TASKS.naming}` }).fill('Call the helpers helpers');
  await app.screenshot('tree-commit');
  await page.getByRole('button', { name: 'Make 3 commits' }).dblclick();
  await expect(panel.getByText('No changes')).toBeVisible();
  expect(app.git('log', '--format=%s', 'main..cart')).toBe(
    `${TASKS.rounding}\nCall the helpers helpers\n${TASKS.discount}`,
  );
  expect(app.git('status', '--short')).toBe('');
});

test('in the smallest window, collisions leave Land all in sight, and badges leave the title whole', async ({
  app,
}) => {
  initRepository(app, { 'a.txt': 'a\n' });
  const names = ['one', 'two', 'three'];
  app.model.script(
    inTurns({
      lead: [call(...names.map((name) => delegate(name, 'general', { isolation: 'worktree' })))],
      ...Object.fromEntries(names.map((name) => [name, [edit('a.txt', 'a', name)]])),
    }),
  );
  const page = await app.launch({ settings: { checks: ['true'] } });
  await app.resize(900, 600);
  await app.send('Change the one line in three ways.');
  await expect(page.getByText('3 subagents have finished')).toBeVisible();
  await page.getByRole('button', { name: '2 more' }).click();
  await expect(page.getByRole('button', { name: 'Tell both' })).toHaveCount(3);
  await expect(page.getByRole('button', { name: 'Land all' })).toBeInViewport({ ratio: 1 });
  await app.screenshot('tree-collisions');
  await page.getByRole('treeitem', { name: /Task three/ }).click();
  const title = page.getByRole('heading', { name: 'Task three' });
  await expect.poll(() => title.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
  await app.screenshot('tree-header');
});
