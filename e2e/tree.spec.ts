import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { call, delegate, gate, say } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';
import { row, rowsIn, runCommand } from './supervision.ts';

test('a tree survives a crash, and can be searched, compared, exported, renamed, archived and deleted', async ({
  app,
}) => {
  const crashed = gate();
  app.put('notes.txt', `${'Nothing here.\n'.repeat(200)}The password is marmalade.\n`);
  app.model.script(async ({ who, step }) => {
    if (who === 'lead') return step === 0 ? call(delegate('reader'), delegate('writer')) : undefined;
    if (who === 'reader') return step === 0 ? call(['read_file', { path: 'notes.txt' }]) : say('I have read it.');
    await crashed.opened;
    return step === 0 ? call(['write_file', { path: 'out.txt', content: 'one\n' }]) : say('I have written it.');
  });
  let page = await app.launch();
  await app.send('Read and write');
  await expect(rowsIn(page, 'Done')).toHaveText([/Task reader/]);
  await expect.poll(() => app.model.of('writer')).toHaveLength(1);
  page = await app.restart({ kill: true });
  const main = page.getByRole('main');
  crashed.open();

  await test.step('one click resumes what was interrupted', async () => {
    await expect(rowsIn(page, 'Interrupted')).toHaveText([/Read and write/, /Task writer/]);
    await row(page, 'Read and write').click();
    await app.screenshot('interrupted');
    await main.getByRole('button', { name: /^Resume/ }).click();
    await expect(rowsIn(page, 'Done')).toHaveCount(3);
    await expect(row(page, 'Read and write')).toContainText('2 of 2 done');
  });

  await test.step('coming back shows what happened meanwhile', async () => {
    await page.evaluate(() =>
      localStorage.setItem(
        'coppice.absence',
        JSON.stringify({ state: { seenAt: Date.now() - 300_000, unread: false }, version: 0 }),
      ),
    );
    await app.reload();
    await row(page, 'Read and write').hover();
    await page.getByRole('button', { name: 'Since you left new' }).click();
    await expect(main).toContainText('3 agents finished, 0 failed, 1 file changed');
    await expect(main.getByRole('list', { name: 'Changed files' })).toHaveText('out.txt+1 −0');
  });

  await test.step('search opens a child’s tool output, and another session opens beside it', async () => {
    await page.keyboard.press('ControlOrMeta+Shift+F');
    await page.keyboard.type('marmalade');
    await expect(page.getByRole('option')).toHaveText([/Task reader in Read and write.*marmalade/s]);
    await app.screenshot('search');
    await page.keyboard.press('Enter');
    const foundInSight = () =>
      main.getByRole('region', { name: 'Transcript' }).evaluate((transcript) => {
        const [range] = CSS.highlights.get('found') ?? [];
        const { top, bottom } = transcript.getBoundingClientRect();
        const y = range instanceof Range ? range.getBoundingClientRect().y : Number.NaN;
        return y > top && y < bottom && String(range);
      });
    await expect.poll(foundInSight).toBe('marmalade');
    await row(page, 'Task writer').click({ modifiers: ['Alt'] });
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(['Task reader', 'Task writer']);
    await expect(main.getByText('I have written it.')).toBeVisible();
    await app.screenshot('side-by-side');
  });

  await test.step('where two sessions have no room, the one with the focus shows', async () => {
    await app.resize(900, 600);
    await runCommand(page, 'Show Timeline');
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(['Task writer']);
    await app.resize(1440, 900);
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(['Task reader', 'Task writer']);
  });

  await test.step('the wire capture can be copied, and the tree exported', async () => {
    await runCommand(page, 'Show Details');
    await page.getByRole('button', { name: 'Copy capture' }).first().click();
    await expect.poll(app.clipboard).toContain('"content":"I have written it."');
    await app.choosePath(app.path('export.md'));
    await runCommand(page, 'Export as Markdown');
    await expect.poll(() => app.has('export.md') && app.read('export.md')).toContain('I have read it.');
    await app.choosePath(app.path('export.json'));
    await runCommand(page, 'Export as JSON');
    await expect(() =>
      expect(JSON.stringify(JSON.parse(app.read('export.json')))).toContain('I have read it.'),
    ).toPass();
  });

  await test.step('a second project shows beside the first', async () => {
    mkdirSync(join(app.root, 'blog'));
    await app.choosePath(join(app.root, 'blog'));
    await page.keyboard.press('ControlOrMeta+O');
    await expect(page.getByRole('treeitem', { level: 1 })).toHaveText(['café project', 'blog']);
    await row(page, 'blog').click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Close project' }).click();
    await expect(page.getByRole('treeitem', { level: 1 })).toHaveText(['café project']);
  });

  await test.step('rename, archive, unarchive and delete', async () => {
    await row(page, 'Read and write').click();
    await page.keyboard.press('F2');
    await page.keyboard.type('Notes');
    // A shortcut does not throw away a form.
    await page.keyboard.press('ControlOrMeta+N');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Notes');
    await runCommand(page, 'Archive');
    await expect(page.getByRole('treeitem')).toHaveText(['café project', '1 archived']);
    await row(page, '1 archived').click();
    await row(page, 'Notes').click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Unarchive' }).click();
    await expect(row(page, 'archived')).toBeHidden();
    await row(page, 'Task reader').click();
    await page.keyboard.press('Delete');
    await page.getByRole('alertdialog').getByRole('button', { name: 'Delete' }).click();
    await expect(page.getByRole('treeitem')).toHaveText(['café project', /Notes/, /Task writer/]);
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Notes');
  });

  await test.step('a session of `coppice run` is followed, and can be written to only once that has ended', async () => {
    const looked = gate();
    app.model.script(() => looked.opened.then(() => say('Said in the terminal.')));
    const options = { cwd: app.project, env: app.command().env };
    const run = promisify(execFile)(process.execPath, [resolve('dist/cli.js'), 'run', 'From afar'], options);
    run.child.stdin?.end();
    const composer = page.getByRole('textbox', { name: 'Message', exact: true });
    await row(page, 'From afar').click();
    await expect(composer).toBeDisabled();
    await expect(main.getByText('Another Coppice process runs this tree')).toBeVisible();
    await app.screenshot('elsewhere');
    looked.open();
    await run;
    await expect(main.getByText('Said in the terminal.')).toBeVisible();
    await expect(composer).toBeEnabled();
  });
});
