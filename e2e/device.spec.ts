// What belongs to one installation: updates, the theme, and the notice of an old Electron.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { listen } from '#testing/company-network.ts';
import { gate } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';

const NEW_VERSION = '#!/bin/sh\n# version 99\n';

test('an update is fetched only after a yes, and installed on a quit with no agent at work', async ({ app }) => {
  test.skip(process.platform !== 'linux', 'The installation here is an AppImage.');
  const sha512 = createHash('sha512').update(NEW_VERSION).digest('base64');
  const index = JSON.stringify({
    version: '99.0.0',
    files: [{ url: 'coppice.AppImage', sha512, size: NEW_VERSION.length }],
  });
  const asked: string[] = [];
  const feed = createServer(({ url = '' }, response) => {
    asked.push(url);
    response.end(url.includes('.yml') ? index : NEW_VERSION);
  }).unref();
  app.put('../coppice.AppImage', 'old');
  const env = {
    COPPICE_UPDATE_URL: `http://127.0.0.1:${await listen(feed)}`,
    APPIMAGE: join(app.root, 'coppice.AppImage'),
  };
  app.model.script(() => gate().opened.then(() => undefined));
  let page = await app.launch({ env });
  const settings = async () => {
    await page.getByRole('button', { name: 'Settings' }).click();
    await page.getByRole('tab', { name: 'General' }).click();
  };
  await app.send('Keep working.');
  await expect.poll(() => app.model.requests).toHaveLength(1);
  await settings();
  await expect(page.getByText('Once a day.')).toBeVisible();
  expect(asked).toEqual([]);
  await page.getByRole('switch', { name: 'Check for updates' }).press('Space');
  await expect(page.getByText('Version 99.0.0 is installed when')).toBeVisible();

  await page.getByRole('radio', { name: 'Dark' }).click();
  await app.screenshot('settings-device');
  page = await app.restart();
  expect(app.read('../coppice.AppImage')).toBe('old');
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(22, 23, 25)');
  const { fallbackElectron } = await app.call('desktop.opening', {});
  await expect(page.getByText('without security fixes')).toHaveCount(fallbackElectron ? 1 : 0);
  await app.screenshot('fallback-notice');
  await expect.poll(() => app.call('updates.state', {})).toMatchObject({ kind: 'ready' });
  await Promise.all([once(app.electron.process(), 'exit'), app.quit()]);
  expect(app.read('../coppice.AppImage')).toBe(NEW_VERSION);
});
