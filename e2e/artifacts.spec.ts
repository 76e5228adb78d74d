import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { call } from '#testing/scripted-model.ts';
import { expect, test } from './fixture.ts';

/** Counts every TCP connection and UDP packet, so that even an attempt that sends no request shows. */
async function listen() {
  const contacts: string[] = [];
  const tcp = createServer((socket) => {
    contacts.push('tcp');
    socket.destroy();
  }).unref();
  const udp = createSocket('udp4', () => contacts.push('udp')).unref();
  await Promise.all([once(tcp.listen(0, '127.0.0.1'), 'listening'), once(udp.bind(0, '127.0.0.1'), 'listening')]);
  return { contacts, tcp: `127.0.0.1:${(tcp.address() as AddressInfo).port}`, udp: `127.0.0.1:${udp.address().port}` };
}

function probe({ tcp, udp }: { tcp: string; udp: string }) {
  const url = `http://${tcp}/`;
  const iceServers = [{ urls: `stun:${udp}` }, { urls: `turn:${tcp}?transport=tcp`, username: 'a', credential: 'b' }];
  const webRtc = `
    const peer = new RTCPeerConnection(${JSON.stringify({ iceServers })});
    peer.createDataChannel('x');
    peer.onicegatheringstatechange = () => peer.iceGatheringState === 'complete' && parent.postMessage('gathered', '*');
    peer.setLocalDescription();`;
  return `
    ${['stylesheet', 'prefetch', 'preconnect', 'prerender'].map((rel) => `<link rel="${rel}" href="${url}">`).join('')}
    <form action="${url}" method="post"></form><iframe src="${url}"></iframe><script src="${url}"></script>
    <button onclick="location.href = '${url}'">Leave</button><output></output>
    <script>
      const event = (target, name) => new Promise((resolve) => target.addEventListener(name, resolve));
      const reached = (work) => new Promise((resolve) => resolve(work())).then(Boolean, () => false);
      (async () => {
        const nested = document.body.appendChild(document.createElement('iframe'));
        nested.srcdoc = '<script>' + ${JSON.stringify(webRtc)} + '</scr' + 'ipt>';
        await event(window, 'message');
        await reached(() => navigator.sendBeacon('${url}', 'x'));
        await reached(() => document.forms[0].submit());
        await reached(() => event(Object.assign(new Image(), { src: '${url}' }), 'error'));
        await reached(() => event(new WebSocket('ws://${tcp}/'), 'error'));
        document.querySelector('output').textContent = JSON.stringify({
          bridge: await reached(() => window.coppice ?? window.require ?? window.process),
          parent: await reached(() => parent.coppice),
          storage: await reached(() => localStorage),
          fetch: await reached(() => fetch('${url}', { mode: 'no-cors' })),
          app: await reached(() => fetch('coppice://app/index.html', { mode: 'no-cors' })),
          popup: await reached(() => open('${url}')),
          top: await reached(() => { top.location.href = '${url}'; return true; }),
        });
      })();
    </script>`;
}

const DIAGRAM = `<svg viewBox="0 0 300 80" xmlns="http://www.w3.org/2000/svg" font-size="13" text-anchor="middle">
  <g fill="#edf0fd" stroke="#435bd4"><rect x="10" y="20" width="100" height="40" rx="6"/><path d="M110 40h80"/>
  <rect x="190" y="20" width="100" height="40" rx="6"/></g>
  <text x="60" y="45">Gateway</text><text x="240" y="45">Limiter</text></svg>`;

test("artifacts show by version, and an artifact's script reaches neither the app nor the network", async ({ app }) => {
  const server = await listen();
  const publish = (title: string, format: string, content: string, id?: string) =>
    call(['publish_artifact', { title, format, content, id }]);
  app.model.script(
    ({ step, heard }) =>
      [
        publish('Rate limits', 'markdown', '# First draft'),
        publish(
          'Rate limits',
          'markdown',
          `# Second draft\n\nOne **bucket** a key. ![x](http://${server.tcp}/)`,
          /art_\w+/.exec(heard)?.[0],
        ),
        publish('Probe', 'html', probe(server)),
        publish('Request path', 'svg', DIAGRAM),
      ][step],
  );
  const page = await app.launch({ settings: { experimental: { artifacts: true } } });
  await app.send('Show me the design');

  await page.getByRole('button', { name: 'Open Rate limits, version 2' }).click();
  await expect(page.getByRole('heading', { name: 'Second draft' })).toBeVisible();
  await app.screenshot('artifact-markdown');
  await page.getByRole('button', { name: /Version 2 of 2/ }).click();
  await page.getByRole('option', { name: 'Version 1 of 2' }).click();
  await expect(page.getByRole('heading', { name: 'First draft' })).toBeVisible();
  await app.choosePath(app.path('saved.md'));
  await page.getByRole('button', { name: 'Save as…' }).click();
  await expect.poll(() => app.has('saved.md') && app.read('saved.md')).toBe('# First draft');

  await page.getByRole('button', { name: 'Open Probe, version 1' }).click();
  const frame = page.frameLocator('iframe[title=Probe]');
  await expect.poll(async () => server.contacts[0] ?? (await frame.locator('output').textContent())).toBeTruthy();
  expect(server.contacts).toEqual([]);
  await expect(frame.locator('output')).toHaveText(
    JSON.stringify({
      bridge: false,
      parent: false,
      storage: false,
      fetch: false,
      app: false,
      popup: false,
      top: false,
    }),
  );
  await frame.getByRole('button', { name: 'Leave' }).dispatchEvent('click');

  await page.getByRole('button', { name: 'Open Request path, version 1' }).click();
  await expect(page.frameLocator('iframe[title="Request path"]').getByText('Limiter')).toBeVisible();
  await app.screenshot('artifact-svg');
  expect(server.contacts).toEqual([]);
  expect(page.url()).toMatch(/^coppice:/);
});
