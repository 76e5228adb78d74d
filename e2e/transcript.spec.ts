import type { ServerResponse } from 'node:http';
import type { Page } from '@playwright/test';
import { call, chunk, delegate, frame, frames, gate, refuse, say, usage } from '#testing/scripted-model.ts';
import { type App, expect, test } from './fixture.ts';

const transcriptOf = (page: Page) => page.getByRole('region', { name: 'Transcript' });

/** A reply that the test streams piece by piece. */
function openStream() {
  const { opened, open } = gate();
  let response: ServerResponse;
  return {
    answer(to: ServerResponse) {
      response = to.writeHead(200, { 'content-type': 'text/event-stream' });
      open();
    },
    write: (delta: object) => opened.then(() => response.write(frame(chunk(delta)))),
    end: (reason = 'stop') => response.end([chunk({}, reason), usage(), '[DONE]'].map(frame).join('')),
  };
}

async function sessionNamed(app: App, title: string) {
  const session = (await app.call('sessions.list', {})).find((candidate) => candidate.title === title);
  if (!session) throw new Error(`There is no session "${title}".`);
  return session;
}

const LIMITER = `export function allow(used: number): boolean {\n  // One bucket for each client.\n  return used < 10;\n}\n`;

const ANSWER = `## The limit is raised

The check is in src/limit.ts:3, not in \`src/gone.ts:9\`. See [the docs](https://example.org/limits).

| Route | Limit |
| --- | --- |
| \`/login\` | 100 |

\`\`\`ts
const allowed = allow(99); // "true" now
\`\`\`

<img src=x onerror="document.title='owned'"> [click](javascript:alert(1)) ![pixel](https://example.org/p.png)`;

test('a job is followed from its first step to its answer, at the verbosity that each session keeps', async ({
  app,
}) => {
  app.put('src/limit.ts', LIMITER);
  const plan = { summary: 'Raise the limit.', steps: ['Edit `src/limit.ts`', 'Run the tests'], risks: ['More load'] };
  const steps = [
    frames(
      chunk({ reasoning_content: 'Look first.' }),
      chunk({ content: 'I will look around.' }),
      chunk(
        {
          tool_calls: [
            { index: 0, id: 'first', function: { name: 'read_file', arguments: '{"path":"src/limit.ts"}' } },
          ],
        },
        'tool_calls',
      ),
      usage(),
      '[DONE]',
    ),
    call(['search_code', { pattern: 'bucket' }], ['read_file', { path: 'src/missing.ts' }]),
    call(delegate('scout', 'explorer', { description: 'Map the routes' }), ['wait_agents', {}]),
    call(['ask_user', { question: 'How high should the limit be?', options: ['50', '100'] }]),
    call(['submit_plan', plan]),
    call(['edit_file', { path: 'src/limit.ts', old_text: '< 10', new_text: '< 100' }]),
    call(['shell', { command: 'touch unwanted' }]),
    call(['shell', { command: 'node -e "console.log(6 * 7)"' }]),
    say(ANSWER),
  ];
  app.model.script(({ who, step }) => (who === 'lead' ? steps[step] : say('One route uses src/limit.ts:1.')));
  let page = await app.launch({ settings: { permissions: { mode: 'ask' } } });
  let transcript = transcriptOf(page);
  const button = (name: string | RegExp) => transcript.getByRole('button', { name, exact: true });
  await page.getByRole('textbox', { name: 'Message' }).waitFor();
  await app.screenshot('new-session');
  await app.send('Raise the rate limit');

  await test.step('a child is linked and reports; an error shows although its run is closed', async () => {
    await expect(transcript.getByRole('group', { name: 'Report from Map the routes' })).toContainText('One route');
    await expect(button(/^Done Map the routes/)).toBeVisible();
    await expect(button(/^Read 1 file, searched once/)).toHaveAttribute('aria-expanded', 'false');
    await expect(button(/missing\.ts.*failed/)).toBeVisible();
  });

  await test.step('a question is answered, and a plan is edited before it is accepted', async () => {
    await button('100').waitFor();
    await app.screenshot('transcript-question');
    await button('100').click();
    await button('Edit').waitFor();
    await app.screenshot('transcript-plan');
    await button('Edit').click();
    await transcript.getByRole('textbox', { name: /^Steps/ }).fill('Edit `src/limit.ts`\nSkip the tests');
    await button('Accept plan').click();
    await expect(transcript.getByRole('group', { name: 'Plan', exact: true })).toContainText('Skip the tests');
  });

  await test.step('an edit is approved on its diff, and a denial carries its reason', async () => {
    await expect(transcript.getByRole('group', { name: 'Wants to edit' })).toContainText('return used < 100;');
    await app.screenshot('transcript-approval');
    await button('Allow').click();
    await expect(transcript.getByRole('group', { name: 'Wants to run' })).toContainText('touch unwanted');
    await app.resize(900, 600);
    await app.screenshot('transcript-small');
    await app.resize(1440, 900);
    await button('Deny…').click();
    await page.keyboard.type('Leave no files behind');
    await page.keyboard.press('Enter');
    await expect(transcript.getByRole('group', { name: 'Wants to run' })).toContainText('6 * 7');
    await button('Allow').click();
    await expect(transcript.getByRole('heading', { name: 'The limit is raised' })).toBeVisible();
    expect(app.model.of('lead').at(-1)?.heard).toMatch(/Skip the tests.*Leave no files behind/s);
    expect(app.has('unwanted')).toBe(false);
  });

  await test.step('Markdown is drawn and highlighted, and hostile Markdown stays text', async () => {
    const answer = transcript.getByRole('article', { name: 'Answer' }).last();
    await expect(answer.getByRole('cell', { name: '/login' })).toBeVisible();
    await expect(answer.locator('pre').getByText('const', { exact: true })).toHaveAttribute('style', /keyword/);
    await expect(answer).toContainText(`<img src=x onerror="document.title='owned'">`);
    await expect(answer.locator('img')).toHaveCount(0);
    await expect(answer.getByRole('link')).toHaveText(['the docs', 'Image: pixel']);
    await app.screenshot('transcript-low');
  });

  await test.step('a citation opens its line, and one that does not exist is marked', async () => {
    await expect(button('src/gone.ts:9 not found')).toBeVisible();
    await button('src/limit.ts:3').click();
    await expect(page.getByRole('dialog').locator('[aria-current]')).toContainText('return used < 100;');
    await app.screenshot('transcript-citation');
    await page.keyboard.press('Escape');
  });

  await test.step('find opens the run and the step that hold a match', async () => {
    await page.keyboard.press('ControlOrMeta+F');
    await page.getByRole('textbox', { name: 'Find in transcript' }).fill('each client');
    await expect(page.getByText('1 of 2')).toBeVisible();
    await expect(transcript.locator('[aria-current]')).toContainText('return used < 10;');
    await page.keyboard.press('Enter');
    await expect(transcript.locator('[aria-current]')).toContainText('pattern: bucket');
    await app.screenshot('transcript-find');
    await page.keyboard.press('Escape');
    await page.getByRole('button', { name: 'Latest' }).click();
  });

  await test.step('verbosity and the draft outlive a restart and a new default', async () => {
    const { id } = await sessionNamed(app, 'Raise the rate limit');
    await page.getByRole('button', { name: /Verbosity/ }).click();
    await page.getByRole('option', { name: /^High/ }).click();
    await expect(transcript.getByText(/^42/)).toBeAttached();
    await page.getByRole('textbox', { name: 'Message' }).fill('Not sent yet');
    await app.screenshot('transcript-high');
    await app.call('settings.set', { path: ['session', 'verbosity'], value: 'medium' });
    page = await app.restart({ args: [] });
    transcript = transcriptOf(page);
    await expect(page.getByRole('textbox', { name: 'Message' })).toHaveValue('Not sent yet');
    await expect(button(/^Ran node/)).toHaveAttribute('aria-expanded', 'true');
    await app.call('sessions.update', { sessionId: id, verbosity: null });
    await expect(button(/^Ran node/)).toHaveAttribute('aria-expanded', 'false');
    expect((await sessionNamed(app, 'Map the routes')).verbosity).toBeUndefined();
    await app.screenshot('transcript-medium');
  });
});

test('a stream is followed only at the bottom, and any of 500 prompts is a key chord away', async ({ app }) => {
  const stream = openStream();
  app.model.script([stream.answer]);
  const page = await app.launch();
  const transcript = transcriptOf(page);
  await app.send('Prompt 1 of many');
  const paragraphs = (from: number) => Array.from({ length: 60 }, (_, at) => `Paragraph ${from + at}.\n\n`).join('');
  const paragraph = (number: number) => transcript.getByText(`Paragraph ${number}.`);

  await test.step('the view follows, stays put once scrolled up, and follows again on request', async () => {
    await stream.write({ content: paragraphs(1) });
    await expect(paragraph(60)).toBeInViewport();
    await transcript.hover();
    await page.mouse.wheel(0, -10_000);
    await expect(paragraph(1)).toBeInViewport();
    await stream.write({ content: paragraphs(61) });
    await expect(paragraph(120)).toBeAttached();
    await expect(paragraph(1)).toBeInViewport();
    await page.getByRole('button', { name: 'Latest' }).click();
    await expect(paragraph(120)).toBeInViewport();
  });

  await test.step('a token changes nothing but the block that it joins', async () => {
    await stream.write({ content: 'The last\nline' });
    await transcript.getByText('The last line').waitFor();
    const changed = await transcript.evaluateHandle((element) => {
      const texts: (string | null)[] = [];
      const observer = new MutationObserver((all) => texts.push(...all.map(({ target }) => target.textContent)));
      for (const row of element.querySelectorAll('article'))
        observer.observe(row, { subtree: true, childList: true, characterData: true });
      return texts;
    });
    await stream.write({ content: ' grows' });
    await expect.poll(() => changed.jsonValue()).toEqual(['The last\nline grows']);
  });

  await test.step('a call that is still arriving has no title', async () => {
    await stream.write({ tool_calls: [{ index: 0, id: 'a', function: { name: 'list_files', arguments: '{}' } }] });
    await expect(transcript.getByRole('button', { name: 'Receiving 1 call…' })).toBeInViewport();
  });

  const { id: sessionId } = await sessionNamed(app, 'Prompt 1 of many');
  const reopen = () => page.getByRole('treeitem', { name: /Prompt 1 of many/ }).click();
  await app.menu('session.new');
  await page.evaluate(async (sessionId) => {
    for (let number = 2; number <= 500; number++)
      await window.coppice.call('sessions.send', { sessionId, text: `Prompt ${number} of many` });
  }, sessionId);
  stream.end('tool_calls');
  await page.getByRole('treeitem', { name: /^Done/ }).waitFor();
  await reopen();
  await expect(transcript.getByText('Done.')).toBeInViewport();
  const prompt = (number: number) => transcript.getByText(`Prompt ${number} of many`);
  const marked = transcript.locator('[aria-current]');

  await test.step('the real chord lists every prompt, newest first, and jumps to the first', async () => {
    await app.realKey('ctrl+alt+g');
    const picker = page.getByRole('dialog', { name: 'Jump to message' });
    await expect(picker.getByRole('option').first()).toContainText('Prompt 500 of many');
    await app.screenshot('transcript-jump');
    await page.keyboard.press('ArrowUp');
    await page.keyboard.press('Enter');
    await expect(marked).toContainText('Prompt 1 of many');
    await expect(prompt(1)).toBeInViewport();
    await expect(prompt(500)).toHaveCount(0);
  });

  await test.step('the place is kept while another view is shown, and earlier pages load on the way up', async () => {
    await app.menu('transcript.jump');
    await page.getByRole('dialog', { name: 'Jump to message' }).getByRole('combobox').fill('400');
    await page.keyboard.press('Enter');
    await expect(marked).toContainText('Prompt 400 of many');
    await expect(prompt(400)).toBeInViewport();
    await app.screenshot('transcript-jumped');
    await app.menu('session.new');
    await expect(transcript).toHaveCount(0);
    await reopen();
    await expect(prompt(400)).toBeInViewport();
    await expect(async () => {
      await transcript.evaluate((element) => element.scrollTo(0, 0));
      await expect(prompt(1)).toBeInViewport({ timeout: 200 });
    }).toPass();
  });
});

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==';

test('the composer steers a working agent, and loses nothing that was typed', async ({ app }) => {
  app.put('src/gateway.ts', 'export {};\n');
  app.put('server.cjs', 'console.log("listening"); setInterval(() => {}, 1000);');
  app.model.script([call(['shell', { command: 'node server.cjs' }]), refuse(400, 'The model is unwell.')]);
  const page = await app.launch();
  const transcript = transcriptOf(page);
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
    await composer.fill('Start the server');
    await composer.press('Enter');
    await expect(transcript.getByRole('img', { name: /^Attachment/ })).toHaveCount(1);
    await expect(composer).toBeFocused();
  });

  await test.step('a running command shows its output, while messages queue and can be withdrawn', async () => {
    await transcript.getByRole('button', { name: 'Running node server.cjs…' }).click();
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
    app.model.script(({ heard }) =>
      heard.includes('touch later') ? undefined : call(['shell', { command: 'touch later' }]),
    );
    await transcript.getByRole('button', { name: 'Retry' }).click();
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
});
