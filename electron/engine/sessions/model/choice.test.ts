import { expect, onTestFinished, test, vi } from 'vitest';
import { startRig } from '#testing/rig.ts';
import { call, delegate, refuse, startModel } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;

const FOR_HOURS = refuse(429, 'Rate limit reached', { 'retry-after': '7200' });
const asked = (rig: Rig) => rig.model.requests.map(({ body }) => body.model);
const notices = (rig: Rig, id: string) => rig.events(id, 'notice').map(({ text }) => text);

test('fallbacks take over in order, in plain sight, until the model is back', async () => {
  const rig = await startRig({ fallbackModels: ['second', 'third'] });
  rig.model.script(({ body }) => {
    if (body.model === 'third') {
      vi.setSystemTime(Date.now() + 3 * 3_600_000);
      onTestFinished(() => void vi.useRealTimers());
      return call(['list_files', {}]);
    }
    return rig.model.requests.length < 3 ? FOR_HOURS : undefined;
  });
  const id = await rig.run();
  expect(asked(rig)).toEqual(['scripted', 'second', 'third', 'scripted']);
  expect(notices(rig, id)).toEqual([
    expect.stringMatching(/"scripted" is unavailable, so "second" takes over.*Rate limit reached/),
    expect.stringMatching(/"third" takes over/),
    'Going on with "scripted".',
  ]);
  expect(rig.events(id, 'reply').map(({ reply }) => reply.model)).toEqual(['third', 'scripted']);
});

test('a model that stays overloaded hands over, and the session fails when the last one does', async () => {
  const rig = await startRig({ fallbackModels: ['spare'] });
  rig.model.script(() => refuse(529, 'Overloaded'));
  const id = await rig.start();
  const status = async () => {
    const { kind } = rig.session(id).status;
    if (kind === 'retrying') await rig.call('sessions.retry', { sessionId: id });
    return kind;
  };
  await expect.poll(status).toBe('failed');
  expect(asked(rig)).toEqual([...Array(6).fill('scripted'), ...Array(6).fill('spare')]);
});

test('a model that only ever says 429 hands over', async () => {
  const rig = await startRig({ fallbackModels: ['spare'] });
  rig.model.script(({ body }) => (body.model === 'spare' ? undefined : refuse(429, 'No.', { 'retry-after-ms': '1' })));
  expect(rig.session(await rig.run()).status.kind).toBe('done');
});

test('under a dollar budget a fallback without a price is skipped, and with none left the tree pauses', async () => {
  const rig = await startRig({ model: 'gpt-4o', fallbackModels: ['unpriced', 'gpt-4.1'], budget: { usd: 5 } });
  rig.model.script(() => FOR_HOURS);
  const id = await rig.start();
  await expect.poll(() => rig.session(id).pause?.reason).toBe('rate-limit');
  expect(asked(rig)).toEqual(['gpt-4o', 'gpt-4.1']);
  expect(notices(rig, id)[0]).toMatch(/"unpriced" was skipped.*price/);
});

test("a rate limit on one model does not hold up the provider's others", async () => {
  const rig = await startRig();
  rig.model.script(({ body }) => (body.model === 'scripted' ? FOR_HOURS : undefined));
  const limited = await rig.start();
  await expect.poll(() => rig.session(limited).pause?.reason).toBe('rate-limit');
  expect(rig.session(await rig.run('Begin.', { model: 'other' })).status.kind).toBe('done');
});

test('a sibling on another model finishes before a long rate limit pauses the tree', async () => {
  const rig = await startRig({ subagents: { concurrency: 1 } });
  const child = (model: string) => delegate(model, 'general', { model });
  rig.model.script(({ who, step }) => {
    if (who === 'limited') return FOR_HOURS;
    if (who === 'free') return step < 3 ? call(['list_files', { path: './'.repeat(step + 1) }]) : undefined;
    return step === 0 ? call(child('limited'), child('free')) : undefined;
  });
  const id = await rig.start();
  await expect.poll(() => rig.session(id).pause?.reason).toBe('rate-limit');
  expect(rig.children(id).map(({ status }) => status.kind)).toEqual(['paused', 'done']);
});

test("a project's fallbacks wait for trust", async () => {
  const rig = await startRig();
  const { project } = rig;
  await rig.call('settings.set', { project, path: ['fallbackModels'], value: ['elsewhere'] });
  expect((await rig.call('settings.get', { project })).settings.fallbackModels).toEqual([]);
});

test("a session's effort goes to the children on its model, and can be changed or taken back", async () => {
  const rig = await startRig();
  rig.model.script([call(delegate('same'), delegate('other', { model: 'other' }))]);
  const sessionId = await rig.run('Begin.', { effort: 'high' });
  const effortOf = (who: string) => rig.model.of(who).at(-1)?.body.reasoning_effort;
  expect(['lead', 'same', 'other'].map(effortOf)).toEqual(['high', 'high', undefined]);
  for (const effort of ['max', null] as const) {
    await rig.call('sessions.update', { sessionId, effort });
    await rig.call('sessions.send', { sessionId, text: 'More.' });
    await rig.idle(sessionId);
    expect(effortOf('lead')).toBe(effort ?? undefined);
  }
});

const NO_DEFAULT = { OPENAI_BASE_URL: '', OPENAI_API_KEY: '' };

test.each([
  { how: 'chose its model', model: 'gone/m', env: NO_DEFAULT },
  { how: "follows the settings' model", env: NO_DEFAULT },
  { how: 'was stored without its provider', env: NO_DEFAULT, older: true },
  { how: 'was stored without its provider, beside a default one', model: 'gone/m', older: true },
])('a session that $how asks for a model once its provider is removed', async ({ model, env, older }) => {
  const gone = await startModel();
  onTestFinished(gone.close);
  const rig = await startRig({}, { env });
  rig.configure({ model: 'gone/m', providers: { gone: { baseURL: gone.url }, kept: { baseURL: rig.model.url } } });
  gone.script([call(['list_files', {}]), refuse(400, 'No.')]);
  const sessionId = await rig.run('Private.', { model });
  if (older) rig.engine.core.store.set(sessionId, { key: 'provider', value: undefined });
  await rig.call('settings.set', { path: ['providers', 'gone'] });

  const asks = /provider "gone".*Choose a model/;
  await expect(rig.call('sessions.send', { sessionId, text: 'More.' })).rejects.toThrow(asks);
  await expect(rig.call('models.compact', { sessionId })).rejects.toThrow(asks);
  await expect(rig.call('sessions.update', { sessionId, model: null })).rejects.toThrow(asks);
  await rig.call('sessions.retry', { sessionId });
  await rig.idle(sessionId);
  expect(rig.session(sessionId).status).toEqual({ kind: 'failed', cause: expect.stringMatching(asks) });
  expect(asked(rig)).toEqual([]);

  await rig.call('sessions.update', { sessionId, model: 'kept/n' });
  await rig.call('sessions.send', { sessionId, text: 'More.' });
  await rig.idle(sessionId);
  expect(asked(rig)).toEqual(['n']);
});

test.each([NO_DEFAULT, undefined])('an id with a slash goes on working with one provider (%o)', async (env) => {
  const rig = await startRig({}, { env });
  rig.configure({ model: 'maker/m', providers: env ? { router: { baseURL: rig.model.url } } : {} });
  const sessionId = await rig.run();
  rig.engine.core.store.set(sessionId, { key: 'provider', value: undefined });
  await rig.call('sessions.send', { sessionId, text: 'More.' });
  await rig.idle(sessionId);
  expect(asked(rig)).toEqual(['maker/m', 'maker/m']);
});

test('a server that is not running hands over, and so does such a fallback', async () => {
  const off = await startModel();
  off.close();
  const providers = { off: { baseURL: off.url } };
  const rig = await startRig({ providers, model: 'off/one', fallbackModels: ['off/two', 'spare'] });
  const id = await rig.run();
  expect(rig.session(id).status.kind).toBe('done');
  expect(notices(rig, id).at(-1)).toMatch(/"spare" takes over. Could not reach/);
});
