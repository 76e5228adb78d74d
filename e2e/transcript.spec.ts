import { call, chunk, delegate, frames, say, usage } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';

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
    call([
      'edit_file',
      { path: 'src/limit.ts', old_text: '< 10', new_text: `< 100;${'\n  // Why.'.repeat(80)}\n  return 0` },
    ]),
    call([
      'shell',
      { command: 'touch unwanted && mkdir also-unwanted && git commit -m x && npm run build && npm run deploy' },
    ]),
    call(['shell', { command: 'node -e "console.log(6 * 7)"' }]),
    say(ANSWER),
  ];
  app.model.script(({ who, step }) => (who === 'lead' ? steps[step] : say('One route uses src/limit.ts:1.')));
  let page = await app.launch({ settings: { permissions: { mode: 'ask' } } });
  let transcript = page.getByRole('region', { name: 'Transcript' });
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
    await expect(page.getByRole('textbox', { name: 'Message' })).toBeFocused();
    await button('Edit').waitFor();
    await app.screenshot('transcript-plan');
    await button('Edit').click();
    await transcript.getByRole('textbox', { name: /^Steps/ }).fill('Edit `src/limit.ts`\nSkip the tests');
    await button('Accept plan').click();
    await expect(transcript.getByRole('group', { name: 'Plan', exact: true })).toContainText('Skip the tests');
  });

  await test.step('an edit is approved on its diff, and a denial carries its reason', async () => {
    await expect(transcript.getByRole('group', { name: 'Wants to edit' })).toContainText('return used < 100;');
    await expect(transcript.getByRole('figure').getByText('src/limit.ts')).toBeInViewport();
    await expect(button('Allow')).toBeInViewport();
    await app.screenshot('transcript-approval');
    await button('Allow').click();
    await expect(transcript.getByRole('group', { name: 'Wants to run' })).toContainText('touch unwanted');
    await app.resize(900, 600);
    await app.screenshot('transcript-small');
    const allShown = (label: Element) => label.scrollWidth <= label.clientWidth;
    expect(
      await button(/^Always allow.*npm run deploy/)
        .locator('> span')
        .evaluate(allShown),
    ).toBe(true);
    await app.resize(1440, 900);
    await button('Deny…').click();
    await page.keyboard.press('Escape');
    await expect(button('Deny…')).toBeFocused();
    await page.keyboard.press('Enter');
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
    await expect(page.getByText('1 of 3')).toBeVisible();
    await expect(transcript.locator('[aria-current]')).toContainText('return used < 10;');
    await page.keyboard.press('Enter');
    await expect(transcript.locator('[aria-current]')).toContainText('pattern: bucket');
    await app.screenshot('transcript-find');
    await page.getByRole('textbox', { name: 'Find in transcript' }).fill('return 0');
    await expect(transcript.locator('[aria-current]').getByText('0', { exact: true })).toBeInViewport();
    await page.keyboard.press('Escape');
    await page.getByRole('button', { name: 'Latest' }).click();
  });

  await test.step('verbosity and the draft outlive a restart and a new default', async () => {
    await page.getByRole('button', { name: /Verbosity/ }).click();
    await page.getByRole('option', { name: /^High/ }).click();
    await expect(transcript.getByText(/^42\s+\[Exit/)).toBeAttached();
    await page.getByRole('textbox', { name: 'Message' }).fill('Not sent yet');
    await app.screenshot('transcript-high');
    await app.call('settings.set', { path: ['session', 'verbosity'], value: 'medium' });
    page = await app.restart({ args: [] });
    transcript = page.getByRole('region', { name: 'Transcript' });
    await expect(page.getByRole('textbox', { name: 'Message' })).toHaveValue('Not sent yet');
    await expect(button(/^Ran node/)).toHaveAttribute('aria-expanded', 'true');
    await transcript.evaluate((element) => element.scrollTo(0, 0));
    await button(/^Done Map the routes/).click();
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Map the routes');
    await expect(page.getByRole('button', { name: /Verbosity/ })).toContainText('Medium');
  });
});
