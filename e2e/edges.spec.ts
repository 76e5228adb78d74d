import type { Locator } from '@playwright/test';
import { initRepository, inTurns, isolate, waitAgents, write } from '#testing/repository.ts';
import { say } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';

/** A double click whose second half comes once the first has had its effect. */
async function clickTwice(button: Locator, effect: Locator) {
  const { mouse } = button.page();
  await button.click();
  await effect.waitFor();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

test('the second half of a double click leaves alone what the first brought up', async ({ app }) => {
  initRepository(app, {});
  const lead = [isolate('one', 'two', 'idle'), waitAgents()];
  app.model.script(inTurns({ lead, one: [write('one.txt', '')], two: [write('two.txt', '')] }));
  const page = await app.launch({ settings: { checks: ['true'] } });
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  await app.resize(1440, 1000);
  await clickTwice(button('Settings'), page.getByRole('dialog'));
  await page.getByRole('tab', { name: 'Limits' }).click();
  await page.getByRole('textbox', { name: 'Tokens', exact: true }).first().fill('2.5');
  await page.keyboard.press('Escape');
  await expect(page.getByText('“Tokens” was not saved. Enter a whole number.')).toBeVisible();

  await app.send('Do it.');
  await expect(page.getByText('2 subagents have finished, and not landed yet.')).toBeVisible();
  await expect(page.getByText('It changed no file')).toBeVisible();
  await clickTwice(button('Land all'), page.getByText('2 of 2 subagents landed.'));
  await app.screenshot('edges-landed');

  await button('Changes').click();
  await clickTwice(button('Commit…'), page.getByRole('dialog'));
  await page.getByText('A new branch', { exact: true }).click();
  await page.getByRole('textbox', { name: 'Branch name' }).fill('main');
  await expect(page.getByText('You are on main already.')).toBeVisible();
  await expect(button('Commit 2 files')).toBeDisabled();
  await app.screenshot('edges-branch');
  expect(await app.call('sessions.list', {})).toHaveLength(4);
});

test('checks that a rewind outdated count again after Redo', async ({ app }) => {
  initRepository(app, {});
  app.model.script([write('a.txt', '')]);
  const page = await app.launch({ settings: { checks: ['true'] } });
  await app.send('Do it.');
  await expect(page.getByRole('img', { name: 'Checks passed' })).toBeVisible();
  await app.send('/rewind');
  await page.getByRole('button', { name: 'Rewind 1 file' }).click();
  await expect(page.getByRole('img', { name: 'Checks stale' })).toBeVisible();
  await page.getByRole('button', { name: 'Redo' }).first().click();
  await expect(page.getByRole('img', { name: 'Checks passed' })).toBeVisible();
});

test('prose in a table uses the width, and the copy buttons of a last line of code stand apart', async ({ app }) => {
  const table = `| Name | Note |\n| - | - |\n| a | ${'Many words to read. '.repeat(20)} |\n| b | https://example.org/${'x'.repeat(150)} |`;
  app.model.script([say(`| N | Value |\n| - | - |\n| 1 | Short |\n\n${table}\n\n\`\`\`js\nconst a = 1\n\`\`\``)]);
  const page = await app.launch();
  await app.resize(1440, 900);
  await app.send('Show it.');
  const boxOf = async (name: string) => (await page.getByRole('button', { name }).boundingBox()) ?? { x: 0, width: 0 };
  await page.getByRole('button', { name: 'Copy answer' }).hover();
  const [answer, code] = [await boxOf('Copy answer'), await boxOf('Copy code')];
  expect(answer.x + answer.width).toBeLessThan(code.x);
  expect((await page.getByRole('cell', { name: /Many words/ }).boundingBox())?.width).toBeGreaterThan(550);
  await page.getByRole('button', { name: 'Copy code' }).hover();
  await app.screenshot('edges-table');
});
