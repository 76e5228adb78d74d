import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './fixture.ts';

test('the demo goes on to its tasks when the person lands the work', async ({ app }) => {
  test.slow();
  const page = await app.launch({ settings: false, args: [] });
  await page.getByRole('button', { name: /demo/i }).click();
  await page.getByRole('treeitem', { name: /Run the tests/ }).click();
  await page.getByRole('button', { name: 'Allow', exact: true }).click();
  await page.getByRole('treeitem', { name: /Scripted demo/ }).click();
  await page.getByRole('button', { name: /^Accept/ }).click();
  await expect(page.getByText('and tell me to go on')).toBeVisible();
  await page.getByRole('button', { name: 'Land all' }).click();
  await expect(page.getByText('2 of 2 subagents landed.')).toBeVisible();
  await app.send('Land them, and go on.');
  await expect(page.getByText('Then 3 of 3 tasks landed.')).toBeVisible();
  await expect(page.getByRole('article', { name: 'Answer' }).last()).toContainText('Add free shipping: Landed');
  await expect(page.getByText('Delegated 3 tasks')).toBeVisible();
});

test('the demo needs no key: a fan-out, a grandchild, an approval, a plan, then review, comment, fix and land', async ({
  app,
}) => {
  test.slow();
  const page = await app.launch({ settings: false, args: [] });
  const row = (name: string) => page.getByRole('treeitem', { name: new RegExp(name) });
  const changes = page.getByRole('complementary', { name: 'Changes' });
  await app.resize(1440, 900);
  await app.screenshot('demo-welcome');
  await page.getByRole('button', { name: /demo/i }).click();

  await expect(page.getByRole('heading', { name: 'Scripted demo' })).toBeVisible();
  await expect(row('List the test cases')).toBeVisible();
  await page.getByRole('button', { name: 'Timeline', exact: true }).click();
  await row('Run the tests').click();
  await expect(page.getByText('Wants to run')).toBeVisible();
  await app.screenshot('demo-approval');
  await page.getByRole('button', { name: 'Allow', exact: true }).click();
  await expect(page.getByText('3 passed, 0 failed')).toBeVisible();

  await row('Scripted demo').click();
  await expect(page.getByText('Proposes a plan')).toBeVisible();
  await app.screenshot('demo-plan');
  await page.getByRole('button', { name: /^Accept/ }).click();
  await expect(page.getByText('Work in a worktree reaches your files only when it lands.')).toBeVisible();

  await row('Add free shipping').click();
  await page.getByRole('button', { name: 'Changes', exact: true }).click();
  await changes.getByRole('button', { name: 'Comment on line 4', exact: true }).first().click();
  await changes.getByRole('textbox', { name: 'Comment' }).fill('Name this number.');
  await changes.getByRole('button', { name: 'Add to review' }).click();
  await app.screenshot('demo-review');
  await changes.getByRole('button', { name: 'Send 1 comment' }).click();
  await expect(page.getByText('After your review I gave the threshold a name.')).toBeVisible();
  await expect(row('Add free shipping')).toHaveAccessibleName(/Done/);

  await row('Scripted demo').click();
  await app.send('Land them.');
  await page.getByRole('button', { name: 'Tasks', exact: true }).click();
  await expect(page.getByRole('heading', { name: '3 of 3 tasks landed' })).toBeVisible();
  await page.getByRole('button', { name: 'Tasks', exact: true }).click();
  await expect(page.getByText('Landing them gave:')).toBeVisible();
  await expect(row('Scripted demo')).toHaveAccessibleName(/^Done/);
  await app.screenshot('demo-landed');
  const [{ project }] = await app.call('sessions.list', {});
  expect(readFileSync(join(project, 'src/shipping.js'), 'utf8')).toContain('cents < FREE_FROM');
  expect(readFileSync(join(project, 'src/discount.js'), 'utf8')).toContain('Math.round');
  expect(readFileSync(join(project, 'docs/index.md'), 'utf8')).toMatch(/discounts\.md.*shipping\.md/s);
  expect(app.model.requests).toEqual([]);
});
