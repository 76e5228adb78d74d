import { expect, onTestFinished, test } from 'vitest';
import { startScriptedMcp } from '#testing/mcp-servers.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call } from '#testing/scripted-model.ts';

test('a server is reached through the proxy that the environment names, and through a redirect', async () => {
  const asked: (string | undefined)[] = [];
  const proxy = await startScriptedMcp({}, ({ url }, response) => {
    asked.push(url);
    return !url?.endsWith('/') && Boolean(response.writeHead(307, { location: '/mcp/' }).end());
  });
  onTestFinished(proxy.close);
  const mcpServers = { far: { url: 'http://tools.invalid/mcp' } };
  const rig = await startRig({ ...AUTO, mcpServers }, { env: { HTTP_PROXY: proxy.origin } });
  rig.model.script([call(['mcp__far__hello', {}])]);
  await rig.run();
  expect(rig.model.requests[1]?.results).toEqual(['ran hello']);
  expect(asked).toContain('http://tools.invalid/mcp/');
});

test('an answer that never ends fails its call at the size limit', async () => {
  const mcp = await startScriptedMcp({
    'tools/call': ({ response }) => {
      response.writeHead(200, { 'content-type': 'application/json' }).write(' '.repeat(11 * 1024 * 1024));
      return undefined;
    },
  });
  onTestFinished(mcp.close);
  const rig = await startRig({ ...AUTO, mcpServers: { flood: { url: mcp.url, timeout: 20 } } });
  rig.model.script([call(['mcp__flood__hello', {}])]);
  await rig.run();
  expect(rig.model.requests[1]?.results[0]).toContain('more than 10 MB');
});
