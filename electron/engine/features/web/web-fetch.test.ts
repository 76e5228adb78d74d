import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { AUTO, startRig } from '#testing/rig.ts';
import { call } from '#testing/scripted-model.ts';

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const fetchOf = (url: string): [string, object] => ['web_fetch', { url }];

const PAGE = `<!doctype html><html><head><script>hidden()</script></head><body><nav>Menu</nav><h1>Caf\xe9</h1>
<p><a href="/next">More</a></p><pre>a_b &lt; 1</pre><table><tr><th>A<th>B<tr><td>1<td>2</table></body></html>`;

test('a page comes as Markdown, an endless one is bounded, and what is not a page is refused', async () => {
  const rig = await startRig(AUTO);
  const site = await serve(({ url }, response) => {
    const pour = () => void response.write('word '.repeat(20_000), (error) => error ?? pour());
    const html = { 'content-type': 'text/html; charset=iso-8859-15', 'content-encoding': 'gzip' };
    if (url === '/') response.writeHead(200, html).end(gzipSync(Buffer.from(PAGE, 'latin1')));
    else if (url === '/endless') pour();
    else if (url === '/loop') response.writeHead(302, { location: '/loop' }).end();
    else response.writeHead(url === '/pdf' ? 200 : 404, { 'content-type': 'application/pdf' }).end('%PDF');
  });
  const urls = [...['/', '/endless', '/loop', '/pdf', '/gone'].map((path) => site + path), `file://${rig.path('a')}`];
  rig.model.script([call(...urls.map(fetchOf))]);
  await rig.run();
  const [page, ...rest] = rig.model.requests[1]?.results ?? [];
  expect(page).toBe(`# Café\n\n[More](${site}/next)\n\n\`\`\`\na_b < 1\n\`\`\`\n\n| A | B |\n| --- | --- |\n| 1 | 2 |`);
  const causes = ['page.md', 'redirects more than', 'application/pdf', '404', 'not an http'];
  expect(rest).toEqual(causes.map((cause) => expect.stringContaining(cause)));
});

test('a redirect to another host asks again, and a refusal sends it nothing', async () => {
  const rig = await startRig({ permissions: { mode: 'edits' } });
  let reached = false;
  const other = await serve((_, response) => {
    reached = true;
    response.end('other');
  });
  const site = await serve(({ url }, response) =>
    response.writeHead(302, { location: url === '/' ? '/b' : other }).end(),
  );
  rig.model.script([call(fetchOf(site))]);
  const id = await rig.start();
  for (const [url, kind] of [
    [site, 'allow'],
    [other, 'deny'],
  ] as const) {
    await expect.poll(rig.requests).toMatchObject([{ verb: 'fetch', subject: `${url}/` }]);
    await rig.call('requests.answer', { requestIds: rig.requests().map(({ id }) => id), answer: { kind } });
  }
  await rig.idle(id);
  expect(rig.events(id, 'result')[0]?.result.outcome).toBe('denied');
  expect(reached).toBe(false);
});
