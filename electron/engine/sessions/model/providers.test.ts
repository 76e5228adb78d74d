// Whole sessions against what is particular to a provider.
import { expect, test } from 'vitest';
import { blockEvents, type Content, messageEvents, wholeBlock } from '#testing/anthropic-events.ts';
import { startServer } from '#testing/json-server.ts';
import { startRig } from '#testing/rig.ts';
import { type Answer, call, chunk, delegate, frames, refuse, say } from '#testing/scripted-model.ts';

const message = (...content: Content[]) =>
  frames(...messageEvents(content.flatMap((block, at) => blockEvents(block, at))));
const DONE = message({ type: 'text', text: 'Done.' });

test("a session runs on Anthropic's API, with its thinking kept over a restart and its cache priced", async () => {
  const first: Content[] = [
    { type: 'thinking', thinking: 'Hm.', signature: 's1' },
    { type: 'text', text: 'Looking.' },
    { type: 'redacted_thinking', data: 'sealed' },
    { type: 'tool_use', id: 'toolu_1', name: 'list_files', args: '' },
  ];
  const tooMuch = refuse(400, 'max_tokens: 64000 > 32000, the most output tokens allowed');
  const server = await startServer({ '/v1/messages': (_body, count) => [tooMuch, message(...first)][count] ?? DONE });
  const models = { 'claude-opus-5': { price: { input: 1000, cached: 100, cacheWrite: 1250, output: 5000 } } };
  const claude = {
    baseURL: server.origin,
    api: 'anthropic',
    apiKeyEnv: 'OPENAI_API_KEY',
    headers: { 'Anthropic-Beta': 'mine' },
    models,
  };
  const rig = await startRig({ model: 'claude/claude-opus-5', providers: { claude } });
  const id = await rig.run();
  expect(rig.events(id, 'reply')[0]?.reply).toMatchObject({
    text: 'Looking.',
    reasoning: 'Hm.',
    calls: [{ args: '{}' }],
  });
  expect(rig.session(id).usage).toMatchObject({
    input: 8020,
    cached: 6000,
    written: 2000,
    usd: expect.closeTo(3.32),
    savedUsd: expect.closeTo(4.9),
  });
  expect(server.at('/v1/messages').map(({ body }) => body.max_tokens)).toEqual([64_000, 32_000, 32_000]);

  await rig.restart();
  await rig.call('sessions.send', { sessionId: id, text: 'More.' });
  await rig.idle(id);
  expect(server.at('/v1/messages').at(-1)).toMatchObject({
    headers: {
      'x-api-key': 'sk-test-0123456789',
      'anthropic-version': '2023-06-01',
      'anthropic-beta': expect.stringMatching(/^mine,/),
    },
    body: { messages: [{}, { content: first.map(wholeBlock) }, { content: [{ tool_use_id: 'toolu_1' }] }, {}, {}] },
  });
});

test('siblings mark the same prefix, and wait until the first response to it has begun', async () => {
  const rig = await startRig({ model: 'claude-opus-5' });
  const order: string[] = [];
  rig.model.script(async ({ who, step }) => {
    if (who === 'lead') return step === 0 ? call(delegate('a'), delegate('b'), delegate('c')) : undefined;
    order.push('asked');
    // The lead's next request shows that the others have had the time to send theirs.
    await expect.poll(() => rig.model.of('lead').length).toBeGreaterThan(1);
    order.push('answered');
    return undefined;
  });
  await rig.run();
  expect(order.slice(0, 2)).toEqual(['asked', 'answered']);
  const systems = ['a', 'b', 'c'].map((who) => rig.model.of(who)[0]?.body.messages[0]?.content);
  const shared = { cache_control: { type: 'ephemeral' }, text: expect.not.stringContaining(rig.project) };
  expect(systems[0]).toMatchObject([shared, { text: expect.stringContaining(rig.project) }]);
  expect(new Set(systems.map((parts) => JSON.stringify(parts?.[0]))).size).toBe(1);
});

test("a gateway's signed thinking goes back whole, and its own bill is what counts", async () => {
  const rig = await startRig();
  const piece = (thinking: string, signature = '') => ({ type: 'thinking', thinking, signature });
  const redacted = { type: 'redacted_thinking', data: 'sealed' };
  const pieces = [piece('Let me '), piece('look.'), piece('', 's1'), redacted, piece('Now.'), piece('Now.', 's2')];
  const listing = chunk({ tool_calls: [{ id: 'a', function: { name: 'list_files' } }] });
  const bill = {
    usage: { prompt_tokens: 100, cost: 0.05, is_byok: true, cost_details: { upstream_inference_cost: 1 } },
  };
  rig.model.script([frames(...pieces.map((one) => chunk({ thinking_blocks: [one] })), listing, bill, '[DONE]')]);
  const id = await rig.run();
  expect(rig.model.requests[1]?.body.messages[2]).toMatchObject({
    thinking_blocks: [piece('Let me look.', 's1'), redacted, piece('Now.', 's2')],
  });
  expect(rig.events(id, 'usage')[0]?.usage).toMatchObject({ usd: 1.05, unpriced: false });
});

test("a provider's headers are filled in and sent to it alone, and the keys in them stay secret", async () => {
  const server = await startServer({ '/v1/chat/completions': () => say('It is gateway-0123456789.') });
  const { baseURL } = server;
  const providers = {
    acme: { baseURL, headers: { 'X-Gateway-Key': `\${GATEWAY}`, 'X-Team': 'core' } },
    plain: { baseURL },
    unset: { baseURL, headers: { 'X-Team': `\${TEAM}` } },
    broken: { baseURL, headers: { 'X-Team': 'a\nb' } },
  };
  const rig = await startRig({ providers }, { env: { GATEWAY: 'gateway-0123456789' } });
  const id = await rig.run('Begin.', { model: 'plain/m' });
  await rig.run('Begin.', { model: 'acme/m' });
  const added = server
    .at('/v1/chat/completions')
    .map(({ headers }) => Object.entries(headers).filter(([name]) => name.startsWith('x-')));
  expect(added.map(Object.fromEntries)).toEqual([{}, { 'x-gateway-key': 'gateway-0123456789', 'x-team': 'core' }]);
  expect(rig.events(id, 'reply')[0]?.reply.text).toBe('It is [key removed].');
  await expect(rig.run('Begin.', { model: 'unset/m' })).rejects.toThrow(/TEAM is not set/);
  await expect(rig.run('Begin.', { model: 'broken/m' })).rejects.toThrow(/"X-Team" of the provider "broken"/);
});

test('a refused image drops only itself, for good, and the person is told', async () => {
  const rig = await startRig();
  const [good, bad, later] = ['R09PREdPT0Q=', 'QkFE', 'TEFURVI='].map(
    (base64) => ({ mediaType: 'image/png', base64 }) as const,
  );
  const shown = () =>
    rig.model.requests.map(({ body }) =>
      JSON.stringify(body)
        .match(/(?<=base64,)[^"]+/g)
        ?.join(),
    );
  rig.model.script((): Answer | undefined =>
    shown().at(-1)?.includes('QkFE') ? refuse(400, 'Could not process image') : undefined,
  );
  const { id } = await rig.call('sessions.create', { project: rig.project });
  for (const images of [[good, bad], [later]]) {
    await rig.restart();
    await rig.call('sessions.send', {
      sessionId: id,
      text: 'Look.',
      images: images.filter((image) => image !== undefined),
    });
    await rig.idle(id);
  }
  expect(shown()).toEqual(['R09PREdPT0Q=,QkFE', 'QkFE', 'R09PREdPT0Q=', 'R09PREdPT0Q=,TEFURVI=']);
  expect(rig.events(id, 'notice')).toMatchObject([
    { text: expect.stringMatching(/one image.*Could not process image/) },
  ]);
});

test('no tool has a union with null in its schema, and null is still taken', async () => {
  const rig = await startRig();
  rig.put('a.txt', 'Apples');
  rig.model.script([call(['read_file', { path: 'a.txt', offset: null, limit: null }])]);
  await rig.run();
  expect(JSON.stringify(rig.model.requests[0]?.body.tools)).not.toMatch(/"null"|anyOf/);
  expect(rig.model.requests[1]?.results[0]).toContain('Apples');
});

test('Claude goes on without thinking where it refuses to think after a call that was made without', async () => {
  const late = refuse(400, 'When `thinking` is enabled, a final `assistant` message must start with a thinking block');
  const first = message({ type: 'tool_use', id: 'toolu_1', name: 'list_files', args: '' });
  const server = await startServer({ '/v1/messages': (_body, count) => [first, late][count] ?? DONE });
  const claude = { baseURL: server.origin, api: 'anthropic', reasoningEffort: 'high' };
  const rig = await startRig({ model: 'claude/claude-haiku-4-5', providers: { claude } });
  expect(rig.session(await rig.run()).status.kind).toBe('done');
  await rig.run();
  expect(server.at('/v1/messages').map(({ body }) => 'thinking' in body)).toEqual([true, true, false, true]);
});
