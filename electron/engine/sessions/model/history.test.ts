import type { ResponseOutputItem } from 'openai/resources/responses/responses';
import { expect, test, vi } from 'vitest';
import { startServer } from '#testing/json-server.ts';
import { closing, itemEvents } from '#testing/responses-events.ts';
import { startRig } from '#testing/rig.ts';
import { call, chunk, frames, refuse, say } from '#testing/scripted-model.ts';

const IMAGE = { mediaType: 'image/png', base64: 'iVBORw0KGgo=' } as const;
const listing = (more: object = {}, args = '{}') =>
  chunk({ tool_calls: [{ index: 0, id: 'same', function: { name: 'list_files', arguments: args }, ...more }] });

test('every request begins with the one before it, also after a restart', async () => {
  const rig = await startRig();
  rig.put('a.txt', 'A');
  rig.model.script([call(['read_file', { path: 'a.txt' }], ['list_files', {}]), call(['directory_tree', {}])]);
  const id = await rig.run();
  await rig.restart();
  await rig.call('sessions.send', { sessionId: id, text: 'More.' });
  await rig.idle(id);
  const sent = rig.model.requests.map(({ body }) => JSON.stringify([body.tools, body.messages]).slice(0, -2));
  expect(sent).toHaveLength(4);
  for (const [at, text] of sent.slice(1).entries()) expect(text.startsWith(sent[at] ?? '?')).toBe(true);
});

test('a repeated id is replaced, and broken arguments go back as {} with the reason', async () => {
  const rig = await startRig();
  rig.model.script([frames(listing(), '[DONE]'), frames(listing({}, '{"path":"sr'), chunk({}, 'length'))]);
  await rig.run();
  const last = rig.model.requests.at(-1);
  const [first, second] = last?.body.messages.flatMap((message) => message.tool_calls ?? []) ?? [];
  expect(first?.id).toBe('same');
  expect(second).toMatchObject({ id: expect.stringMatching(/^[a-z\d]{9}$/), function: { arguments: '{}' } });
  expect(last?.results).toEqual([expect.stringMatching(/length limit/)]);
});

test('reasoning and signatures go back as they came, to the same model only', async () => {
  const rig = await startRig();
  const detail = { type: 'reasoning.text', index: 0 };
  const extra_content = { google: { thought_signature: 'sig' } };
  rig.model.script([
    frames(
      chunk({ reasoning: 'Let me ', reasoning_details: [{ ...detail, text: 'Let me ' }] }),
      chunk({ reasoning: 'look.', reasoning_details: [{ ...detail, text: 'look.', signature: 's' }] }),
      listing({ extra_content }),
      '[DONE]',
    ),
  ]);
  const id = await rig.run();
  expect(rig.model.requests[1]?.body.messages[2]).toMatchObject({
    reasoning: 'Let me look.',
    reasoning_details: [{ ...detail, text: 'Let me look.', signature: 's' }],
    tool_calls: [{ extra_content }],
  });
  await rig.call('sessions.update', { sessionId: id, model: 'vendor/other' });
  await rig.call('sessions.send', { sessionId: id, text: 'More.' });
  await rig.idle(id);
  expect(rig.model.requests[2]?.body.model).toBe('vendor/other');
  expect(JSON.stringify(rig.model.requests[2]?.body.messages.slice(1))).not.toMatch(/Let me|signature/);
});

test('whatever a server refuses is left out from then on, at the cost of one request each', async () => {
  const rig = await startRig();
  let id = '';
  const refused: string[] = [];
  rig.model.script(async ({ body }) => {
    const roles = body.messages.map(({ role }) => role).join();
    const field = ['stream_options', 'reasoning_content', 'image_url'].find((name) =>
      JSON.stringify(body).includes(name),
    );
    const objection = field
      ? `${field} is unsupported`
      : roles.includes('tool,user') && "Unexpected role 'user' after role 'tool'";
    if (objection) {
      refused.push(objection);
      return refuse(400, objection);
    }
    const calls = body.messages.filter((message) => message.tool_calls).length;
    if (calls === 0) await rig.call('sessions.send', { sessionId: id, text: 'Look.', images: [IMAGE] });
    return calls < 3
      ? frames(chunk({ reasoning_content: 'Hm.' }), listing({}, `{"pattern":"${calls}"}`), '[DONE]')
      : undefined;
  });
  id = (await rig.call('sessions.create', { project: rig.project })).id;
  await rig.call('sessions.send', { sessionId: id, text: 'Begin.' });
  await rig.idle(id);
  expect(rig.session(id).status.kind).toBe('done');
  expect(refused).toHaveLength(4);
  expect(rig.model.requests.at(-1)?.heard).toMatch(/Look\.\n\[An image was left out/);
});

test('a call that leaks as text is not run, and the person is told', async () => {
  const rig = await startRig();
  rig.model.script([say('<tool_call>{"name":"write_file","arguments":{"path":"x","content":""}}</tool_call>')]);
  const id = await rig.run();
  expect(rig.has('x')).toBe(false);
  expect(rig.events(id, 'notice')).toMatchObject([{ text: expect.stringMatching(/as text/) }]);
});

test("a provider gets its own key or none, and nothing from another's variables", async () => {
  vi.stubEnv('OPENAI_API_KEY', 'sk-elsewhere');
  vi.stubEnv('OPENAI_ORG_ID', 'org-elsewhere');
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-secret: elsewhere\nauthorization: Bearer elsewhere');
  const server = await startServer({ '/v1/chat/completions': () => say('Done.') });
  const { baseURL } = server;
  const providers = { open: { baseURL }, keyed: { baseURL, apiKeyEnv: 'ACME_KEY' } };
  const rig = await startRig({ providers }, { env: { ACME_KEY: 'acme-0123456789' } });
  for (const model of ['open/org/m', 'keyed/m']) await rig.run('Begin.', { model });
  vi.unstubAllEnvs();
  expect(server.at('/v1/chat/completions').map(({ body, headers }) => [body.model, headers.authorization])).toEqual([
    ['org/m', undefined],
    ['m', 'Bearer acme-0123456789'],
  ]);
  expect(JSON.stringify(server.seen.map(({ headers }) => headers))).not.toContain('elsewhere');
});

test('requests go through the proxy that the environment names', async () => {
  const proxy = await startServer({ 'http://models.invalid/v1/chat/completions': () => say('By proxy.') });
  const rig = await startRig({}, { env: { OPENAI_BASE_URL: 'http://models.invalid/v1', HTTP_PROXY: proxy.origin } });
  expect(rig.events(await rig.run(), 'reply')).toMatchObject([{ reply: { text: 'By proxy.' } }]);
});

test('Responses is stateless, sends reasoning back, and takes a patch as raw text where the model can', async () => {
  const patch = '*** Begin Patch\n*** Add File: a.txt\n+"quoted"\n*** End Patch';
  const thought: ResponseOutputItem = {
    type: 'reasoning',
    id: 'rs_1',
    summary: [{ type: 'summary_text', text: 'Plan it.' }],
    encrypted_content: 'sealed',
  };
  const custom: ResponseOutputItem = { type: 'custom_tool_call', call_id: 'c1', name: 'apply_patch', input: patch };
  const content = [{ type: 'output_text' as const, text: 'Added.', annotations: [] }];
  const words: ResponseOutputItem = { type: 'message', id: 'm', role: 'assistant', status: 'completed', content };
  const stream = (...items: ResponseOutputItem[]) =>
    frames(...items.flatMap((item, at) => itemEvents(item, at)), closing(items));
  const answers = [frames(...itemEvents(custom, 0)), stream(thought, custom)];
  const server = await startServer({ '/v1/responses': (_body, count) => answers[count] ?? stream(words) });
  const acme = { baseURL: server.baseURL, api: 'responses', reasoningEffort: 'high' };
  const rig = await startRig({ model: 'acme/gpt-5', providers: { acme } });
  const id = await rig.run();

  expect(rig.read('a.txt')).toBe('"quoted"\n');
  expect(rig.events(id, 'reply')).toMatchObject([{ reply: { reasoning: 'Plan it.' } }, { reply: { text: 'Added.' } }]);
  expect(server.at('/v1/responses')[2]?.body).toMatchObject({
    store: false,
    reasoning: { effort: 'high' },
    tools: expect.arrayContaining([expect.objectContaining({ type: 'custom', name: 'apply_patch' })]),
    input: [{ role: 'system' }, { role: 'user' }, thought, custom, { type: 'custom_tool_call_output', call_id: 'c1' }],
  });

  await rig.call('sessions.update', { sessionId: id, model: 'acme/gpt-4.1' });
  await rig.call('sessions.send', { sessionId: id, text: 'See.', images: [IMAGE] });
  await rig.idle(id);
  expect(server.at('/v1/responses')[3]?.body).toMatchObject({
    tools: expect.arrayContaining([expect.objectContaining({ type: 'function', name: 'apply_patch' })]),
    input: [
      {},
      {},
      { type: 'function_call', arguments: JSON.stringify({ patch }) },
      { type: 'function_call_output' },
      { type: 'message', role: 'assistant', content: 'Added.' },
      { content: [{ text: 'See.' }, { image_url: `data:image/png;base64,${IMAGE.base64}` }] },
    ],
  });
});
