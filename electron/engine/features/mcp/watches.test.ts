import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { type Exchange, everything, type Methods, startScriptedMcp } from '#testing/mcp-servers.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call } from '#testing/scripted-model.ts';
import { MAX_EVENTS } from './watches.ts';

const experimental = { mcp_events: true };
const event = (eventId: string) => ({ eventId, name: 'build', timestamp: '2026-01-01T00:00:00Z', data: { eventId } });

async function watching(delivery: string, methods: Methods) {
  const mcp = await startScriptedMcp({
    'events/list': () => ({ events: [{ name: 'build', delivery: [delivery] }] }),
    ...methods,
  });
  onTestFinished(mcp.close);
  const rig = await startRig({ ...AUTO, experimental, mcpServers: { ci: { url: mcp.url } } });
  rig.model.script([call(['mcp_watch', { server: 'ci', event: 'build', arguments: { branch: 'main' } }])]);
  const id = await rig.start();
  await expect.poll(() => rig.events(id, 'reply')).toHaveLength(2);
  const heard = () => rig.model.of('lead').at(-1)?.heard ?? '';
  const delivered = () => [...heard().matchAll(/"data":\{"eventId":"(\w+)"/g)].map((match) => match[1]);
  return { rig, id, heard, delivered };
}

test('pushed events wake the agent once each, marked as automatic, until the limit ends the watch', async () => {
  const streams: Exchange[] = [];
  const send = (kind: string, params: object, { id, notify } = streams[0]) =>
    notify(`notifications/events/${kind}`, { ...params, _meta: { 'io.modelcontextprotocol/subscriptionId': id } });
  const { rig, id, heard, delivered } = await watching('push', {
    'events/stream': (exchange) => {
      streams.push(exchange);
      send('active', { cursor: '0' });
      return undefined;
    },
  });
  expect(streams[0].params).toMatchObject({ name: 'build', arguments: { branch: 'main' }, cursor: null });
  send('event', event('other'), { ...streams[0], id: 999 });
  for (const name of ['a', 'a', 'b']) send('event', event(name));
  await expect.poll(delivered).toEqual(['a', 'b']);
  expect(heard()).toContain('It is not from the user');

  for (let index = 0; index < 2 * MAX_EVENTS; index++) send('event', event(`flood${index}`));
  await rig.idle(id);
  await expect.poll(heard).toContain(`limit of ${MAX_EVENTS} events`);
  expect(delivered()).toHaveLength(MAX_EVENTS);
  await expect.poll(() => streams[0].response.destroyed).toBe(true);
});

test('a polled watch goes on from its cursor after a restart, and Stop ends it', async () => {
  const log = ['before'];
  const { rig, id, delivered } = await watching('poll', {
    // Replays one event too many, as a server may.
    'events/poll': ({ params }) => ({
      cursor: String(log.length),
      events: params.cursor === null ? [] : log.slice(Math.max(1, Number(params.cursor) - 1)).map(event),
    }),
  });
  log.push('first');
  await expect.poll(delivered).toEqual(['first']);
  await rig.restart();
  log.push('missed');
  await rig.call('sessions.send', { sessionId: id, text: 'Go on.' });
  await expect.poll(delivered).toEqual(['first', 'missed']);
  await rig.call('sessions.stop', { sessionId: id, subtree: true });
  expect(rig.engine.core.store.table('mcp-watches', z.unknown()).list()).toEqual([]);
});

test('a watch that the server refuses, or offers by webhook only, fails its call', async () => {
  const refused = await watching('poll', {
    'events/poll': () => {
      throw 'No such branch';
    },
  });
  expect(refused.heard()).toContain('No such branch');
  await refused.rig.idle(refused.id);
  expect((await watching('webhook', {})).heard()).toContain('cannot receive webhooks');
});

test("the reference server's resource updates wake the agent, only with the setting on", async () => {
  const rig = await startRig();
  const settings = {
    model: 'scripted',
    permissions: { mode: 'auto' },
    mcpServers: { all: everything(join(rig.root, 'pids')) },
  };
  rig.configure(settings);
  await rig.restart();
  await rig.run('@plain Hello.');
  expect(rig.model.of('plain')[0].tools).toContain('mcp_read_resource');
  expect(rig.model.of('plain')[0].tools).not.toContain('mcp_watch');

  await rig.call('settings.set', { path: ['experimental'], value: experimental });
  const uri = 'demo://resource/dynamic/text/1';
  rig.model.script([
    call(['mcp_watch', { server: 'all', uri }], ['mcp__all__toggle-subscriber-updates', {}]),
    call(['mcp_unwatch', {}]),
  ]);
  await rig.run();
  expect(rig.model.of('lead').at(-1)?.heard).toContain(`{"updated":"${uri}"}`);
});
