import { chmodSync, rmSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import { after, edit, initRepository, inTurns, isolate, write } from '#testing/repository.ts';
import { call, gate, say } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';

const CART = `export interface Item {
  price: number;
  count: number;
}

export function total(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.price * item.count, 0);
}

export function isEmpty(items: Item[]): boolean {
  return items.length === 0;
}

export function describe(items: Item[]): string {
  return items.length + ' items';
}
`;
const SUM = 'item.count, 0);';

test('a person sees a collision, reviews, comments, has it fixed, lands and commits', async ({ app }) => {
  test.slow();
  initRepository(app, { 'src/cart.ts': CART, 'src/cart.test.ts': 'test(1);\n' });
  app.put('notes.md', 'mine\n');
  const told = gate();
  app.model.script(
    inTurns({
      lead: [isolate('discount', 'rounding'), say('Two subagents are at work.')],
      discount: [
        call(
          ['edit_file', { path: 'src/cart.ts', old_text: SUM, new_text: 'item.count, 0) * 0.9;' }],
          ['edit_file', { path: 'src/cart.ts', old_text: "' items'", new_text: "' things'" }],
          ['write_file', { path: 'src/cart.test.ts', content: 'test(2);\n' }],
        ),
        after(() => told.opened, say('The discount is in.')),
        say('Noted.'),
        say('The number is meant.'),
        edit('src/cart.ts', '* 0.9', '* DISCOUNT'),
        say('It has a name now.'),
      ],
      rounding: [
        edit('src/cart.ts', SUM, 'item.count, 0) | 0;'),
        after(() => told.opened, edit('src/cart.ts', ' | 0;', ';')),
        write('src/prices.ts', Array.from({ length: 5000 }, (_, at) => `export const price${at} = ${at};\n`).join('')),
      ],
    }),
  );
  const page = await app.launch({ settings: { checks: ['! grep -n "0\\.9" src/cart.ts'] } });
  const panel = page.getByRole('complementary', { name: 'Changes' });
  const row = (name: string) => page.getByRole('treeitem', { name: new RegExp(name) });
  await app.resize(1440, 900);
  await app.send('Add a discount and round the prices.');

  await expect(page.getByText('Task discount and Task rounding collide in src/cart.ts.')).toBeVisible();
  await app.screenshot('review-collision');
  await page.getByRole('button', { name: 'Tell both' }).click();
  await expect(page.getByRole('button', { name: 'Told' })).toBeVisible();
  told.open();
  await expect(page.getByText('2 subagents have finished, and not landed yet.')).toBeVisible();
  await expect(page.getByText('collide in')).toBeHidden();

  await page.getByRole('button', { name: 'Review', exact: true }).click();
  await row('Task discount').click();
  await expect(page.getByRole('group', { name: 'Checks failed' })).toContainText('src/cart.test.ts (changed)');
  await panel.getByText('Viewed', { exact: true }).first().click();
  await expect(panel.getByText('test(2);')).toBeHidden();
  await panel.getByRole('button', { name: 'Comment on line 7', exact: true }).click();
  await panel.getByRole('textbox', { name: 'Comment' }).fill('Give this number a name.');
  await app.screenshot('review-comment');
  await panel.getByRole('button', { name: 'Add to review' }).click();
  await panel.getByRole('button', { name: 'Revert hunk' }).last().dblclick();
  await expect(panel.getByText("' things'")).toBeHidden();
  await panel.getByRole('radio', { name: 'Split' }).click();
  await app.reload();
  await expect(panel.getByText('Give this number a name.')).toBeVisible();
  await panel.getByRole('button', { name: 'Review in a wide view' }).click();
  await expect(page.getByRole('dialog').getByText('Give this number a name.')).toBeVisible();
  await app.screenshot('review-split');
  await page.keyboard.press('Escape');
  await expect(panel.getByText('Give this number a name.')).toBeVisible();
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().include('aside').analyze();
  expect(violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')).toEqual([]);

  await panel.getByText('Viewed', { exact: true }).last().click();
  await expect(panel.getByText('2 viewed')).toBeVisible();
  await panel.getByRole('button', { name: 'Send 1 comment' }).click();
  await expect(panel.getByText('Checks passed')).toBeVisible();
  expect(app.model.of('discount').at(-1)?.heard).toMatch(
    /src\/cart\.ts:7\n> return .* 0\.9;\nGive this number a name\./,
  );
  await expect(panel.getByText('1 viewed')).toBeVisible();
  await expect(panel.getByText('DISCOUNT', { exact: false }).last()).toBeVisible();
  await panel.getByRole('button', { name: 'Land', exact: true }).click();
  await expect(panel.getByText('This work is now in its parent’s files.')).toBeVisible();
  expect(app.read('src/cart.ts')).toBe(CART.replace(SUM, 'item.count, 0) * DISCOUNT;'));

  await row('Task rounding').click();
  await expect(panel.getByText('price0 ', { exact: false })).toBeVisible();
  expect(await panel.getByRole('button', { name: /^Comment on/ }).count()).toBeLessThan(300);
  await expect(async () => {
    await panel.getByRole('region', { name: 'Diff' }).evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await expect(panel.getByText('price4999')).toBeVisible({ timeout: 1000 });
  }).toPass();
  await expect(panel.getByRole('button', { name: 'Revert src/prices.ts' })).toBeInViewport();
  await app.screenshot('review-long');

  await page.keyboard.press('ControlOrMeta+,');
  await page.getByRole('tab', { name: 'Worktrees' }).click();
  await expect(page.getByText(/\d+ kB in 1 worktree/)).toBeVisible();
  await app.screenshot('review-worktrees');
  await page.keyboard.press('Escape');

  await row('Add a discount').click();
  await page.getByRole('button', { name: 'Land it' }).click();
  await expect(page.getByRole('group', { name: 'Landing' })).toHaveCount(2);
  await expect(panel.getByRole('button', { name: '3 files' })).toBeVisible();
  await app.screenshot('review-landed');
  await panel.getByRole('button', { name: 'Commit…' }).click();
  await expect(page.getByRole('button', { name: 'Commit 3 files' })).toBeEnabled();
  await app.screenshot('review-commit');
  await page.getByRole('button', { name: 'Commit 3 files' }).click();
  await expect(panel.getByText('No changes')).toBeVisible();
  expect(app.git('status', '--short')).toBe('?? notes.md');
});

test('a goal outlasts a false claim, and its work can be rewound, redone and proposed', async ({ app }) => {
  test.slow();
  initRepository(app, { 'a.txt': 'broken\n', 'notes.md': 'old\n' });
  const fix = gate();
  app.model.script(
    inTurns({ lead: [say('It works now.'), after(() => fix.opened, edit('a.txt', 'broken', 'fixed'))] }),
  );
  const page = await app.launch({ env: { PATH: `${app.root}/bin:${app.env.PATH}` } });
  await app.resize(900, 600);
  await app.send('/goal Mend the file --check grep fixed a.txt');
  await expect(page.getByText('Round 2 · grep fixed a.txt')).toBeVisible();
  await app.screenshot('goal-open');
  await page.getByRole('button', { name: 'Pause goal' }).click();
  await expect(page.getByText('Paused after 1 round')).toBeVisible();
  await page.getByRole('button', { name: 'Resume goal' }).click();
  await expect(page.getByText('Round 2 · grep fixed a.txt')).toBeVisible();
  fix.open();
  await expect(page.getByRole('group', { name: 'Goal met' })).toContainText('Goal met after 2 rounds');
  await app.screenshot('goal-met');
  await page.getByRole('button', { name: 'Clear goal' }).click();

  app.put('notes.md', 'mine\n');
  await page.getByRole('button', { name: 'Rewind files to here' }).press('Enter');
  const dialog = page.getByRole('dialog', { name: 'Rewind files' });
  await expect(dialog.getByRole('checkbox', { name: 'a.txt' })).toBeChecked();
  app.put('a.txt', 'changed meanwhile\n');
  await dialog.getByRole('button', { name: 'Rewind 1 file' }).click();
  await expect(dialog.getByRole('alert')).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(dialog).toBeHidden();
  app.put('a.txt', 'fixed\n');
  await page.getByRole('button', { name: 'Rewind files to here' }).press('Enter');
  await expect(dialog.getByRole('checkbox', { name: 'notes.md' })).not.toBeChecked();
  await dialog.getByRole('button', { name: 'Diff of a.txt' }).click();
  await app.screenshot('rewind');
  await dialog.getByRole('button', { name: 'Rewind 1 file' }).click();
  await expect.poll(() => [app.read('a.txt'), app.read('notes.md')]).toEqual(['broken\n', 'mine\n']);
  await page.getByRole('button', { name: 'Redo' }).dblclick();
  await expect.poll(() => app.read('a.txt')).toBe('fixed\n');

  await app.send('/goal ');
  await page.getByRole('textbox', { name: 'Goal', exact: true }).fill('Keep it mended');
  await page.getByRole('textbox', { name: 'Check command' }).fill('test -s a.txt');
  await app.screenshot('goal-dialog');
  await page.getByRole('button', { name: 'Start', exact: true }).click();
  await expect(page.getByRole('group', { name: 'Goal met' }).last()).toContainText('test -s a.txt exits 0');

  await page.getByRole('button', { name: 'Changes', exact: true }).click();
  await expect(page.getByRole('button', { name: 'Review in a wide view' })).toBeInViewport({ ratio: 1 });
  await app.screenshot('review-narrow');
  await app.resize(1280, 800);
  const proposal = page.getByRole('dialog', { name: 'Open a pull request' });
  const propose = async () => {
    await page.getByRole('button', { name: 'More actions on these changes' }).click();
    await page.getByRole('menuitem', { name: 'Open a pull request…' }).click();
  };
  await propose();
  // Which of the two is missing first depends on whether this machine has `gh`.
  await expect(proposal.getByText(/which is not installed|has no remote/)).toBeVisible();
  await expect(proposal.getByRole('button', { name: 'Commit, push and open' })).toBeDisabled();
  await app.screenshot('pull-request-refused');
  await proposal.getByRole('button', { name: 'Cancel' }).click();
  app.put('../bin/gh', '#!/bin/sh\necho https://forge.example/pull/7\n');
  chmodSync(app.path('../bin/gh'), 0o755);
  app.git('init', '--quiet', '--bare', '../remote.git');
  app.git('remote', 'add', 'origin', app.path('../remote.git'));
  await propose();
  await expect(proposal.getByText(/^origin\/coppice\//)).toBeVisible();
  await app.screenshot('pull-request');
  await proposal.getByRole('button', { name: 'Commit, push and open' }).click();
  await expect(page.getByRole('button', { name: 'Show in the browser' })).toBeVisible();
  await app.screenshot('pull-request-open');
  expect(app.git('--git-dir=../remote.git', 'log', '--all', '-1', '--name-only', '--format=')).toBe('a.txt');
});

test('a goal can begin a session from its form, and one that is not met says why once', async ({ app }) => {
  const page = await app.launch();
  await app.send('/goal Mend it --check');
  await expect(page.getByText('Put a command after --check')).toBeVisible();
  await app.send('/goal ');
  await page.getByRole('textbox', { name: 'Goal', exact: true }).fill('Mend it');
  await page.getByRole('textbox', { name: 'Check command' }).fill('ls mended');
  await page.getByRole('button', { name: 'Start', exact: true }).click();
  await expect(page.getByRole('button', { name: 'Retry' })).toBeVisible();
  await expect(page.getByRole('main').getByText('the same failure came 3 times')).toHaveCount(1);
  await app.screenshot('goal-unmet');
});

test('beside a dev server a landing can be watched and stopped, and failing work has no tick', async ({ app }) => {
  initRepository(app, {});
  app.put('../held', '');
  const serve = call(['shell', { command: 'sleep 600', background: true }]);
  app.model.script(
    inTurns({
      lead: [isolate('server', 'broken'), say('Both are at work.')],
      server: [write('server.txt', 'up\n'), serve],
      broken: [write('bad.txt', 'bad\n')],
    }),
  );
  const hold = `case "$PWD" in *landing_*) while [ -e '${app.path('../held')}' ]; do sleep 0.1; done;; esac`;
  const page = await app.launch({ settings: { permissions: { mode: 'auto' }, checks: [hold, '! test -e bad.txt'] } });
  const panel = page.getByRole('complementary', { name: 'Changes' });
  const row = (name: string) => page.getByRole('treeitem', { name: new RegExp(name) });
  await app.resize(1440, 900);
  await app.send('Start the server.');
  await expect(page.getByText('2 subagents have answered, and not landed yet.')).toBeVisible();
  await expect(row('Task broken').getByRole('img', { name: 'Done with failing checks' })).toBeVisible();
  await expect(page.getByRole('img', { name: 'Done', exact: true })).toHaveCount(0);

  await page.getByRole('button', { name: 'Land all' }).dblclick();
  await expect(page.getByText('Landing: checking Task server, Task broken.')).toBeVisible();
  await app.screenshot('landing-progress');
  await page.getByRole('button', { name: 'Stop landing' }).click();
  await expect(page.getByRole('button', { name: 'Land all' })).toBeVisible();
  expect(app.has('server.txt')).toBe(false);

  app.put('later.txt', '');
  await page.getByRole('button', { name: 'Review', exact: true }).click();
  await row('Task server').click();
  await panel.getByRole('button', { name: 'Land', exact: true }).dblclick();
  await expect(panel.getByText('Landing: checking Task server')).toBeVisible();
  await app.screenshot('landing-panel');
  rmSync(app.path('../held'));
  await expect(panel.getByText('The worktree is kept')).toBeVisible();
  expect(app.read('server.txt')).toBe('up\n');
  await panel.getByRole('button', { name: 'More actions on these changes' }).click();
  await page.getByRole('menuitem', { name: 'Discard…' }).click();
  await app.screenshot('landing-discard');
  await page.getByRole('button', { name: 'Stop and discard' }).click();
  await expect(panel.getByText('A new message starts a new worktree.')).toBeVisible();
});
