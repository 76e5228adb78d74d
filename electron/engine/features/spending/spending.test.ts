import { expect, onTestFinished, test, vi } from 'vitest';
import { dayOf, startOfDay } from '#shared/days.ts';
import { totalUsage } from '#shared/usage.ts';
import { startCliRig } from '#testing/cli.ts';
import { startRig } from '#testing/rig.ts';
import { type Asked, barrier, chunk, delegate, frames, gate, usage } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;

/** A thousand tokens of output cost a cent, and input costs nothing. */
const priced = (baseURL: string, budget: object) => ({
  model: 'scripted',
  providers: { default: { baseURL, models: { scripted: { price: { input: 0, output: 10 } } } } },
  budget,
});
const calling = (name: string, args: object) =>
  chunk({ tool_calls: [{ index: 0, function: { name, arguments: args } }] });
const costing = (output: number, said: object = chunk({ content: 'Done.' })) =>
  frames(said, usage(100, output), '[DONE]');
const endless = ({ step, body }: Asked) =>
  costing(Math.min(1000, Number(body.max_tokens)), calling('list_files', { pattern: `p${step}` }));
const spent = async (rig: Rig) => rig.call('spending.list', { from: '2000-01-01' });

async function startPriced(budget: object) {
  const rig = await startRig();
  rig.configure(priced(rig.model.url, budget));
  return rig;
}

test('what was spent is kept by day, project, model and agent, once, also after its sessions are deleted', async () => {
  const rig = await startPriced({});
  rig.model.script(({ who, step }) =>
    costing(1000, who === 'lead' && step === 0 ? calling(...delegate('child')) : undefined),
  );
  const id = await rig.run();
  const before = await spent(rig);
  const row = { day: dayOf(Date.now()), project: rig.project, model: 'scripted' };
  expect(before).toMatchObject([
    { ...row, agent: 'general', usage: { output: 1000, usd: 0.01 } },
    { ...row, agent: 'lead' },
  ]);
  expect(totalUsage(before).output).toBe(1000 * rig.model.requests.length);
  await rig.call('sessions.delete', { sessionId: rig.children(id)[0].id });
  await rig.call('sessions.delete', { sessionId: id });
  expect(await spent(rig)).toEqual(before);
});

test('a daily cap pauses every tree, whatever its own budget, and raising it lets them go on', async () => {
  const rig = await startPriced({ dailyUsd: 0.1 });
  rig.model.script(endless);
  const ids = [await rig.start(), await rig.start()];
  await rig.call('sessions.update', { sessionId: ids[0], budget: { usd: 50 } });
  await expect.poll(() => ids.map((id) => rig.session(id).status.kind)).toEqual(['paused', 'paused']);
  expect(rig.session(ids[0]).pause).toMatchObject({
    cause: expect.stringContaining('daily budget of $0.10'),
    until: startOfDay(Date.now(), 1),
  });
  expect(totalUsage(await spent(rig)).usd).toBeCloseTo(0.1, 6);
  rig.model.script(() => costing(1));
  await rig.call('settings.set', { path: ['budget', 'dailyUsd'], value: 5 });
  await expect.poll(() => ids.map((id) => rig.session(id).status.kind)).toEqual(['done', 'done']);
});

test('work that the daily cap paused goes on the next day', async () => {
  const rig = await startPriced({ dailyUsd: 0.011 });
  rig.model.script((asked) => {
    if (asked.step > 0) return costing(1);
    vi.setSystemTime(startOfDay(Date.now(), 1) - 20);
    return endless(asked);
  });
  onTestFinished(() => void vi.useRealTimers());
  const id = await rig.start();
  await expect.poll(() => rig.session(id).status.kind).toBe('paused');
  vi.setSystemTime(Date.now() + 40);
  await expect.poll(() => rig.session(id).status.kind).toBe('done');
  expect((await spent(rig)).map(({ usage }) => usage.output)).toEqual([1000, 1]);
});

test('near a cap an agent is told to wrap up, once, and with no request of its own', async () => {
  const rig = await startPriced({ usd: 0.095 });
  rig.model.script(endless);
  const id = await rig.start();
  await expect.poll(() => rig.session(id).status.kind).toBe('paused');
  const told = rig.model.requests.map(({ heard }) => heard.split('is nearly spent').length - 1);
  expect(told).toEqual([0, 0, 0, 0, 0, 0, 0, 0, 1, 1]);
});

test('a hosted model without a price is refused under a daily cap', async () => {
  const rig = await startRig({ budget: { dailyUsd: 5 } });
  await expect(rig.start()).rejects.toThrow(/price of "scripted" is unknown/);
});

test('processes share the daily cap, and what a killed one had set aside is freed', async () => {
  const rig = await startCliRig();
  rig.configure(priced(rig.model.url, { dailyUsd: 0.4 }));
  const [held, together] = [gate(), barrier(2)];
  let output = 0;
  rig.model.script(async ({ who, step, body }) => {
    await (who === 'doomed' ? held.opened : together());
    if (who === 'doomed') return undefined;
    output += Number(body.max_tokens);
    return costing(Number(body.max_tokens), calling('list_files', { pattern: `p${step}` }));
  });
  const doomed = rig.start('@doomed Go.');
  await expect.poll(() => rig.model.requests.length).toBe(1);
  const runs = Promise.all([rig.run('Go.'), rig.run('Go.'), rig.run('Go.')]);
  await expect.poll(() => rig.model.requests.length).toBeGreaterThan(2);
  doomed.child.kill('SIGKILL');
  expect((await runs).map(({ code }) => code)).toEqual([1, 1, 1]);
  expect(output).toBeLessThanOrEqual(40_000);
  expect(output).toBeGreaterThan(39_000);
});
