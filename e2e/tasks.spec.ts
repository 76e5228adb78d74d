import AxeBuilder from '@axe-core/playwright';
import { after, initRepository, inTurns, shell, write } from '#testing/repository.ts';
import { call, gate, say } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';

const LIST = `1. Parse dates in the importer
   @dates
2. Add a CSV export
   @export
3. Speed up the search
   @search
4. Export dates too (after 1, 2)
   @both
5. Write the release notes (after 3, 4)
   @notes`;

test('a pasted list runs on its own branch, a stuck task is freed, and the morning after leads to the review', async ({
  app,
}) => {
  initRepository(app, {});
  const searched = gate();
  app.model.script(
    inTurns({
      dates: [write('dates.js', '')],
      export: [write('broken.js', ''), say('Done.'), say('It looks right to me.'), shell('mv broken.js export.js')],
      search: [after(() => searched.opened, write('search.js', ''))],
      both: [write('both.js', '')],
      notes: [write('notes.md', '')],
    }),
  );
  const checks = ['if [ -e broken.js ]; then echo "FAIL export: expected 3 columns, got 2"; exit 1; fi'];
  const page = await app.launch({ settings: { checks } });
  const row = (name: string) =>
    page.getByRole('grid', { name: 'Tasks' }).getByRole('row', { name: new RegExp(`^${name}`) });
  await page.getByRole('button', { name: 'Queue tasks…' }).click();
  await page.getByRole('textbox', { name: 'Tasks' }).fill(`${LIST}\n6. Loop (after 6)`);
  await page.getByRole('button', { name: 'Queue 6 tasks' }).click();
  await expect(page.getByRole('alert')).toContainText('would wait for each other: 6 → 6');
  await page.getByRole('textbox', { name: 'Tasks' }).fill(LIST);
  await app.screenshot('tasks-add');
  await page.getByRole('button', { name: 'Queue 5 tasks' }).dblclick();

  await expect(row('Parse dates')).toContainText('Landed');
  await expect(row('Add a CSV')).toContainText(/Stuck.*fails on its files/);
  await expect(row('Export dates')).toContainText('Waits for Add a CSV export');
  await expect(page.getByText(/Longest chain, 3 to go: Add a CSV.* → Export dates.* → Write the/)).toBeVisible();
  await row('Parse dates').focus();
  for (const _ of [1, 2, 3]) await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Alt+ArrowUp');
  await expect(page.getByRole('grid', { name: 'Tasks' }).getByRole('row').nth(2)).toContainText('Export dates');
  await app.screenshot('tasks-page');
  const { violations } = await new AxeBuilder({ page }).exclude('[data-live-announcer]').setLegacyMode().analyze();
  expect(violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')).toEqual([]);
  searched.open();
  await expect(row('Speed up')).toContainText('Landed');

  await page.getByRole('button', { name: 'Since you left' }).click();
  const story = page.getByRole('list', { name: 'What has landed' });
  await expect(story).toContainText(/2 of 5 tasks landed, and 2 not started.*Stuck.*Add a CSV.*Not in your files yet/s);
  await expect(page.getByRole('list', { name: 'Changed files' }).getByRole('listitem')).toHaveCount(3);
  await app.screenshot('tasks-digest');
  await page.getByRole('button', { name: /^Needs you/ }).click();
  await expect(page.getByRole('article', { name: 'Stuck' })).toContainText('expected 3 columns');
  await app.screenshot('tasks-stuck');
  await page.getByRole('article', { name: 'Stuck' }).press('e');
  await page.getByRole('textbox', { name: 'Prompt' }).fill('Name the file export.js.');
  await app.screenshot('tasks-edit');
  await page.getByRole('button', { name: 'Save and retry' }).click();

  await page.getByRole('button', { name: 'Since you left' }).click();
  await expect(story).toContainText(/5 of 5 tasks landed.*Not in your files yet: the branch coppice/s);
  await story.getByRole('button', { name: 'Review' }).click();
  await expect(page.getByRole('complementary', { name: 'Changes' })).toContainText('5 files');
  await app.screenshot('tasks-review');
  const roots = (await app.call('sessions.list', {})).filter(({ parentId }) => !parentId);
  expect(roots).toHaveLength(1);
  expect([app.git('rev-list', '--count', `main..${roots[0].worktree.branch}`), app.git('status', '--short')]).toEqual([
    '5',
    '',
  ]);
});

test('a plan of a hundred steps is run as tasks, and is held for review at its first', async ({ app }) => {
  initRepository(app, {});
  const steps = Array.from({ length: 100 }, (_, at) => `Move module ${at + 1} to the new API\n@step${at}`);
  app.model.script(
    inTurns({ lead: [call(['submit_plan', { summary: 'Migrate.', steps }])], step0: [write('one.js', '')] }),
  );
  const page = await app.launch({ settings: { permissions: { mode: 'plan' } } });
  await page.getByText('Hold landings for my review').click();
  await app.send('Plan the migration, @lead');
  await page.getByRole('button', { name: 'Run as tasks…' }).click();
  await page.getByRole('button', { name: 'Queue 100 tasks' }).click();
  const rows = page.getByRole('grid', { name: 'Tasks' }).getByRole('row');
  await expect(rows.first()).toContainText('To review');
  await expect(rows).toHaveCount(100);
  expect(app.model.of('lead')[1]?.results[0]).toContain('queued the plan as tasks');
  await app.screenshot('tasks-hundred');
  await app.resize(900, 600);
  await app.screenshot('tasks-small');
  await page.getByRole('button', { name: 'To review 1' }).click();
  await expect(rows).toHaveCount(1);
  await page.getByRole('button', { name: 'Land it' }).click();
  await expect(page.getByRole('heading', { name: '1 of 100 tasks landed' })).toBeVisible();
  await expect(rows).toContainText('Move module 2 ');
  expect(app.has('one.js')).toBe(true);
});
