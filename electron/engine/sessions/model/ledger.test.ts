import { expect, test } from 'vitest';
import { tokensOf, totalUsage } from '#shared/usage.ts';
import { startRig } from '#testing/rig.ts';
import { type Asked, barrier, chunk, delegate, frames, refuse, say, usage } from '#testing/scripted-model.ts';

const calling = (calls: [string, object][]) =>
  chunk({ tool_calls: calls.map(([name, args], index) => ({ index, function: { name, arguments: args } })) });

/** Twenty children that would go on for ever, on a server that uses up all the output it is allowed. */
async function spendWithTwenty(budget: object) {
  const rig = await startRig();
  const providers = { default: { baseURL: rig.model.url, models: { scripted: { price: { input: 2, output: 10 } } } } };
  const subagents = { concurrency: 20, perTurn: 20 };
  rig.configure({ model: 'scripted', permissions: { mode: 'auto' }, providers, subagents, budget });
  const counted = { tokens: 0, usd: 0, finish: false };
  const together = barrier(10);
  const answer = ({ body }: Asked, said: object) => {
    const [input, output] = [
      Math.ceil(JSON.stringify(body).length / 4),
      Math.min(9000, Number(body.max_tokens ?? 9000)),
    ];
    counted.tokens += input + output;
    counted.usd += (input * 2 + output * 10) / 1e6;
    return frames(said, usage(input, output), '[DONE]');
  };
  rig.model.script(async (asked) => {
    const { who, step } = asked;
    if (who === 'lead' && step === 0)
      return answer(asked, calling(Array.from({ length: 20 }, (_, n) => delegate(`c${n}`))));
    if (who === 'lead' || counted.finish) return answer(asked, chunk({ content: 'Done.' }));
    await together();
    return answer(asked, calling([['list_files', { pattern: `p${step}` }]]));
  });
  const id = await rig.start();
  const tree = () => rig.engine.core.store.subtree(id);
  await expect.poll(() => rig.children(id).filter(({ status }) => status.kind === 'paused').length).toBe(20);
  return { rig, id, counted, total: () => totalUsage(tree()) };
}

test('twenty parallel children never pass a token budget, and go on when it is raised', async () => {
  const { rig, id, counted, total } = await spendWithTwenty({ tokens: 400_000 });
  expect(counted.tokens).toBeLessThanOrEqual(400_000);
  expect(counted.tokens).toBeGreaterThan(380_000);
  expect(tokensOf(total())).toBe(counted.tokens);
  expect(rig.session(id).pause).toEqual({ reason: 'budget', cause: expect.stringMatching(/400,000 tokens/) });

  counted.finish = true;
  await rig.call('sessions.update', { sessionId: id, budget: { tokens: 2_000_000 } });
  await rig.idle(id);
  expect(rig.children(id).every(({ status }) => status.kind === 'done')).toBe(true);
  expect(tokensOf(total())).toBe(counted.tokens);
});

test('twenty parallel children never pass a dollar budget', async () => {
  const { counted, total } = await spendWithTwenty({ usd: 3 });
  expect(counted.usd).toBeLessThanOrEqual(3);
  expect(counted.usd).toBeGreaterThan(2.9);
  expect(total().usd).toBeCloseTo(counted.usd, 9);
});

test('a dollar budget on a model without a price is refused, in the settings or on a tree', async () => {
  const capped = await startRig({ budget: { usd: 1 } });
  await expect(capped.start()).rejects.toMatchObject({ kind: 'settings', message: expect.stringMatching(/price/) });
  const rig = await startRig();
  const { id } = await rig.call('sessions.create', { project: rig.project });
  const cap = () => rig.call('sessions.update', { sessionId: id, budget: { usd: 1 } });
  await expect(cap()).rejects.toThrow(/price/);
  await rig.call('settings.set', { path: ['model'], value: 'gpt-4.1' });
  await cap();
  await expect(rig.call('sessions.update', { sessionId: id, model: 'scripted' })).rejects.toThrow(/price/);
  await rig.call('settings.set', { path: ['model'], value: 'scripted' });
  await rig.call('sessions.send', { sessionId: id, text: 'Begin.' });
  await rig.idle(id);
  expect(rig.session(id).status).toEqual({ kind: 'failed', cause: expect.stringMatching(/price/) });
  expect(rig.model.requests).toEqual([]);
});

test('a server that refuses the output limit gets one it takes, never none', async () => {
  const rig = await startRig({ budget: { tokens: 100_000 } });
  rig.model.script(({ body }) => {
    if (body.max_tokens)
      return refuse(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
    return Number(body.max_completion_tokens) <= 4096 ? undefined : refuse(400, 'max_completion_tokens is too large.');
  });
  expect(rig.session(await rig.run()).status.kind).toBe('done');
  expect(rig.model.requests.at(-1)?.body.max_completion_tokens).toBe(4096);
});

test('the catalogue prices cached tokens; an unknown price and a missing count are marked', async () => {
  const rig = await startRig();
  const counts = { prompt_tokens: 10_000, completion_tokens: 1000, prompt_tokens_details: { cached_tokens: 8000 } };
  rig.model.script([frames(chunk({ content: 'Hi.' }, 'stop'), { usage: counts })]);
  const known = rig.session(await rig.run('Begin.', { model: 'gpt-4o' }));
  const usd = expect.closeTo((2000 * 2.5 + 8000 * 1.25 + 1000 * 10) / 1e6, 9);
  const savedUsd = expect.closeTo((8000 * 1.25) / 1e6, 9);
  expect(known.usage).toEqual({
    input: 10_000,
    cached: 8000,
    output: 1000,
    usd,
    savedUsd,
    unpriced: false,
    estimated: false,
  });
  expect(known.context).toEqual({ tokens: 11_000, limit: 128_000 });

  rig.model.script([say('Hi.')]);
  expect(rig.session(await rig.run()).usage).toMatchObject({ unpriced: true, estimated: false });
  rig.model.script([frames(chunk({ content: 'Hi.' }, 'stop'))]);
  const guessed = rig.session(await rig.run()).usage;
  const sent = JSON.stringify(rig.model.requests.at(-1)?.body).length;
  expect(guessed.estimated).toBe(true);
  expect(guessed.input).toBeGreaterThan(sent / 5);
  expect(guessed.input).toBeLessThan(sent / 3);
});

test('a provider that counts far more than it is sent cannot carry new children past the budget', async () => {
  const rig = await startRig({ budget: { tokens: 130_000 } });
  const costly = (said: object) => frames(said, usage(50_000, 10), '[DONE]');
  rig.model.script(({ who, step }) =>
    costly(who === 'lead' && step === 0 ? calling([delegate('a'), delegate('b')]) : chunk({ content: 'Done.' })),
  );
  const id = await rig.start();
  const tree = () => rig.engine.core.store.subtree(id);
  await expect.poll(() => rig.session(id).pause?.reason).toBe('budget');
  expect(tokensOf(totalUsage(tree()))).toBe(100_020);
});

test('output that came after the last count of a broken stream is counted too', async () => {
  const rig = await startRig();
  const answers = [frames(usage(100, 1), chunk({ content: 'x'.repeat(3000) }))];
  rig.model.script(() => answers.shift());
  expect(rig.session(await rig.run()).usage).toMatchObject({ output: 1010, estimated: true });
});

test('the prompt of an attempt that stalls is counted, and that of a refused one is not', async () => {
  const rig = await startRig({ budget: { tokens: 40_000 }, stream: { idleSeconds: 0.1 } });
  const answers = [refuse(429, 'Slow down.', { 'retry-after-ms': '1' })];
  rig.model.script(() => answers.shift() ?? (() => {}));
  const id = await rig.start('word '.repeat(15_000));
  await expect.poll(() => rig.session(id).pause?.reason).toBe('budget');
  expect(rig.model.requests).toHaveLength(2);
  expect(rig.events(id, 'usage')).toMatchObject([{ usage: { estimated: true, output: 0 } }]);
});

test('raising the budget in the settings resumes the trees that it paused, and no others', async () => {
  const rig = await startRig({ budget: { tokens: 100 } });
  const [follows, own] = [await rig.start(), await rig.start()];
  await rig.call('sessions.update', { sessionId: own, budget: { tokens: 100 } });
  await expect.poll(() => [follows, own].map((id) => rig.session(id).status.kind)).toEqual(['paused', 'paused']);
  const pausedOnce = rig.session(follows).eventCount;
  await rig.call('settings.set', { path: ['budget', 'tokens'], value: 50 });
  expect(rig.session(follows).eventCount).toBe(pausedOnce);

  await rig.call('settings.set', { path: ['budget', 'tokens'], value: 100_000 });
  await rig.idle(follows);
  expect([follows, own].map((id) => rig.session(id).status.kind)).toEqual(['done', 'paused']);
});

test('under a budget the output limit leaves room for the effort, and too little room pauses', async () => {
  const rig = await startRig({ budget: { tokens: 1_000_000 } });
  for (const effort of [undefined, 'high', 'max']) await rig.run('Begin.', { effort });
  expect(rig.model.requests.map(({ body }) => [body.reasoning_effort, body.max_tokens])).toEqual([
    [undefined, 16_384],
    ['high', 32_768],
    ['max', 63_488],
  ]);
  await rig.call('settings.set', { path: ['budget', 'tokens'], value: 12_000 });
  const id = await rig.start('Begin.', { effort: 'max' });
  await expect.poll(() => rig.session(id).pause?.reason).toBe('budget');
  expect(rig.session(await rig.run()).status.kind).toBe('done');
});
