import { expect, test } from './fixture.ts';

test('a terminal keeps running through a switch and a reload, and comes back after a restart', async ({ app }) => {
  app.put('deep/file', '');
  await app.launch();
  await app.send('First task');
  await expect(app.page.getByRole('main').getByText('Done.')).toBeVisible();
  const screen = () => app.page.locator('.xterm-rows');
  const input = () => app.page.getByRole('textbox', { name: 'Terminal input' });
  const composer = () => app.page.getByRole('textbox', { name: 'Message', exact: true });
  const type = async (line: string) => {
    await input().pressSequentially(line);
    await input().press('Enter');
  };

  await app.page.keyboard.press('Control+`');
  await expect(input()).toBeFocused();
  await type(`PS1='$ '; clear; cd deep; ls --color -a ..; while read w; do echo "heard$((++n))$w"; done`);
  await type('apple');
  await expect(screen()).toContainText('heard1apple');
  await app.screenshot('terminal');

  await test.step("the app's shortcuts work, unless the shell is given the keys", async () => {
    const palette = app.page.getByRole('dialog', { name: 'Commands' });
    await input().press('Control+k');
    await expect(palette).toBeVisible();
    await app.page.keyboard.press('Escape');
    const allKeys = app.page.getByRole('button', { name: 'Give Ctrl keys to the shell' });
    await allKeys.click();
    await input().press('Control+k');
    await expect(screen()).toContainText('^K');
    await expect(palette).toBeHidden();
    await input().press('Control+u');
    await allKeys.click();
  });

  await test.step('the keyboard can leave', async () => {
    await input().press('Shift+Escape');
    await expect(app.page.getByRole('tab', { name: 'bash' })).toBeFocused();
    await input().press('Control+`');
    await expect(composer()).toBeFocused();
  });

  await app.page.keyboard.press('Control+n');
  await app.send('Second task');
  await expect(app.page.getByText('No terminals')).toBeVisible();
  await app.screenshot('terminal-empty');
  await app.reload();
  await app.page.getByRole('treeitem', { name: 'First task' }).click();
  await expect(screen()).toContainText('heard1apple');
  await type('pear');
  await expect(screen()).toContainText('heard2pear');

  await screen()
    .getByText('heard2pear')
    .dblclick({ force: true, position: { x: 10, y: 5 } });
  await app.page.getByRole('button', { name: 'Send selection to the agent' }).click();
  await composer().press('Enter');
  await expect.poll(() => app.model.requests.at(-1)?.heard).toContain('```\nheard2pear\n```');

  await app.restart({ args: [] });
  await expect(screen()).toContainText('heard2pear');
  await type('echo "in-$(basename "$PWD")"; exit 4');
  await expect(screen()).toContainText('in-deep');
  await expect(app.page.getByText('The shell exited with code 4.')).toBeVisible();
  await app.screenshot('terminal-ended');
  await app.page.getByRole('button', { name: 'New shell' }).click();
  await expect(input()).toBeFocused();
  await app.page.getByRole('button', { name: 'Close this terminal' }).click();
  await expect(app.page.getByText('No terminals')).toBeVisible();

  await app.resize(900, 600);
  for (const name of ['bash', 'bash 2', 'bash 3', 'bash 4', 'bash 5']) {
    await app.page.getByRole('button', { name: 'New terminal' }).click();
    await expect(app.page.getByRole('tab', { name, exact: true })).toBeInViewport({ ratio: 0.9 });
  }
});
