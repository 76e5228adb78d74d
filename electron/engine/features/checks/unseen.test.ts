// A pass must not stand for files that the checks have not seen.
import { rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { initRepository, shell, write } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { gate, say } from '#testing/scripted-model.ts';

async function statesAround(rig, command) {
  rig.model.script([write('a.txt', ''), say('Written.'), shell(command)]);
  const sessionId = await rig.run();
  const before = rig.session(sessionId).checks?.state;
  await rig.call('sessions.send', { sessionId, text: 'More.' });
  await rig.idle(sessionId);
  return [before, rig.session(sessionId).checks?.state];
}

test.each(['--assume-unchanged', '--skip-worktree'])('a change to a file marked %s is checked', async (mark) => {
  const rig = await startRig({ ...AUTO, checks: ['grep -q good local.conf'] });
  initRepository(rig, { 'local.conf': 'good\n' });
  rig.git('update-index', mark, 'local.conf');
  expect(await statesAround(rig, 'echo broken > local.conf')).toEqual(['passed', 'failed']);
});

test.runIf(process.platform === 'linux').each([
  ['a mode', 'test ! -x a.txt', 'chmod +x a.txt'],
  ['a name that is not UTF-8', '! grep -rq broken .', String.raw`echo broken > "$(printf 'caf\351')"`],
])('outside a repository, %s counts as a change', async (_, check, command) => {
  expect(await statesAround(await startRig({ ...AUTO, checks: [check] }), command)).toEqual(['passed', 'failed']);
});

test('a file that the person adds while the checks run is checked too', async () => {
  const hold = 'touch ../waiting; while [ -e ../held ]; do sleep 0.05; done';
  const rig = await startRig({ ...AUTO, checks: ['test ! -e bad.txt', hold] });
  initRepository(rig, {});
  rig.put('../held', '');
  rig.model.script([write('a.txt', '')]);
  const id = await rig.start();
  await expect.poll(() => rig.has('../waiting')).toBe(true);
  rig.put('bad.txt', '');
  rmSync(rig.path('../held'));
  await rig.idle(id);
  expect(rig.session(id).checks?.state).toBe('failed');
});

test.each([undefined, 'worktree'])(
  'a report that the checks write leaves their pass standing (isolation: %s)',
  async (isolation) => {
    const rig = await startRig({ ...AUTO, checks: ['echo $$ > report.txt'] });
    initRepository(rig, {});
    rig.model.script([write('a.txt', '')]);
    const id = await rig.run('Begin.', { isolation });
    expect(rig.session(id).checks).toMatchObject({ state: 'passed', stale: false });
    const named = rig.events(id, 'notice').filter(({ text }) => /does not land.*report\.txt/.test(text));
    expect(named).toHaveLength(isolation ? 1 : 0);
  },
);

test('a result from the shared folder is outdated by a write in the worktree that the session moves to', async () => {
  const rig = await startRig({ ...AUTO, checks: ['true'] });
  initRepository(rig, {});
  const held = gate();
  onTestFinished(held.open);
  rig.model.script(({ step }) =>
    step < 2 ? [say('Ready.'), write('a.txt', '')][step] : held.opened.then(() => undefined),
  );
  const sessionId = await rig.run('Begin.', { isolation: 'worktree' });
  await rig.call('worktrees.land', { sessionIds: [sessionId] });
  await rig.call('checks.run', { sessionId });
  await rig.call('sessions.send', { sessionId, text: 'More.' });
  await expect.poll(() => rig.model.of('lead')).toHaveLength(3);
  expect(rig.session(sessionId).checks?.stale).toBe(true);
});
