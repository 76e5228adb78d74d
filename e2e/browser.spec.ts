// The page in Chromium, served by `coppice serve` and by the desktop app.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { resolve } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { type BrowserContextOptions, chromium, type Page } from '@playwright/test';
import which from 'which';
import { edit, initRepository, inTurns, isolate, numbered, shell } from '#testing/repository.ts';
import { type Answer, call, chunk, frame, gate, say, usage } from '#testing/scripted-model.ts';
import { type App, test as base, expect } from './fixture.ts';
import { row, runCommand } from './supervision.ts';

const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
const executablePath = which.sync('chromium', { nothrow: true });
base.skip(!executablePath, 'These need Chromium.');

interface Web {
  open(url: string, options?: BrowserContextOptions): Promise<Page>;
  /** Starts `coppice serve` on the scratch project, and returns its link. */
  serve(settings: object, port?: string): Promise<string>;
  stop(): Promise<void>;
}

const test = base.extend<{ web: Web }>({
  web: async ({ app }, use) => {
    const browser = await chromium.launch({ executablePath: executablePath ?? undefined });
    let stop = async () => {};
    await use({
      async open(url, options) {
        const page = await (await browser.newContext(options)).newPage();
        page.setDefaultTimeout(30_000);
        page.on('pageerror', (error) => app.errors.push(error.stack ?? error.message));
        await page.goto(url);
        return page;
      },
      async serve(settings, port = '0') {
        app.configure({ model: 'scripted', titles: false, ...settings });
        const { env } = app.command();
        const child = spawn(process.execPath, [resolve('dist/cli.js'), 'serve', app.project, '--port', port], { env });
        stop = async () => void (await Promise.all([once(child, 'exit'), child.kill()]));
        return `${(await once(child.stdout, 'data'))[0]}`.trim();
      },
      stop: () => stop(),
    });
    await browser.close();
    await stop();
  },
});

async function inspect(page: Page, name: string) {
  const { violations } = await new AxeBuilder({ page })
    .exclude('[data-live-announcer]')
    .setLegacyMode()
    .options({ resultTypes: ['violations'] })
    .analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect
    .soft(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      name,
    )
    .toEqual([]);
  expect.soft(await page.evaluate(() => document.body.scrollWidth <= innerWidth), `${name} fits`).toBe(true);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `screenshots/${name}.png`, animations: 'disabled' });
}

const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });
const tab = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Screens' }).getByRole('button', { name });

async function send(page: Page, text: string) {
  await page.getByRole('textbox', { name: 'Message', exact: true }).fill(text);
  await button(page, 'Send').click();
}

/** Stands for the network between a browser and the server. */
async function startRelay(link: string) {
  const url = new URL(link);
  const target = Number(url.port);
  const cables = new Set<Socket>();
  const network = { up: true, answers: true };
  const relay = createServer((near) => {
    if (!network.up) return void near.destroy();
    const far = connect(target, '127.0.0.1');
    for (const socket of [near, far]) cables.add(socket.on('error', () => {}).unref());
    near.pipe(far).on('data', (data) => network.answers && near.write(data));
  });
  await once(relay.listen(0, '127.0.0.1').unref(), 'listening');
  url.port = `${(relay.address() as AddressInfo).port}`;
  const cut = () => {
    Object.assign(network, { up: false, answers: true });
    for (const socket of cables) socket.destroy();
  };
  return { link: url.href, network, cut };
}

function job(app: App) {
  initRepository(app, { 'src/limits.ts': numbered() });
  const question = call(['ask_user', { question: 'What should a quota be keyed on?', options: ['Tenant', 'API key'] }]);
  app.model.script(
    inTurns({
      lead: [isolate('limits', 'quotas', 'metrics')],
      limits: [
        edit('src/limits.ts', 'line 7', 'export const perMinute = Number(process.env.REQUESTS_PER_MINUTE ?? 600);'),
        shell('touch tested'),
      ],
      quotas: [question],
      metrics: [{ later: () => gate().opened.then(() => undefined) }],
    }),
  );
}

test('on a phone: start a session, answer what needs you, stop, read the diff and land', async ({ app, web }) => {
  job(app);
  const page = await web.open(await web.serve({ permissions: { mode: 'edits' } }), PHONE);
  await expect(page.getByRole('heading', { name: 'New session' })).toBeVisible();
  expect(page.url()).not.toContain('pair');
  await inspect(page, 'phone-new');
  await send(page, 'Add rate limits to the gateway');

  await expect(tab(page, 'Needs you')).toContainText('2');
  await tab(page, 'Agents').tap();
  await inspect(page, 'phone-tree');
  await tab(page, 'Needs you').tap();
  await inspect(page, 'phone-needs');
  await button(page, 'Allow').tap();
  await button(page, /Tenant/).tap();
  await expect(tab(page, 'Needs you')).toHaveText('Needs you');

  await tab(page, 'Agents').tap();
  await row(page, 'metrics').tap();
  await send(page, 'Count the refusals too.');
  await expect(page.getByRole('main')).toContainText('Count the refusals too.');
  await button(page, 'Stop').tap();
  await expect(button(page, 'Stop')).toBeHidden();

  await tab(page, 'Agents').tap();
  await row(page, 'Add rate limits').tap();
  await inspect(page, 'phone-session');
  await tab(page, 'Changes').tap();
  await expect(page.getByText('REQUESTS_PER_MINUTE')).toBeVisible();
  await inspect(page, 'phone-changes');
  await button(page, /^Land/).first().tap();
  await expect.poll(() => app.has('tested')).toBe(true);
});

test('a page that is cut off says so, catches up in mid-stream, and does nothing twice', async ({ app, web }) => {
  const [more, end] = [gate(), gate()];
  const streamed: Answer = async (response) => {
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .write(frame(chunk({ content: 'Before the cut. ' })));
    await more.opened;
    response.write(frame(chunk({ content: 'During it. ' })));
    await end.opened;
    response.end([chunk({ content: 'After it.' }), chunk({}, 'stop'), usage(), '[DONE]'].map(frame).join(''));
  };
  const artifact = {
    title: 'Chart',
    format: 'html',
    content: '<script>document.write("Drawn by its script")</script>',
  };
  app.model.script([streamed, call(['publish_artifact', artifact]), say('Heard once.')]);
  const { link, network, cut } = await startRelay(await web.serve({ experimental: { artifacts: true } }));
  const page = await web.open(link);
  const main = page.getByRole('main');
  await send(page, 'Tell me.');
  await expect(main).toContainText('Before the cut.');

  cut();
  await expect(page.getByRole('alert')).toContainText('The connection is lost');
  more.open();
  await button(page, 'Stop').click();
  await expect(page.getByText('There is no connection, so nothing was done.')).toBeVisible();
  network.up = true;
  await expect(main).toContainText('Before the cut. During it.');
  await expect(page.getByText('The connection is lost')).toBeHidden();
  end.open();
  await expect(main).toContainText('Before the cut. During it. After it.');

  network.answers = false;
  await send(page, 'Only once.');
  await expect.poll(() => app.model.requests.length).toBe(3);
  cut();
  network.up = true;
  await expect(main).toContainText('Heard once.');
  await expect(main.getByText('Only once.')).toHaveCount(1);
  expect(app.model.requests).toHaveLength(3);

  await button(page, 'Artifacts').click();
  await expect(page.frameLocator('iframe').getByText('Drawn by its script')).toBeVisible();
  await inspect(page, 'browser');
});

test('the desktop app pairs a phone, shares its cards with it, and revokes it', async ({ app, web }) => {
  app.model.script([shell('touch allowed')]);
  const desk = await app.launch({ settings: { permissions: { mode: 'edits' } } });
  await app.send('Touch a file.');
  await expect(button(desk, 'Allow')).toBeVisible();
  await runCommand(desk, 'Pair a phone');
  await desk.getByRole('textbox', { name: 'Port' }).fill('0');
  await desk.keyboard.press('Enter');
  await expect.poll(async () => (await app.call('devices.list', {})).sharing?.port).toBe(0);
  await desk.getByRole('switch').press('Space');
  await button(desk, 'Pair a device').click();
  await expect(desk.getByRole('img', { name: 'QR code' })).toBeVisible();
  await app.screenshot('devices-link');
  const link = await desk.getByText(/#pair=/).innerText();

  const phone = await web.open(link, PHONE);
  await expect(desk.getByText('Connected')).toBeVisible();
  await expect(desk.getByRole('img', { name: 'QR code' })).toBeHidden();
  const late = await web.open(link, PHONE);
  await expect(late.getByText('This link has been used')).toBeVisible();
  await inspect(late, 'phone-unpaired');

  // The same server under another name is another origin.
  const credential = await phone.evaluate(() => localStorage.getItem('coppice.credential') ?? '');
  const socketUrl = `ws://${new URL(link).host}/socket`;
  const foreign = await web.open(new URL('/artifacts/none', link.replace('127.0.0.1', 'localhost')).href);
  const first = ([url = '', credential = '']: string[]) =>
    new Promise((resolve) =>
      Object.assign(new WebSocket(url, ['coppice', credential, 'x']), {
        onopen: () => resolve('open'),
        onclose: () => resolve('refused'),
      }),
    );
  expect(await foreign.evaluate(first, [socketUrl, credential])).toBe('refused');

  await desk.keyboard.press('Escape');
  await expect(button(desk, 'Allow')).toBeVisible();
  await tab(phone, 'Needs you').tap();
  await button(phone, 'Allow').tap();
  await expect(button(desk, 'Allow')).toHaveCount(0);
  await expect.poll(() => app.has('allowed')).toBe(true);
  await tab(phone, 'Agents').tap();
  await button(phone, 'Settings').tap();
  await phone.getByRole('tab', { name: 'Devices' }).tap();
  await expect(phone.getByText('This device')).toBeVisible();
  await inspect(phone, 'phone-settings');

  await runCommand(desk, 'Pair a phone');
  await button(desk, 'Revoke…').click();
  await button(desk, 'Revoke').click();
  await expect(phone.getByText('This browser is not paired')).toBeVisible();
  await phone.reload();
  await expect(phone.getByText('This browser is not paired')).toBeVisible();
});

test('a terminal works again after its server is restarted', async ({ app, web }) => {
  app.model.script([say('Hello back.')]);
  const link = await web.serve({});
  const page = await web.open(link);
  await send(page, 'Hello');
  await button(page, 'Terminal').click();
  await button(page, 'New terminal').first().click();
  const terminal = page.locator('.xterm');
  const answers = async (command: string, answer: string) => {
    await terminal.click();
    await page.keyboard.type(`${command}\n`);
    await expect(terminal).toContainText(answer);
  };
  await expect(terminal).toContainText(/[$#]/);
  await answers('seq 500; echo one$((1+1))', 'one2');

  await web.stop();
  await expect(page.getByText('The connection is lost')).toBeVisible();
  await web.serve({}, new URL(link).port);
  await expect(page.getByText('The connection is lost')).toBeHidden();
  await answers('echo two$((1+1))', 'two2');
});
