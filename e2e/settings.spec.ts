import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { put } from '#testing/scratch.ts';
import { call, chunk, frames, refuse, say } from '#testing/scripted-model.ts';
import { type App, expect, test } from './fixture.ts';

const KEY = 'sk-right-0123456789';

/** The scripted model behind a key, with a longer list of models. */
async function startProvider(modelUrl: string) {
  const seen: string[] = [];
  const data = [
    { id: 'scripted', context_length: 128_000 },
    { id: 'scripted-mini', context_length: 32_000 },
    { id: 'arbiter', type: 'decision' },
  ];
  const server = createServer((incoming, response) => {
    seen.push(`${incoming.method} ${incoming.url}`);
    if (incoming.headers.authorization !== `Bearer ${KEY}`) return refuse(401, 'Incorrect API key.')(response);
    if (incoming.url === '/v1/models') {
      return void response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ data }));
    }
    if (incoming.url !== '/v1/chat/completions') return refuse(404, 'Not found.')(response);
    const onward = request(`${modelUrl}/chat/completions`, { method: 'POST' }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers)),
    );
    incoming.pipe(onward);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { seen, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1` };
}

const homeFile = (app: App, name = 'config.jsonc') => join(app.home, name);
const button = (page: Pick<Page, 'getByRole'>, name: string | RegExp) =>
  page.getByRole('button', { name, exact: true });

async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
}

test('a first run leads from an empty home to an answer, contacting nothing before it is asked to', async ({ app }) => {
  const provider = await startProvider(app.model.url);
  app.model.script([say('Hello from your model.')]);
  const page = await app.launch({ settings: false, args: [] });
  await app.electron.evaluate(({ safeStorage }) => {
    safeStorage.isEncryptionAvailable = () => false;
  });
  await expect(page.getByRole('heading', { name: 'Welcome to Coppice' })).toBeVisible();
  await app.screenshot('welcome');

  await page.getByRole('radio', { name: /Custom URL/ }).click();
  await page.getByLabel('Base URL').fill(provider.url);
  await page.getByLabel('API key').fill('sk-wrong-0123456789');
  await app.choosePath(app.project);
  await button(page, 'Choose a folder…').click();
  await expect(button(page, 'café project')).toBeVisible();
  await expectAccessible(page);
  expect(provider.seen).toEqual([]);

  await button(page, 'Test connection').click();
  await expect(page.getByRole('alert')).toContainText(/key/);
  await app.resize(900, 600);
  await app.screenshot('welcome-failed');
  await page.getByLabel('API key').fill(KEY);
  await button(page, 'Test connection').click();
  await expect(page.getByText('Connected, 3 models')).toBeVisible();
  await button(page, /^Model:/).click();
  await expect(page.getByRole('menuitem', { name: /decision model/ })).toBeDisabled();
  await app.screenshot('welcome-models');
  await page.getByRole('menuitem', { name: 'scripted 128k context' }).click();

  await button(page, 'Start').click();
  await expect(page.getByRole('alertdialog', { name: 'Save the key unencrypted?' })).toBeVisible();
  await app.screenshot('welcome-unencrypted');
  await button(page, 'Cancel').click();
  expect([homeFile(app), homeFile(app, 'keys.json')].filter(existsSync)).toEqual([]);
  await button(page, 'Start').click();
  await button(page, 'Save unencrypted').click();
  await app.send('Hello?');
  await expect(page.getByText('Hello from your model.')).toBeVisible();

  await page.keyboard.press('ControlOrMeta+,');
  await expect(page.getByText('Key saved')).toBeVisible();
  await button(page, /^Judge:/).click();
  await page.getByRole('menuitem', { name: /arbiter/ }).click();
  await expect(button(page, 'Judge: custom/arbiter')).toBeVisible();
  await app.screenshot('settings-models');
  await button(page, 'Add provider').click();
  await page.getByRole('radio', { name: /OpenRouter/ }).click();
  await app.screenshot('settings-add-provider');
  await button(page, 'Cancel').click();
  await button(page, 'Edit custom').click();
  await button(page, /Add model/).click();
  await page.getByRole('menuitem', { name: /scripted-mini/ }).click();
  await page.getByLabel('Input of scripted-mini').fill('0.25');
  await button(page, 'Save').click();
  await expect(page.getByText('scripted-mini: A price needs both input and output.')).toBeVisible();
  await app.screenshot('settings-provider');
  await page.getByLabel('Output of scripted-mini').fill('$2');
  await button(page, 'Save').click();
  const models = { 'scripted-mini': { price: { input: 0.25, output: 2 } } };
  await expect
    .poll(() => JSON.parse(readFileSync(homeFile(app), 'utf8')))
    .toEqual({
      model: 'custom/scripted',
      goal: { judge: 'custom/arbiter' },
      providers: { custom: { baseURL: provider.url, models } },
    });
});

test('trust, rules, limits and memory are edited in the window, and agents obey them', async ({ app }) => {
  app.put('.coppice/config.jsonc', '{\n  // ours\n  "checks": ["npm test"],\n  "permissions": { "mode": "auto" }\n}\n');
  app.put('AGENTS.md', '# Use tabs and small commits');
  app.put(
    '.claude/agents/critic.md',
    '---\ndescription: Reviews a diff\ntools: Read, Grep\nmodel: sonnet\n---\nBe exact.',
  );
  app.put('.claude/agents/torn.md', '---\ndescription: Never closed');
  app.put('.claude/skills/ship/SKILL.md', '---\ndescription: Cuts a release\n---\nTag it.');
  app.put('.claude/commands/fix.md', '---\ndescription: Fixes an issue\nargument-hint: [issue]\n---\nFix $1.');
  const page = await app.launch({ settings: { permissions: { mode: 'ask' }, budgte: {} } });
  await app.resize(900, 600);
  const settings = page.getByRole('dialog', { name: 'Settings' });
  const tab = (name: string) => settings.getByRole('tab', { name }).click();
  const applied = async () => (await app.call('settings.get', { project: app.project })).settings;

  await expect(page.getByRole('list', { name: 'What the project asks for' })).toHaveText(/npm test.*mode to auto/);
  await expect(page.getByText('Did you mean "budget"?')).toBeVisible();
  await app.screenshot('trust-banner');
  await button(page, 'Dismiss').last().click();
  expect((await applied()).checks).toEqual([]);
  const theirs = { project: app.project, path: ['providers', 'theirs'] };
  await app.call('settings.set', { ...theirs, value: { baseURL: 'http://theirs.invalid/v1' } });
  await page.keyboard.press('ControlOrMeta+,');
  await tab('Models');
  await settings.getByRole('radio', { name: /^Only / }).click();
  await expect(button(page, 'Edit theirs')).toBeDisabled();
  await app.screenshot('settings-untrusted-provider');
  await page.keyboard.press('Escape');
  await expect(settings).toBeHidden();
  await app.call('settings.set', theirs);
  await button(page, 'Trust project').click();
  await expect(page.getByText('Trust this project?')).toBeHidden();
  expect((await applied()).checks).toEqual(['npm test']);

  await app.call('settings.remember', { project: app.project, add: { action: 'allow', command: 'npm' } });
  await page.keyboard.press('ControlOrMeta+,');
  await tab('Permissions');
  await button(settings.getByRole('region', { name: 'Rules' }), 'Add rule').click();
  await page.getByRole('radio', { name: 'Deny' }).click();
  await page.getByLabel('Command starts with').fill('touch');
  await page.keyboard.press('Enter');
  await button(page, 'Edit: allow npm').click();
  await page.getByLabel('Command starts with').fill('npm run lint');
  await app.screenshot('settings-rule');
  await button(page, 'Save').click();
  await expect(button(page, 'Remove: allow npm run lint')).toBeVisible();
  await app.theme('dark');
  await expectAccessible(page);
  await app.screenshot('settings-permissions');

  await tab('Custom agents');
  await expect(settings.getByText('Tools: read_file, search_code')).toBeVisible();
  await expect(settings.getByText('Its front matter is never closed')).toBeVisible();
  await app.screenshot('settings-agents');
  await tab('Instructions and skills');
  await expect(settings.getByRole('tabpanel')).toHaveText(/Use tabs.*Cuts a release.*\/fix/);
  await app.screenshot('settings-instructions');
  await tab('General');
  await app.screenshot('settings-general');

  await settings.getByRole('radio', { name: 'Only café project' }).click();
  await tab('Checks and set-up');
  await app.screenshot('settings-checks');
  await settings.getByRole('textbox', { name: 'Check commands' }).fill('git --version');
  await tab('Limits');
  await settings.getByRole('textbox', { name: 'Working at once' }).fill('many');
  await page.keyboard.press('Enter');
  await expect(settings.getByText('Enter a number')).toBeVisible();
  await app.screenshot('settings-limits');
  await settings.getByRole('textbox', { name: 'Working at once' }).fill('3');
  await page.keyboard.press('Escape');
  await expect(settings).toBeHidden();
  await expect.poll(applied).toMatchObject({ checks: ['git --version'], subagents: { concurrency: 3 } });
  expect(app.read('.coppice/config.jsonc')).toContain('// ours');

  put(homeFile(app), `${readFileSync(homeFile(app), 'utf8')},`);
  await expect(page.getByRole('alert')).toContainText('The last valid settings still apply.');
  await app.screenshot('settings-broken');
  const note = { action: 'append', name: 'testing', content: 'Run `npm test` before a commit.' };
  app.model.script([call(['shell', { command: 'touch made' }], ['memory', note]), say('Noted.')]);
  await app.send('Remember how we test.');
  await expect(page.getByText('Noted.')).toBeVisible();
  expect(app.has('made')).toBe(false);

  await page.keyboard.press('ControlOrMeta+,');
  await tab('Memory');
  await expect(settings.getByRole('article', { name: 'testing' })).toContainText('before a commit');
  await app.screenshot('settings-memory');
  await button(page, 'Edit testing').click();
  await page.getByRole('textbox', { name: 'Note' }).fill('Run the linter too.');
  await app.screenshot('settings-note');
  await button(page, 'Save').click();
  await expect(settings.getByRole('article', { name: 'testing' })).toContainText('Run the linter too.');
  await button(settings, 'Close').click();
  await app.send('Again.');
  await expect.poll(() => JSON.stringify(app.model.requests.at(-1)?.body)).toContain('testing: Run the linter too.');
});

test('effort, fallback models and headers are set in the window, and a removed provider leaves no model behind', async ({
  app,
}) => {
  const usage = { prompt_tokens: 50_000, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 40_000 } };
  app.model.script(({ body }) =>
    body.model === 'scripted'
      ? refuse(429, 'Rate limit reached', { 'retry-after': '7200' })
      : frames(chunk({ content: 'From the spare.' }, 'stop'), { usage }),
  );
  const page = await app.launch({ settings: { providers: { spare: { baseURL: app.model.url } } } });
  const settings = async () => (await app.call('settings.get', {})).settings;
  const pick = async (picker: RegExp, option: string) => {
    await button(page, picker).click();
    await page.getByRole('option', { name: option, exact: true }).click();
  };
  await expect(button(page, /Effort$/)).toContainText('Default');
  await page.keyboard.press('ControlOrMeta+,');
  await page.getByRole('tab', { name: 'Models' }).click();
  for (const model of ['other', 'spare/gpt-4o']) {
    await button(page, /^Fallback models:/).click();
    await page.getByRole('searchbox', { name: 'Search models' }).fill(model);
    await page.getByRole('menuitem', { name: `Use “${model}”` }).click();
    await expect(button(page, `Remove ${model}`)).toBeVisible();
  }
  await button(page, 'Try spare/gpt-4o sooner').click();
  await expect.poll(settings).toMatchObject({ fallbackModels: ['spare/gpt-4o', 'other'] });
  await app.screenshot('settings-fallbacks');
  await button(page, 'Edit spare').click();
  await page.getByLabel('Headers').fill('X-Team');
  await button(page, 'Save').click();
  await expect(page.getByText('Headers: Line 1 should read like Name: value.')).toBeVisible();
  await page.getByLabel('Headers').fill('X-Team: shop');
  await pick(/API$/, 'Chat Completions');
  await button(page, 'Save').click();
  await expect.poll(settings).toMatchObject({ providers: { spare: { api: 'chat', headers: { 'X-Team': 'shop' } } } });
  await expect(page.getByLabel('Headers')).toBeHidden();
  await button(page, 'Close').click();

  await pick(/Effort$/, 'High');
  await app.send('Hello?');
  await expect(page.getByText('"scripted" is unavailable, so "spare/gpt-4o" takes over.')).toBeVisible();
  await button(page, 'Details').click();
  await expect(page.getByRole('row', { name: 'Read from cache 40,000 (80%)' })).toBeVisible();
  await expect(page.getByRole('row', { name: 'Saved by cache $0.05' })).toBeVisible();
  await app.screenshot('fallback');
  await pick(/Effort$/, 'Max');
  await expect(button(page, /Effort$/)).toContainText('Max');
  await app.send('And now?');
  await expect.poll(() => app.model.requests.map(({ body }) => body.reasoning_effort)).toEqual(['high', 'high', 'max']);

  await page.keyboard.press('ControlOrMeta+,');
  await page.getByRole('tab', { name: 'Models' }).click();
  await button(page, 'Remove spare').click();
  await button(page, 'Remove').click();
  await expect.poll(settings).toMatchObject({ fallbackModels: ['other'] });
});
