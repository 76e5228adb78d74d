import { expect, test } from 'vitest';
import { after, initRepository, inTurns, write } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';
import { call, delegate, gate, say } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;

async function startGoal(rig: Rig, check?: string) {
  const { id: sessionId } = await rig.call('sessions.create', { project: rig.project });
  await rig.call('goal.set', { sessionId, text: 'Make it work.', check });
  await rig.call('sessions.send', { sessionId, text: 'Make it work.' });
  return sessionId;
}

test('a claim of success leaves the goal open and the failure is fed back, until the check passes', async () => {
  const rig = await startRig();
  const fix = gate();
  rig.model.script(inTurns({ lead: [say('All tests pass.'), after(() => fix.opened, write('fixed', ''))] }));
  const id = await startGoal(rig, 'ls fixed');
  await expect.poll(() => rig.model.requests[1]?.heard).toMatch(/The goal is not met yet[\s\S]*No such file/);
  expect(rig.session(id).goal).toMatchObject({ state: 'open', round: 1 });
  fix.open();
  await rig.idle(id);
  expect(rig.session(id)).toMatchObject({
    status: { kind: 'done' },
    goal: { account: 'Goal met after 2 rounds: `ls fixed` exits 0.' },
  });
});

test('wrapping up pauses the goal, so that no further round begins', async () => {
  const rig = await startRig();
  const held = gate();
  rig.model.script(() => held.opened.then(() => undefined));
  const id = await startGoal(rig, 'false');
  await rig.call('sessions.wrapUp', { sessionId: id });
  held.open();
  await rig.idle(id);
  expect(rig.session(id)).toMatchObject({ status: { kind: 'done' }, goal: { state: 'paused', round: 0 } });
});

test('three rounds of the same failure on unchanged files end it, though timings differ and the check keeps a log', async () => {
  const rig = await startRig();
  initRepository(rig, {});
  const id = await startGoal(rig, 'echo >> log; echo "1 failed in $RANDOM ms"; false');
  await rig.idle(id);
  expect(rig.session(id).status).toEqual({
    kind: 'failed',
    cause: expect.stringContaining('not met after 3 rounds: the same failure'),
  });
  expect(rig.model.requests).toHaveLength(3);
});

test('work that keeps changing files ends at the round limit, and can be resumed', async () => {
  const rig = await startRig({ goal: { rounds: 4 } });
  rig.model.script(({ step }) => (step % 2 ? say('Try now.') : write(`try-${step}`, '')));
  const id = await startGoal(rig, 'test -f try-8');
  await rig.idle(id);
  expect(rig.session(id).goal).toMatchObject({
    state: 'unmet',
    account: expect.stringContaining('4 rounds: that is the limit'),
  });
  await rig.call('goal.resume', { sessionId: id });
  await rig.idle(id);
  expect(rig.session(id).goal?.state).toBe('met');
});

test('nothing is judged while a child works', async () => {
  const rig = await startRig();
  const child = gate();
  rig.model.script(inTurns({ lead: [call(delegate('kid'))], kid: [after(() => child.opened)] }));
  const id = await startGoal(rig, 'echo ran >> ../runs');
  await expect.poll(() => rig.session(id).status.kind).toBe('waiting');
  expect(rig.has('../runs')).toBe(false);
  child.open();
  await rig.idle(id);
  expect([rig.read('../runs'), rig.session(id).goal?.state]).toEqual(['ran\n', 'met']);
});

test('a paused goal is not judged, survives a restart, and can be resumed and cleared', async () => {
  const rig = await startRig();
  const answer = gate();
  rig.model.script(inTurns({ lead: [after(() => answer.opened)] }));
  const sessionId = await startGoal(rig, 'true');
  await rig.call('goal.pause', { sessionId });
  answer.open();
  await rig.idle(sessionId);
  await rig.restart();
  expect(rig.session(sessionId).goal).toMatchObject({ state: 'paused', round: 0 });
  await rig.call('goal.resume', { sessionId });
  await rig.idle(sessionId);
  expect(rig.session(sessionId).goal?.state).toBe('met');
  await rig.call('goal.clear', { sessionId });
  await expect(rig.call('goal.pause', { sessionId })).rejects.toThrow('has no goal');
});

test('without a check a model judges the changes, and the result is labelled unchecked', async () => {
  const rig = await startRig();
  const verdicts = ['No. Nothing was written.', 'Yes. The file is there.'];
  rig.model.script(({ who, step }) =>
    who === 'aside' ? say(verdicts.shift() ?? '') : [say('Done.'), write('a.txt', 'proof\n')][step],
  );
  const id = await startGoal(rig);
  await rig.idle(id);
  expect(rig.model.of('lead').at(-1)?.heard).toContain('Nothing was written.');
  expect(rig.model.of('aside')[1]?.heard).toContain('+proof');
  expect(rig.events(id, 'card').at(-1)?.card).toMatchObject({
    met: true,
    checked: false,
    account: expect.stringContaining('unchecked'),
  });
});

test('the budget stops a goal with an account, and leaves it open', async () => {
  const rig = await startRig({ budget: { tokens: 50 } });
  const id = await startGoal(rig, 'false');
  await expect.poll(() => rig.session(id).status.kind).toBe('paused');
  expect(rig.events(id, 'card')[0]?.card).toMatchObject({
    account: 'Goal not met after 0 rounds: the budget is spent.',
  });
  expect(rig.session(id).goal?.state).toBe('open');
});

test('Retry after an unmet goal runs the check again', async () => {
  const rig = await startRig({ goal: { rounds: 1 } });
  rig.model.script(() => say('It is done.'));
  const { id: sessionId } = await rig.call('sessions.create', { project: rig.project });
  await rig.call('goal.set', { sessionId, text: 'Fix it.', check: 'test -f fixed' });
  await rig.call('sessions.send', { sessionId, text: 'Go.' });
  const afterRetry = async () => {
    await rig.idle(sessionId);
    await rig.call('sessions.retry', { sessionId });
    await rig.idle(sessionId);
    return [rig.session(sessionId).status.kind, rig.session(sessionId).goal?.state];
  };
  expect(await afterRetry()).toEqual(['failed', 'unmet']);
  rig.put('fixed', '');
  expect(await afterRetry()).toEqual(['done', 'met']);
});

test('the answer to a message after an unmet goal is judged once, and is done only if the check passes', async () => {
  const rig = await startRig();
  const sessionId = await startGoal(rig, 'test -f fixed');
  const afterMessage = async () => {
    await rig.idle(sessionId);
    const asked = rig.model.requests.length;
    await rig.call('sessions.send', { sessionId, text: 'Try again.' });
    await rig.idle(sessionId);
    const { status, goal } = rig.session(sessionId);
    return [status.kind, goal?.state, rig.model.requests.length - asked];
  };
  expect(await afterMessage()).toEqual(['failed', 'unmet', 1]);
  expect(rig.session(sessionId).status.cause).toContain('Goal still not met after 4 rounds');
  rig.put('fixed', '');
  expect(await afterMessage()).toEqual(['done', 'met', 1]);
});

test('a key is removed from the words of a goal, and refused in its check', async () => {
  const rig = await startRig();
  const key = rig.host.env.OPENAI_API_KEY;
  const { id: sessionId } = await rig.call('sessions.create', { project: rig.project });
  await expect(rig.call('goal.set', { sessionId, text: 'Go.', check: `echo ${key}` })).rejects.toThrow('your keys');
  await rig.call('goal.set', { sessionId, text: `Sign in with ${key}.`, check: 'true' });
  await rig.call('sessions.send', { sessionId, text: 'Go.' });
  await rig.idle(sessionId);
  const said = JSON.stringify([await rig.call('transcript.events', { sessionId }), rig.model.requests]);
  expect(said).toContain('Sign in with');
  expect(said).not.toContain(key);
});
