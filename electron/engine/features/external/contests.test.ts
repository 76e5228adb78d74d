import { expect, test } from 'vitest';
import { scriptedAgent } from '#testing/external-agents.ts';
import { initRepository, write } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';
import { gate } from '#testing/scripted-model.ts';

test('of models and agents on one prompt, one lands and the rest go, but only once it has landed', async () => {
  const rig = await startRig();
  const externalAgents = { other: scriptedAgent(rig.root).settings };
  rig.configure({ model: 'scripted', permissions: { mode: 'auto' }, checks: ['test -f good.txt'], externalAgents });
  await rig.restart();
  const job = { project: rig.project, text: '!write good.txt' };
  await expect(rig.call('contests.start', { ...job, entrants: [{}, {}] })).rejects.toThrow('Best of N needs git');
  initRepository(rig, { 'old.txt': 'old\n' });
  rig.model.script(async ({ body, step }) => {
    if (body.model === 'slow') await gate().opened;
    return step === 0 ? write('bad.txt', 'bad\n') : undefined;
  });

  await expect(rig.call('contests.start', { ...job, entrants: [{}, { agent: 'nobody' }] })).rejects.toThrow('no agent');
  expect(rig.engine.core.store.all()).toEqual([]);

  const { sessionIds } = await rig.call('contests.start', {
    ...job,
    entrants: [{}, { agent: 'other' }, { model: 'slow' }],
  });
  const [bad = '', good = '', slow = ''] = sessionIds;
  await rig.idle(bad);
  await rig.idle(good);
  await expect.poll(() => rig.model.requests.map(({ body }) => body.model)).toContain('slow');
  const states = () => sessionIds.map((id) => rig.session(id).worktree?.state);

  expect((await rig.call('contests.pick', { sessionId: bad })).verdict.kind).toBe('broke');
  expect(states()).toEqual(['open', 'open', 'open']);

  expect((await rig.call('contests.pick', { sessionId: good })).verdict).toMatchObject({
    kind: 'landed',
    checked: true,
  });
  expect(states()).toEqual(['discarded', 'landed', 'discarded']);
  expect(rig.session(slow)).toMatchObject({ status: { kind: 'stopped' }, archived: true });
  expect([rig.has('good.txt'), rig.has('bad.txt')]).toEqual([true, false]);
  expect(await rig.call('worktrees.list', {})).toEqual([]);
  await expect(rig.call('contests.pick', { sessionId: bad })).rejects.toThrow('chosen already');
});
