import { createServer } from 'node:http';
import { listen } from '#testing/company-network.ts';
import { initRepository, shell, write } from '#testing/repository.ts';
import { call, say } from '#testing/scripted-model.ts';
import { sandboxProblem } from '../electron/engine/workspace/sandbox/support.ts';
import { expect, test } from './fixture.ts';

const SERVER = `require('http').createServer((_, out) => out.end('from inside')).listen(4871, '127.0.0.1')`;

test('a plan is accepted into the sandbox, where only leaving it needs approval and a server can be opened', async ({
  app,
}) => {
  test.skip(
    process.platform !== 'linux' || (await sandboxProblem(process.env)) !== undefined,
    'There is no sandbox here.',
  );
  initRepository(app, { 'server.cjs': SERVER });
  const mine = createServer((_, response) => response.end('private'));
  const port = await listen(mine);
  app.model.script([
    write('early.txt', ''),
    call(['submit_plan', { summary: 'Serve the page.', steps: ['Start server.cjs'] }]),
    shell(
      `ls /dev/fd/ | xargs; touch made; touch ../escaped; node -e "fetch('http://127.0.0.1:${port}').then((r) => console.log(r.status))"`,
    ),
    call(['shell', { command: 'node server.cjs', background: true }]),
    call(['shell', { command: 'touch ../escaped', outside_sandbox: 'The build writes beside the project.' }]),
    say('It is served.'),
  ]);
  const page = await app.launch({ settings: { permissions: {} } });
  const mode = page.getByRole('button', { name: /Permission mode/ });
  await expect(mode).toContainText('Sandbox');
  await mode.click();
  await page.getByRole('option', { name: 'Plan only' }).click();
  await app.send('Serve the page.');
  await expect(page.getByRole('button', { name: /Then work in/ })).toContainText('Sandbox');
  await app.screenshot('sandbox-plan');
  await page.getByRole('button', { name: 'Accept plan' }).dblclick();

  await expect(page.getByText(/Outside the sandbox, this command can read your keys/)).toBeVisible();
  await expect(mode).toContainText('Sandbox');
  expect(['early.txt', 'made', '../escaped'].map(app.has)).toEqual([false, true, false]);
  expect(app.model.requests[3]?.results[0]).toMatch(/^0 1 2 3\n.*ECONNREFUSED/s);
  await app.electron.evaluate(({ shell, clipboard }) => {
    shell.openExternal = async (url) => clipboard.writeText(url);
  });
  await page.getByRole('button', { name: /Open port 4871/ }).click();
  await expect.poll(app.clipboard).toMatch(/^http:/);
  expect(await (await fetch(await app.clipboard())).text()).toBe('from inside');
  await app.screenshot('sandbox-outside');
  await page.getByRole('button', { name: 'Allow', exact: true }).click();
  await expect(page.getByText('It is served.')).toBeVisible();
  expect(app.has('../escaped')).toBe(true);

  const reopened = await app.restart();
  await reopened.getByRole('treeitem', { name: /Serve the page/ }).click();
  await expect(reopened.getByRole('button', { name: /Open port 4871/ })).toBeVisible();
  await reopened
    .getByRole('navigation', { name: 'Panels' })
    .getByRole('button', { name: 'Background commands' })
    .click();
  await reopened.getByRole('list', { name: 'Background commands' }).getByRole('button', { name: 'Stop' }).click();
  await expect(reopened.getByRole('button', { name: /Open port 4871/ })).toHaveCount(0);
  mine.close();
});

test('the rule on a card is reworded for one tree, and Settings warn of a dead rule and try a new one', async ({
  app,
}) => {
  app.model.script([shell('mkdir -p out/a'), shell('mkdir -p out/b'), say('Made both.')]);
  const rules = [{ action: 'deny', tool: 'Shel' }];
  const page = await app.launch({ settings: { permissions: { mode: 'edits', rules } } });
  await app.send('Make the folders.');
  await page.getByRole('button', { name: 'Edit the rule' }).click();
  await page.getByRole('textbox', { name: 'Command starts with' }).fill('mkdir -p out/*');
  await page.getByRole('radio', { name: 'In this tree' }).click();
  await app.screenshot('rule-card');
  await page.getByRole('button', { name: 'Always allow' }).click();
  await expect(page.getByText('Made both.')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+n');
  await expect(page.getByRole('button', { name: 'Best of N…' })).toBeVisible();
  await app.send('Make them again.');
  await expect(page.getByText('Wants to run')).toBeVisible();

  await page.keyboard.press('ControlOrMeta+,');
  await page.getByRole('tab', { name: 'Permissions' }).click();
  await expect(page.getByText('Never matches. There is no tool named Shel.')).toBeVisible();
  await page.getByRole('button', { name: /^Edit: allow mkdir/ }).click();
  await page.getByRole('textbox', { name: 'Command starts with' }).fill('mkdir -p *');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByText(/mkdir -p \*.*in one tree/)).toBeVisible();
  await app.screenshot('rule-list');
  await page.getByRole('button', { name: 'Add rule' }).first().click();
  await page.getByRole('radio', { name: 'Deny' }).click();
  await page.getByRole('textbox', { name: 'Command starts with' }).fill('git branch*');
  await page.getByRole('textbox', { name: 'Sample call' }).fill('git branch --list');
  await expect(page.getByText('With this rule it is refused. Without, it goes ahead.')).toBeVisible();
  await app.screenshot('rule-try');
});
