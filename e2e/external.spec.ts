import { scriptedAgent, secondCoppice } from '#testing/external-agents.ts';
import { edit, initRepository, inTurns, waitAgents, write } from '#testing/repository.ts';
import { call, delegate, say } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';

test('with no provider, an agent is added, tested and supervised, and the window says what it cannot know', async ({
  app,
}) => {
  const { command, args } = scriptedAgent(app.root).settings;
  const page = await app.launch({ settings: false });
  await page.getByText('Add another agent').click();
  await page.getByRole('button', { name: 'Coppice over ssh' }).click();
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByText('Replace HOST with the real name.')).toBeVisible();
  await expect(page.getByText('Give the whole path of a folder on that machine.')).toBeVisible();
  await app.screenshot('external-ssh');
  await page.getByRole('button', { name: 'Cancel' }).click();

  await page.getByRole('button', { name: 'Another agent', exact: true }).click();
  const form = page.getByRole('dialog', { name: 'Another agent' });
  await form.getByRole('textbox', { name: 'Name' }).fill('other');
  await form.getByRole('textbox', { name: 'Command' }).fill(command);
  await form.getByRole('textbox', { name: 'Arguments' }).fill('-e\nconsole.error("Not installed."); process.exit(4)');
  await form.getByRole('button', { name: 'Test' }).click();
  await expect(form.getByRole('alert')).toContainText(/exited with code 4.*Not installed\./s);
  await app.screenshot('external-form');
  await form.getByRole('textbox', { name: 'Arguments' }).fill(args.join('\n'));
  await form.getByRole('textbox', { name: 'Subagents at once' }).fill('2');
  await form.getByRole('button', { name: 'Save' }).click();
  const row = page.getByRole('article', { name: 'other' });
  await row.getByRole('button', { name: 'Test' }).click();
  await expect(row).toContainText('Scripted 1.0 answered.');
  await app.screenshot('external-page');
  await page.getByRole('dialog').getByRole('button', { name: 'Close' }).click();

  await app.send('!run touch made');
  await expect(page.getByRole('note')).toContainText('cannot stop what it does without asking');
  await expect(page.getByRole('button', { name: /^Model/ })).toHaveCount(0);
  const allow = page.getByRole('button', { name: /^Allow\b(?! edits)/ }).first();
  await expect(allow).toBeVisible();
  await app.screenshot('external-approval');
  await allow.click();
  await expect(page.getByText('It ran.')).toBeVisible();
  await expect(page.getByRole('note')).toContainText('neither count nor cap');
  expect(app.has('made')).toBe(true);
  await app.send('!crash');
  await expect(page.getByRole('main').getByText(/Out of memory\./)).toBeVisible();
  await app.screenshot('external-crash');
});

test('Test finds an agent signed out, and its own ways to sign in are started from the window', async ({ app }) => {
  const other = scriptedAgent(app.root, 'signed-out').settings;
  const page = await app.launch({ settings: { externalAgents: { other } } });
  await page.keyboard.press('ControlOrMeta+,');
  await page.getByRole('tab', { name: 'External agents' }).click();
  const row = page.getByRole('article', { name: 'other' });
  await row.getByRole('button', { name: 'Test' }).click();
  await expect(row).toContainText('Scripted 1.0 answered, but is not signed in.');
  await row.getByRole('button', { name: 'With a browser' }).click();
  await expect(row.getByRole('alert')).toContainText('No browser could be opened.');

  await row.getByRole('button', { name: 'With a code' }).click();
  await expect(row).toContainText('Type the code.');
  await app.screenshot('external-sign-in');
  await row.getByRole('textbox').pressSequentially('1234\n');
  await expect(row).toContainText('Scripted 1.0 answered. It asks for no sign-in.');
});

test('a remote session says where its changes are, and that its connection was lost', async ({ app }) => {
  const far = { ...scriptedAgent(app.root).settings, cwd: '/srv/shop' };
  app.model.script([call(delegate('kid', 'far', { prompt: '!crash' }))]);
  const page = await app.launch({ settings: { externalAgents: { far } } });
  await app.send('Hand it out');
  await expect(page.getByText('1 agent was interrupted')).toBeVisible();
  await page.getByRole('main').getByText('Task kid', { exact: true }).click();
  await expect(page.getByText('The connection to its machine was lost.')).toBeVisible();
  await page.getByRole('button', { name: 'Changes', exact: true }).click();
  await expect(page.getByRole('complementary', { name: 'Changes' })).toContainText('Its changes stay in /srv/shop.');
  await app.screenshot('external-dropped');
  await page.getByRole('button', { name: 'Resume' }).click();
  await expect(page.getByText('Carried on.')).toBeVisible();
});

test('a child of a group of workers is reviewed and landed like any other', async ({ app }) => {
  initRepository(app, { 'limit.ts': 'export const limit = 10;\n' });
  app.git('clone', '--quiet', '.', '../far');
  const builder = { ...secondCoppice(app.root, app.model.url).settings, cwd: `${app.root}/far`, group: 'workers' };
  const kid = [call(delegate('scout', 'explorer')), waitAgents(), edit('limit.ts', '10', '100')];
  app.model.script(inTurns({ lead: [call(delegate('kid', 'workers', { isolation: 'worktree' }))], kid }));
  const page = await app.launch({ settings: { externalAgents: { builder }, checks: ['grep -q 100 limit.ts'] } });
  await app.send('Raise the limit.');
  await expect(page.getByRole('button', { name: 'Land it' })).toBeVisible();
  await page.getByRole('treeitem', { name: /Task kid/ }).click();
  await page.getByRole('button', { name: 'Changes', exact: true }).click();
  await expect(page.getByRole('note')).toContainText(
    'on builder, and its changes are copied here. It gets a share of the budget',
  );
  await expect(page.getByRole('complementary')).toContainText('limit = 100');
  await app.screenshot('worker-child');
  await page.getByRole('complementary').getByRole('button', { name: /^Land/ }).last().dblclick();
  await expect.poll(() => app.read('limit.ts')).toContain('100');
});

test('Best of N compares a model with an agent, lands one and discards the other', async ({ app }) => {
  initRepository(app, { 'limit.ts': 'export const limit = 10;\nexport const burst = 20;\n' });
  app.model.script([edit('limit.ts', '10', '100'), write('notes.md', '# Limits\n\nRaised to 100.\n'), say('Raised.')]);
  const externalAgents = { other: scriptedAgent(app.root).settings };
  const page = await app.launch({ settings: { externalAgents, checks: ['ls good.txt'] } });
  await page.getByRole('textbox', { name: 'Message', exact: true }).fill('Raise the limit. !write good.txt');
  await app.screenshot('contest-composer');
  await page.getByRole('button', { name: 'Best of N…' }).click();
  await expect(page.getByRole('textbox', { name: 'Prompt' })).toHaveValue('Raise the limit. !write good.txt');
  await app.screenshot('contest-start');
  await page.getByRole('button', { name: 'Start 2 sessions' }).click();

  const board = page.getByRole('dialog', { name: /^Best of 2/ });
  const [own, other] = [board.getByRole('region', { name: 'scripted' }), board.getByRole('region', { name: 'other' })];
  await expect(own).toContainText(/Done.*Checks failed.*440 tokens.*2 files.*limit = 100/s);
  await expect(other).toContainText(/Done.*Checks passed.*Not reported.*1 file.*from outside/s);
  await expect(board.getByRole('heading', { level: 3 })).toHaveText(['scripted', 'other']);
  await app.screenshot('contest-compare');
  await own.getByRole('button', { name: 'Land' }).click();
  await page.getByRole('button', { name: 'Land and discard the rest' }).click();
  await expect(board.getByRole('alert')).toContainText('Nothing was discarded.');
  await other.getByRole('button', { name: 'Open' }).click();
  await app.screenshot('contest-session');
  await page.getByRole('button', { name: 'Compare', exact: true }).click();
  await other.getByRole('button', { name: 'Open' }).click();
  await page.getByRole('button', { name: 'Changes', exact: true }).click();
  await page.getByRole('complementary').getByRole('button', { name: /^Land/ }).last().click();
  await page.getByRole('button', { name: 'Land and discard the rest' }).click();
  await expect(page.getByRole('treeitem', { name: /Raise the limit/ })).toHaveText([/other: /]);
  expect([app.has('good.txt'), app.has('notes.md')]).toEqual([true, false]);

  app.model.script([call(delegate('kid', 'other', { prompt: '!cost 0.4' }))]);
  await page.keyboard.press('ControlOrMeta+n');
  await expect(page.getByRole('button', { name: 'Best of N…' })).toBeVisible();
  await app.send('Hand it out');
  await expect(page.getByRole('note')).toContainText('This tree holds external agents (other).');
  await expect(page.getByRole('main').getByText('≥$0.40')).toBeVisible();
  await app.screenshot('external-tree');
});
