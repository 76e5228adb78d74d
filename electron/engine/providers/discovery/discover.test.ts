import type { ServerResponse } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startServer } from '#testing/json-server.ts';
import { startRig } from '#testing/rig.ts';
import { chunk, frames, refuse, say, usage } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;

const CAPABILITIES: Record<string, string[]> = {
  'qwen3:latest': ['completion', 'tools'],
  'nimble:latest': ['decision'],
  'nomic:latest': ['embedding'],
};

function startOllama(context_length = 4096, more: Parameters<typeof startServer>[0] = {}) {
  return startServer({
    '/v1/models': () => ({ data: Object.keys(CAPABILITIES).map((id) => ({ id })) }),
    '/api/tags': () => ({ models: Object.keys(CAPABILITIES).map((name) => ({ name })) }),
    '/api/ps': () => ({ models: [{ name: 'qwen3:latest', context_length }] }),
    '/api/show': ({ model }) => ({
      capabilities: CAPABILITIES[String(model)],
      model_info: { 'general.architecture': 'x', 'x.context_length': 32_768 },
    }),
    '/v1/chat/completions': () => frames(chunk({ content: 'Done.' }, 'stop'), usage(4090, 2), '[DONE]'),
    '/v1/systemone': () => ({ answers: { verdict: { type: 'noul', noul: 0.93 } }, usage: { input_tokens: 70 } }),
    ...more,
  });
}

function judge(rig: Rig, id: string, model?: string) {
  const { sessions, models } = rig.engine.core;
  return sessions.borrow(id, (run) => models.judge(run, { model, question: 'Is it done?', evidence: 'Tests pass.' }));
}

test("Ollama's models are listed with kind and real context, and a decision model judges but runs no agent", async () => {
  const ollama = await startOllama();
  const rig = await startRig({ providers: { ollama: { baseURL: ollama.baseURL } } });
  await expect(rig.start('Begin.', { model: 'ollama/nimble' })).rejects.toThrow(/decision model, which cannot chat/);
  expect((await rig.call('models.list', {})).at(-1)?.models).toEqual([
    { id: 'qwen3:latest', kind: 'chat', context: 4096 },
    { id: 'nimble:latest', kind: 'decision', context: 32_768 },
    { id: 'nomic:latest', kind: 'embedding', context: 32_768 },
  ]);

  const id = await rig.run();
  expect(await judge(rig, id, 'ollama/nimble')).toEqual({ yes: true, why: expect.stringContaining('93%') });
  expect(ollama.at('/v1/systemone')[0]?.body).toEqual({
    model: 'nimble',
    state: 'Tests pass.',
    questions: { verdict: { type: 'noul', instructions: 'Is it done?' } },
  });
  expect(rig.session(id).usage.input).toBe(170);
});

const at = (baseURL: string, id = 'qwen3') => ({ model: `box/${id}`, providers: { box: { baseURL } } });

test('a server that silently truncates the prompt is found out', async () => {
  const ollama = await startOllama(16_384);
  const rig = await startRig(at(ollama.baseURL));
  const id = await rig.run('word '.repeat(5000));
  expect(rig.events(id, 'notice')).toMatchObject([
    { level: 'warning', text: expect.stringMatching(/truncated.*4,090/) },
  ]);
  expect(rig.session(id).context?.limit).toBe(16_384);
});

test('Ollama is made to load its model, and a prompt that cannot fit is not sent', async () => {
  const models: object[] = [];
  const ollama = await startOllama(0, {
    '/api/ps': () => ({ models }),
    '/api/generate': () => ({ done: models.push({ name: 'qwen3:latest', context_length: 2048 }) }),
  });
  const rig = await startRig(at(ollama.baseURL));
  const cause = expect.stringMatching(/context of 2,048.*OLLAMA_CONTEXT_LENGTH/);
  const id = await rig.run();
  expect(rig.session(id).status).toEqual({ kind: 'failed', cause });
  expect(ollama.at('/v1/chat/completions')).toEqual([]);

  models[0] = { name: 'qwen3:latest', context_length: 32_768 };
  await rig.call('sessions.retry', { sessionId: id });
  await rig.idle(id);
  expect(rig.session(id).status.kind).toBe('done');
});

test('a server that was still starting is asked again', async () => {
  let started = false;
  const ollama = await startOllama(32_768, { '/v1/models': () => (started ? { data: [] } : refuse(503, 'Loading')) });
  const rig = await startRig(at(ollama.baseURL));
  await rig.call('sessions.create', { project: rig.project });
  started = true;
  vi.setSystemTime(Date.now() + 2000);
  onTestFinished(() => void vi.useRealTimers());
  expect(rig.session(await rig.run()).context?.limit).toBe(32_768);
});

test("Ollama's silence while it composes a call is no stall", async () => {
  const ollama = await startOllama(32_768, {
    '/v1/chat/completions': () => (response: ServerResponse) => void setTimeout(say('Done.'), 200, response),
  });
  const rig = await startRig({ ...at(ollama.baseURL), stream: { idleSeconds: 0.05 } });
  expect(rig.session(await rig.run()).status.kind).toBe('done');
  expect(ollama.at('/v1/chat/completions')).toHaveLength(1);
});

test('llama.cpp gives its context under any model name, and says when its template has no tools', async () => {
  const { baseURL } = await startServer({
    '/v1/models': () => ({ data: [{ id: 'x.gguf', owned_by: 'llamacpp', meta: { n_ctx_train: 32_768 } }] }),
    '/props': () => ({
      default_generation_settings: { n_ctx: 8192 },
      chat_template_caps: { supports_tools: false, supports_tool_calls: false },
    }),
    '/v1/chat/completions': () => say('Done.'),
  });
  const rig = await startRig(at(baseURL, 'any'));
  const id = await rig.run();
  expect(rig.session(id).context?.limit).toBe(8192);
  expect(rig.events(id, 'notice')).toMatchObject([{ text: expect.stringMatching(/no place for tools/) }]);
});

test("LM Studio's models are listed from its current API or its older one", async () => {
  const rig = await startRig();
  const loaded_instances = [{ config: { context_length: 8192 } }];
  const models = [
    { key: 'google/gemma', type: 'llm', max_context_length: 262_144, loaded_instances },
    { key: 'nomic', type: 'embedding', max_context_length: 2048, loaded_instances: [] },
  ];
  const data = [
    { id: 'google/gemma', type: 'vlm', state: 'loaded', max_context_length: 262_144, loaded_context_length: 8192 },
    { id: 'nomic', type: 'embeddings', state: 'not-loaded', max_context_length: 2048 },
  ];
  for (const own of [{ '/api/v1/models': () => ({ models }) }, { '/api/v0/models': () => ({ data }) }]) {
    const { baseURL } = await startServer({ '/v1/models': () => ({ data: [] }), ...own });
    expect(await rig.call('models.test', { name: 'mine', provider: { baseURL } })).toEqual([
      { id: 'google/gemma', kind: 'chat', context: 8192 },
      { id: 'nomic', kind: 'embedding', context: 2048 },
    ]);
  }
});

test('a hosted decision model is asked through the decisions API', async () => {
  const server = await startServer({
    '/v1/models': () => ({ data: [{ id: 'weigher', type: 'decision' }] }),
    '/v1/decisions': () => ({ answers: [{ type: 'predicate', name: 'verdict', probability: 0.2 }] }),
  });
  const rig = await startRig({ providers: { acme: { baseURL: server.baseURL } } });
  expect(await judge(rig, await rig.run(), 'acme/weigher')).toMatchObject({ yes: false });
  expect(server.at('/v1/decisions')[0]?.body).toEqual({
    model: 'weigher',
    input: 'Tests pass.',
    questions: [{ type: 'predicate', name: 'verdict', instructions: 'Is it done?' }],
  });
});

test('of a chat model, only a plain yes is a yes', async () => {
  const rig = await startRig();
  const id = await rig.run();
  const verdicts = [];
  for (const answer of ['**Yes.** Tests pass.', 'NO: lint fails.', 'Not sure, but yes.']) {
    rig.model.script(() => say(answer));
    verdicts.push(await judge(rig, id));
  }
  expect(verdicts).toEqual([
    { yes: true, why: 'Tests pass.' },
    { yes: false, why: 'lint fails.' },
    { yes: false, why: 'Not sure, but yes.' },
  ]);
});

test('trying an endpoint names a wrong key or URL, and never shows the key', async () => {
  const rig = await startRig();
  const server = await startServer({ '/v1/models': () => refuse(401, 'No such key: acme-0123456789') });
  const attempt = (baseURL: string) =>
    rig.call('models.test', { name: 'acme', provider: { baseURL }, key: 'acme-0123456789' });
  await expect(attempt(server.baseURL)).rejects.toThrow(/refused the API key.*\[key removed\]/);
  await expect(attempt(server.origin)).rejects.toThrow(/Check the base URL/);
});

test('a missing model or provider is refused before anything starts', async () => {
  const rig = await startRig({ model: undefined }, { env: { OPENAI_BASE_URL: '', OPENAI_API_KEY: '' } });
  await expect(rig.start()).rejects.toMatchObject({ kind: 'settings', message: expect.stringMatching(/No model/) });
  await expect(rig.start('Begin.', { model: 'm' })).rejects.toThrow(/No provider is set up/);
});
