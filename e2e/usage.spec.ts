import { join } from 'node:path';
import { dayOf, startOfDay } from '#shared/days.ts';
import { chunk, frames, usage } from '#testing/scripted-model.ts';
import { Sqlite } from '../electron/engine/store/sqlite.ts';
import { expect, test } from './fixture.ts';
import { rowsIn } from './supervision.ts';

test('a daily budget is set on the Usage page, pauses work, and is raised from its card', async ({ app }) => {
  const models = { scripted: { price: { input: 0, output: 1000 } } };
  const listing = chunk({ tool_calls: [{ index: 0, function: { name: 'list_files', arguments: '{}' } }] });
  app.model.script([
    frames(listing, usage(9000, 2000), '[DONE]'),
    frames(chunk({ content: 'Done.' }), usage(9000, 500), '[DONE]'),
  ]);
  const page = await app.launch({ settings: { providers: { default: { baseURL: app.model.url, models } } } });
  const sql = new Sqlite(join(app.home, 'coppice.db'));
  for (let ago = 1; ago <= 20; ago++) {
    const usd = ((ago * 7) % 10) + 0.5;
    const spent = {
      input: usd * 4e5,
      cached: usd * 3e5,
      output: 9e4,
      usd,
      savedUsd: usd * 2,
      unpriced: false,
      estimated: false,
    };
    const key = [
      dayOf(startOfDay(Date.now(), -ago)),
      ago % 3 ? '/code/shop' : '/code/billing',
      ago % 2 ? 'large' : 'small',
      'general',
    ];
    sql.run('INSERT INTO spending VALUES (?, ?, ?, ?, ?)', ...key, JSON.stringify(spent));
  }
  sql.close();

  const openUsage = () => page.getByRole('button', { name: 'Usage' }).click();
  const setBudget = async (amount: string) => {
    await page.getByRole('textbox', { name: 'Dollars a day' }).fill(amount);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('dialog')).toBeHidden();
  };
  await openUsage();
  await page.getByRole('button', { name: 'Set a daily budget…' }).click();
  await setBudget('$2');
  await page.getByRole('button', { name: 'New session', exact: true }).first().click();
  await app.send('List the files');
  await expect(page.getByText(/daily budget of \$2.00 is reached.*goes on at midnight/).first()).toBeVisible();
  await page.getByRole('button', { name: 'Raise budget…' }).first().click();
  await setBudget('10');
  await expect(rowsIn(page, 'Done')).toHaveCount(1);

  await openUsage();
  await expect(page.getByRole('definition').first()).toHaveText('$102.50');
  await expect(page.getByText('$2.50 of $10.00')).toBeVisible();
  await app.screenshot('usage');
  await page.getByRole('radiogroup', { name: 'Days' }).getByRole('radio').last().click();
  await expect(page.getByRole('table', { name: 'By agent' }).getByRole('row')).toHaveText([/Agent/, /lead.*\$2.50/]);
});
