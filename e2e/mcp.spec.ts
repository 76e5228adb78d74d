import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { everything } from '#testing/mcp-servers.ts';
import { call } from '#testing/scripted-model.ts';
import { identify } from '../electron/engine/base/process-identity.ts';
import { expect, test } from './fixture.ts';

test('a server added in the settings serves an agent, is restarted after it dies, and ends with the app', async ({
  app,
}) => {
  const pidFile = join(app.root, 'pids');
  const lastPid = () => Number(readFileSync(pidFile, 'utf8').trim().split('\n').at(-1));
  const { command, args } = everything(pidFile);
  app.model.script([call(['mcp__all__get-sum', { a: 2, b: 40 }])]);
  const page = await app.launch();
  await page.getByRole('textbox', { name: 'Message', exact: true }).press('Control+k');
  await page.keyboard.type('MCP servers');
  await page.getByRole('option', { name: 'MCP servers…' }).click();
  await expect(page.getByText('No MCP servers')).toBeVisible();
  await app.screenshot('mcp-empty');

  await page.getByRole('button', { name: 'Add server' }).click();
  await page.getByRole('button', { name: 'Save and start' }).click();
  await expect(page.getByText('Give the server a name.')).toBeVisible();
  await page.getByRole('textbox', { name: 'Name' }).fill('all');
  await page.getByRole('textbox', { name: 'Command' }).fill(command);
  await page.getByRole('tab', { name: 'General' }).click();
  await page.getByRole('tab', { name: 'MCP servers' }).click();
  await app.screenshot('mcp-form');
  await page.getByRole('textbox', { name: 'Arguments' }).fill(args.join('\n'));
  await page.getByRole('button', { name: 'Save and start' }).click();
  const row = page.getByRole('listitem', { name: 'all' });
  await expect(row.getByRole('status')).toHaveText('Ready');
  await row.getByRole('button', { name: /\d+ tools/ }).click();
  await expect(row.getByText('get-sum')).toBeVisible();

  const broken = { command, args: ['-e', 'console.error("No database at localhost."); process.exit(2)'] };
  await app.call('settings.set', { path: ['mcpServers', 'accounts'], value: broken });
  const failing = page.getByRole('listitem', { name: 'accounts' });
  await failing.getByRole('button', { name: 'Start' }).click();
  await expect(failing).toContainText('exited with code 2');
  await expect(failing.getByText('No database at localhost.', { exact: true })).toBeVisible();
  await app.screenshot('mcp-servers');
  await failing.getByRole('button', { name: 'More for accounts' }).click();
  await page.getByRole('menuitem', { name: 'Remove…' }).click();
  await page.getByRole('button', { name: 'Remove', exact: true }).click();
  await expect(failing).toBeHidden();

  await app.call('settings.set', { project: app.project, path: ['mcpServers', 'local'], value: broken });
  await expect(page.getByText('left out until you trust it')).toBeVisible();
  await app.screenshot('mcp-withheld');
  await page.getByRole('button', { name: 'Review trust' }).click();
  await expect(page.getByRole('dialog').getByRole('button', { name: 'Trust project' })).toBeVisible();
  await page.getByRole('dialog').getByRole('button', { name: 'Close' }).click();

  await app.send('Add them up');
  await expect.poll(() => app.model.of('lead').at(-1)?.results).toEqual([expect.stringContaining('42')]);
  const first = lastPid();
  process.kill(first, 'SIGKILL');
  await expect(page.getByText('The MCP server “all” is down.')).toBeVisible();
  await app.screenshot('mcp-down');
  await page.getByRole('button', { name: 'Restart' }).click();
  await expect.poll(lastPid).not.toBe(first);
  await app.quit();
  expect(identify(lastPid())).toBeUndefined();
});

test('a server’s prompt is a slash command, and its question waits in Needs you', async ({ app }) => {
  app.model.script([call(['mcp__all__trigger-elicitation-request', {}])]);
  const page = await app.launch({ settings: { mcpServers: { all: everything(join(app.root, 'pids')) } } });
  await page.getByRole('textbox', { name: 'Message', exact: true }).pressSequentially('/all:args');
  await expect(page.getByRole('option', { name: /all:args-prompt <city>/ })).toBeVisible();
  await app.send('/all:args-prompt Lisbon');
  await page.getByRole('button', { name: 'Needs you 1' }).click();
  await expect(page.getByRole('main')).toContainText('The MCP server all asks');
  await app.screenshot('mcp-question');
  await page.getByRole('button', { name: 'Decline' }).click();
  await expect.poll(() => app.model.requests[1]?.results[0]).toContain('declined');
  expect(app.model.requests[0]?.heard).toContain('Lisbon?');
});
