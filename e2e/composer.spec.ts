import { join } from 'node:path';
import { put } from '#testing/scratch.ts';
import { call, refuse, say } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==';

test('the composer steers a working agent, and loses nothing that was typed', async ({ app }) => {
  app.put('src/gateway.ts', 'export {};\n');
  app.put('server.cjs', 'console.log("listening"); setInterval(() => {}, 1000);');
  app.model.script([call(['shell', { command: 'node server.cjs' }]), refuse(400, 'The model is unwell.')]);
  put(join(app.home, 'commands', 'tidy.md'), '---\ndescription: Tidy a file\n---\nRemove dead code from $ARGUMENTS.');
  const page = await app.launch();
  const transcript = page.getByRole('region', { name: 'Transcript' });
  const composer = page.getByRole('textbox', { name: 'Message' });
  const queued = transcript.getByRole('article', { name: 'Queued message' });
  const hand = (type: 'paste' | 'drop', name: string, mediaType: string) =>
    composer.evaluate(
      (element, [type, name, mediaType, base64]) => {
        const data = new DataTransfer();
        data.items.add(
          new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type: mediaType }),
        );
        const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
        element.dispatchEvent(type === 'paste' ? new ClipboardEvent(type, init) : new DragEvent(type, init));
      },
      [type, name, mediaType, PIXEL] as const,
    );

  await test.step('a send that fails keeps its text and leaves no session', async () => {
    await page.getByText('In its own worktree').click();
    await app.send('Start the server');
    await expect(page.getByRole('alert')).toContainText(/git/i);
    await expect(composer).toHaveValue('Start the server');
    expect(await app.call('sessions.list', {})).toEqual([]);
    await page.getByText('In its own worktree').click();
  });

  await test.step('files are mentioned, images pasted and dropped, and Enter in a composition does not send', async () => {
    await composer.fill('Start the server in ');
    await composer.pressSequentially('@gate');
    await expect(page.getByRole('option', { name: /gateway\.ts/ })).toHaveAttribute('aria-selected', 'true');
    await app.screenshot('composer-mention');
    await composer.press('Tab');
    await hand('paste', 'pasted.png', 'image/png');
    await hand('drop', 'dropped.png', 'image/png');
    await page.getByRole('button', { name: 'Remove dropped.png' }).click();
    await hand('drop', 'notes.pdf', 'application/pdf');
    await expect(page.getByRole('alert')).toContainText('notes.pdf is not a PNG');
    await composer.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
    await expect(composer).toHaveValue('Start the server in @src/gateway.ts ');
    await app.screenshot('composer-images');
    await app.reload();
    await expect(page.getByRole('list', { name: 'Attached images' }).getByRole('img')).toHaveAccessibleName(
      'pasted.png',
    );
    await composer.fill('Start the server');
    await composer.press('Enter');
    await expect(transcript.getByRole('img', { name: /^Attachment/ })).toHaveCount(1);
    await expect(composer).toBeFocused();
  });

  await test.step('a running command shows its output, while messages queue and can be withdrawn', async () => {
    await transcript.getByRole('button', { name: '1 call running' }).click();
    await expect(transcript.getByText('listening')).toBeVisible();
    await app.send('Use port 80');
    await queued.getByRole('button', { name: 'Withdraw' }).click();
    await expect(composer).toHaveValue('Use port 80');
    await app.send('Use port 8080');
    await expect(queued).toHaveText([/Use port 8080/]);
    await app.screenshot('composer-queued');
    await transcript.getByRole('button', { name: 'Move to background' }).click();
    await expect(transcript.getByRole('article', { name: 'Your message' }).last()).toContainText('Use port 8080');
    await expect(queued).toHaveCount(0);
  });

  await test.step('a failure says why, and Retry carries on with the chosen mode', async () => {
    await expect(transcript.getByRole('alert')).toContainText('The model is unwell.');
    await app.screenshot('transcript-failed');
    expect(JSON.stringify(app.model.requests[0]?.body)).toContain(PIXEL);
    await page.getByRole('button', { name: /Permission mode/ }).click();
    await page.getByRole('option', { name: 'Ask first' }).click();
    app.model.script(() => refuse(503, 'Overloaded', { 'retry-after': '50' }));
    await transcript.getByRole('button', { name: 'Retry' }).click();
    await expect(transcript.getByText(/^Trying again in/)).toBeVisible();
    app.model.script(() => call(['shell', { command: 'touch later' }]));
    await transcript.getByRole('button', { name: 'Retry now' }).click();
    await expect(transcript.getByRole('group', { name: 'Wants to run' })).toBeVisible();
    await app.menu('session.stop');
    await expect(transcript.getByText('Left unanswered: run touch later')).toBeVisible();
    app.model.script([]);
  });

  await test.step('the arrows recall prompts, and a fork starts from one', async () => {
    await composer.press('ArrowUp');
    await expect(composer).toHaveValue('Use port 8080');
    await composer.press('ArrowUp');
    await expect(composer).toHaveValue('Start the server');
    await composer.fill('/');
    await expect(page.getByRole('option', { name: /^\/compact/ })).toBeVisible();
    await app.screenshot('composer-commands');
    await app.send('/fork');
    await page.getByRole('option', { name: /Use port 8080/ }).click();
    await expect(transcript.getByText(/^Forked from/)).toBeVisible();
    await expect(transcript.getByRole('article', { name: 'Your message' })).toHaveText([/Start the server/]);
    await expect(composer).toHaveValue('Use port 8080');
  });

  await test.step('a Markdown command is completed, and reaches the model expanded', async () => {
    await composer.fill('/ti');
    await page.getByRole('option', { name: /^\/tidy/ }).click();
    await page.keyboard.type('server.cjs');
    await page.keyboard.press('Enter');
    await expect(transcript.getByText('Done.')).toBeVisible();
    expect(app.model.requests.at(-1)?.heard).toContain('Remove dead code from server.cjs.');
  });

  await test.step('the words after /compact guide the summary', async () => {
    await app.send('/compact keep the port');
    await expect(transcript.getByText(/^From here on the model reads a summary/)).toBeVisible();
    expect(app.model.of('aside')[0]?.body.messages[0]?.content).toContain('keep the port');
  });

  await test.step('a model is chosen for one session', async () => {
    await page.getByRole('button', { name: /^Model/ }).click();
    await page.getByRole('menuitem', { name: /^scripted/ }).click();
    const models = async () => (await app.call('sessions.list', {})).map(({ model }) => model).sort();
    await expect.poll(models).toEqual(['scripted', undefined]);
  });
});

test('words after /fork are never lost, and one long table cell leaves room for the prose', async ({ app }) => {
  const prose = 'These words explain the row, and need some width to be read.';
  app.model.script([say(`| What | Where |\n| - | - |\n| ${prose} | ${'very_long_name_'.repeat(20)} |`)]);
  const page = await app.launch();
  const composer = page.getByRole('textbox', { name: 'Message', exact: true });
  await app.send('Make a table.');
  await expect
    .poll(async () => (await page.getByRole('cell', { name: prose }).boundingBox())?.width)
    .toBeGreaterThan(200);
  await app.screenshot('long-cell');

  await app.send('/fork Make a list instead.');
  await expect(page.getByRole('option', { name: /Make a table/ })).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(composer).toHaveValue('/fork Make a list instead.');
  await composer.press('Enter');
  await page.getByRole('option', { name: /Make a table/ }).click();
  await expect(page.getByRole('heading', { name: /^Fork of/ })).toBeVisible();
  await expect(composer).toHaveValue('Make a list instead.');
});
