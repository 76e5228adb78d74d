import { call } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';

test('a hook runs once trusted and asks again when it changes, and an agent is made from a template', async ({
  app,
}) => {
  const configure = (command: string) => {
    const hooks = {
      PostToolUse: [{ matcher: 'Edit|Write', hooks: [{ type: 'command', command }] }],
      Notification: [{ hooks: [{ command: 'beep' }] }],
    };
    app.put(
      '.claude/settings.json',
      JSON.stringify({ hooks, permissions: { deny: ['Bash(rm -rf *)'] }, statusLine: { type: 'command' } }),
    );
  };
  configure('echo tidy > a.txt');
  app.model.script([call(['write_file', { path: 'a.txt', content: 'messy' }])]);
  const page = await app.launch();
  await expect(page.getByText('echo tidy > a.txt')).toBeVisible();
  await page.getByRole('button', { name: 'Trust project' }).click();
  const composer = page.getByRole('textbox', { name: 'Message', exact: true });
  await composer.fill('Write it.');
  await composer.press('Enter');
  await expect(page.getByText(/PostToolUse \(Edit\|Write\) hook .* ran\./)).toBeVisible();
  expect(app.read('a.txt')).toBe('tidy\n');

  configure('echo other > a.txt');
  await expect(page.getByText('new or have changed')).toBeVisible();
  await app.screenshot('hooks-changed');
  await composer.press('Control+,');
  await page.getByRole('tab', { name: 'Hooks and other files' }).click();
  await expect(page.getByText('never run: Notification')).toBeVisible();
  await app.screenshot('hooks-page');
  await page.getByRole('region', { name: 'Hooks' }).getByRole('button', { name: 'Trust hooks' }).click();
  await expect(page.getByText('Off until you trust it')).toBeHidden();

  await page.getByRole('tab', { name: 'Custom agents' }).click();
  await page.getByRole('button', { name: 'New agent' }).click();
  await page.getByRole('textbox', { name: 'Name' }).fill('Planner');
  await page.getByRole('button', { name: 'Create agent' }).click();
  await expect(page.getByText('There is already an agent named planner')).toBeVisible();
  await app.screenshot('new-agent');
  await page.getByRole('textbox', { name: 'Name' }).fill('Strict reviewer');
  await page.getByRole('button', { name: 'Create agent' }).dblclick();
  await expect(page.getByText('Only Bash(git diff:*)')).toBeVisible();
  expect(app.read('.coppice/agents/strict-reviewer.md')).toContain('You review a change');
  await app.screenshot('new-agent-listed');
});
