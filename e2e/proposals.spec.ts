import { initRepository, inTurns, isolate, write } from '#testing/repository.ts';
import { expect, test } from './fixture.ts';

const SUITE = `for (let at = 1; at <= 40; at++) console.log('ok ' + at);
if (!require('fs').existsSync('fixed')) {
  console.log('not ok 41 rounds the total');
  for (let at = 1; at <= 20; at++) console.log('  detail ' + at);
  process.exit(1);
}`;

test('proposed checks are accepted with one click, a red suite shows its failure, and a landed package is installed', async ({
  app,
}) => {
  const scripts = { test: 'node suite.cjs' };
  initRepository(app, {
    'package.json': JSON.stringify({ scripts }),
    'suite.cjs': SUITE,
    'money/package.json': '{ "name": "money", "version": "1.0.0" }',
    '.gitignore': 'node_modules\n',
  });
  const manifest = JSON.stringify({ scripts, dependencies: { money: 'file:money' } });
  app.model.script(inTurns({ lead: [isolate('one')], one: [write('package.json', manifest)] }));
  const page = await app.launch({ env: { npm_config_offline: 'true', npm_config_update_notifier: 'false' } });
  await app.send('Add the package.');
  await expect(page.getByRole('button', { name: 'Land it' })).toBeVisible();
  await expect(page.getByText('Work here goes unchecked.')).toBeVisible();
  await page.getByRole('button', { name: 'Use these checks' }).dblclick();

  await expect(page.getByText('npm test fails on your files as they are now.')).toBeVisible();
  const output = page.getByText(/^not ok 41 rounds the total/);
  await expect(output).not.toContainText('detail 20');
  await app.screenshot('proposal-failed');
  await page.getByRole('button', { name: /^Show \d+ more lines/ }).click();
  await expect(output).toContainText('detail 20');
  app.put('fixed', '');
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect(page.getByText('they pass on your files')).toBeVisible();

  await page.getByRole('button', { name: 'Land it' }).click();
  await expect(page.getByText('Landed work changed the packages in package.json.')).toBeVisible();
  await expect(page.getByText('they pass on your files')).toBeHidden();
  await app.screenshot('proposal-install');
  await page.getByRole('button', { name: 'Install', exact: true }).dblclick();
  await expect(page.getByText('Landed work changed the packages')).toBeHidden();
  expect(['node_modules/money', '.coppice'].map(app.has)).toEqual([true, false]);
});
