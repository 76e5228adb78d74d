// What happens when two things that each work alone come together.
import { expect, test } from 'vitest';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, chunk, delegate, frames, gate, refuse, say } from '#testing/scripted-model.ts';

const never = () => gate().opened.then(() => undefined);

/** A finished tree whose one child is being compacted, for as long as the summary is held back. */
async function withChildCompacting() {
  const rig = await startRig();
  const summary = gate();
  rig.model.script(({ who, step }) => {
    if (who === 'aside') return summary.opened.then(() => say('Notes.'));
    return who === 'lead' && step === 0 ? call(delegate('child')) : undefined;
  });
  const root = await rig.run();
  const child = rig.children(root)[0].id;
  const compacting = rig.call('models.compact', { sessionId: child }).catch(() => {});
  await expect.poll(() => rig.model.of('aside')).toHaveLength(1);
  return { rig, root, child, compacting, release: summary.open };
}

test('a parent does not wait for a child that is only being compacted', async () => {
  const { rig, root, compacting, release } = await withChildCompacting();
  await rig.call('sessions.send', { sessionId: root, text: 'Anything else?' });
  await expect.poll(() => rig.session(root).status.kind).not.toBe('working');
  release();
  await compacting;
  expect(rig.session(root).status.kind).toBe('done');
});

test('stopping a compaction leaves a finished child finished, with no second report', async () => {
  const { rig, root, child } = await withChildCompacting();
  await rig.call('sessions.stop', { sessionId: child, subtree: true });
  await rig.idle(root);
  expect(rig.session(child).status.kind).toBe('done');
  expect(rig.events(root, 'message').filter(({ message }) => message.from === 'child')).toHaveLength(1);
});

test('an interrupted session whose whole history was summarised goes on from the summary', async () => {
  const rig = await startRig();
  rig.model.script(({ step }) => (step === 0 ? call(['list_files', {}]) : never()));
  const root = await rig.start();
  await expect.poll(() => rig.model.requests).toHaveLength(2);
  await rig.restart();
  rig.model.script(() => undefined);
  const { store } = rig.engine.core;
  store.append(root, { type: 'compacted', summary: 'So far.', keepFrom: rig.session(root).eventCount });
  await rig.call('sessions.resume', { sessionId: root });
  await rig.idle(root);
  expect([rig.session(root).status.kind, rig.model.requests.at(-1)?.heard]).toEqual([
    'done',
    expect.stringContaining('So far.'),
  ]);
});

test('a wrap-up holds when a late report wakes the session, and ends with the next task', async () => {
  const rig = await startRig();
  const held = gate();
  rig.model.script(({ who, step }) => {
    if (who === 'child') return held.opened.then(() => say('Found.'));
    return step === 0 ? call(delegate('child')) : undefined;
  });
  const root = await rig.start();
  await expect.poll(() => [rig.model.of('child').length, rig.session(root).status.kind]).toEqual([1, 'waiting']);
  await rig.call('sessions.wrapUp', { sessionId: root });
  await expect.poll(() => rig.session(root).status.kind).toBe('waiting');
  held.open();
  await rig.idle(root);
  expect(rig.model.of('lead').at(-1)).toMatchObject({
    heard: expect.stringContaining('Found.'),
    body: { tool_choice: 'none' },
  });
  await rig.call('sessions.send', { sessionId: root, text: 'Now more.' });
  await rig.idle(root);
  expect(rig.model.of('lead').at(-1)?.body.tool_choice).toBeUndefined();
});

test("the person's pause takes the place of one that would end by itself", async () => {
  const rig = await startRig();
  rig.model.script(() => refuse(429, 'Please try again in 3h.'));
  const root = await rig.start();
  await expect.poll(() => rig.session(root).status.kind).toBe('paused');
  await rig.call('sessions.pause', { sessionId: root });
  expect(rig.session(root).pause).toEqual({ reason: 'person', cause: expect.any(String) });
  await expect.poll(() => rig.session(root).status).toMatchObject({ kind: 'paused', reason: 'person' });
});

test('a loop is stopped although each long output is saved under a new name', async () => {
  const rig = await startRig(AUTO);
  rig.model.script(({ step }) => (step < 7 ? call(['shell', { command: 'seq 9000' }]) : undefined));
  const root = await rig.run();
  expect([rig.session(root).status.kind, rig.events(root, 'result').length]).toEqual(['failed', 5]);
});

test('a loop is stopped however its arguments are spelt', async () => {
  const rig = await startRig();
  const spelt = (spaces: number) => ({ name: 'list_files', arguments: `{${' '.repeat(spaces)}"path":"."}` });
  rig.model.script(({ step }) =>
    step < 7 ? frames(chunk({ tool_calls: [{ function: spelt(step) }] }), '[DONE]') : undefined,
  );
  const root = await rig.run();
  expect([rig.session(root).status.kind, rig.events(root, 'result').length]).toEqual(['failed', 5]);
});

test('a key in a file that a prompt brings in is removed', async () => {
  const rig = await startRig();
  rig.engine.core.hooks.add({ expand: (_session, text) => `${text} KEY=sk-test-0123456789` });
  const root = await rig.run();
  expect(JSON.stringify([rig.events(root, 'message'), rig.model.requests])).not.toContain('sk-test-0123456789');
});
