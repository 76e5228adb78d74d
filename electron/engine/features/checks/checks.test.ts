import { expect, test } from 'vitest';
import { initRepository, inTurns, isolate, shell, waitAgents, write } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, say } from '#testing/scripted-model.ts';

test('a report carries the real result and the touched tests, whatever the child claims', async () => {
  const rig = await startRig({ ...AUTO, checks: ['true', 'echo 2 tests failed; exit 1', 'touch never'] });
  initRepository(rig, { 'a.test.js': 'a', 'tests/b.py': 'b', 'contest.js': 'c' });
  const cheat = shell('echo > a.test.js; rm tests/b.py; echo > contest.js; echo > new.test.js');
  rig.model.script(inTurns({ lead: [isolate('kid'), waitAgents()], kid: [cheat, say('All checks pass.')] }));
  const id = await rig.run();

  const report = rig.model.of('lead').at(-1)?.results[0];
  expect(report).toMatch(/Checks failed on tree \w{8}:\n.*\n2 tests failed\nExit code 1/);
  expect(report).toContain('existing tests: a.test.js (changed), tests/b.py (deleted).');
  const kid = rig.children(id)[0];
  expect(rig.events(kid?.id ?? '', 'card')[0]?.card).toMatchObject({ runs: [{ passed: true }, { passed: false }] });
  expect(rig.session(id).checks).toBeUndefined();
});

test.each(['a repository', 'a plain folder'])(
  'in %s a result is stale after any later edit, and only changes run checks',
  async (place) => {
    const rig = await startRig({ ...AUTO, checks: ['echo ran >> ../runs; touch coverage'] });
    if (place === 'a repository') initRepository(rig, {});
    rig.model.script(
      inTurns({
        reader: [call(['list_files', {}]), shell('ls; node -v')],
        writer: [shell('echo 1 > a.txt')],
        other: [write('b.txt', '2')],
      }),
    );
    await rig.run('@reader Look.');
    expect(rig.has('../runs')).toBe(false);

    const id = await rig.run('@writer Go.');
    const staleAfterLooking = async () => {
      await rig.call('checks.verify', { sessionId: id });
      return rig.session(id).checks?.stale;
    };
    expect([rig.session(id).checks?.state, await staleAfterLooking()]).toEqual(['passed', false]);
    rig.put('a.txt', '3\n');
    expect(await staleAfterLooking()).toBe(true);
    rig.put('a.txt', '1\n');
    expect(await staleAfterLooking()).toBe(false);

    await rig.run('@other Go.');
    expect(rig.session(id).checks?.stale).toBe(true);
    await rig.call('checks.run', { sessionId: id });
    expect([rig.session(id).checks?.stale, rig.read('../runs')]).toEqual([false, 'ran\nran\nran\n']);
  },
);

test('two checks run at once, and Stop ends those that run and those that wait', async () => {
  const rig = await startRig({ checks: ['echo ran >> "$COPPICE_HOME/../runs"; sleep 600'] });
  initRepository(rig, {});
  const work = [write('a.txt', '1')];
  rig.model.script(inTurns({ lead: [isolate('a', 'b', 'c')], a: work, b: work, c: work }));
  const id = await rig.start();
  await expect
    .poll(() => rig.children(id).map(({ checks }) => checks?.state))
    .toEqual(['running', 'running', 'running']);
  await expect.poll(() => rig.has('../runs') && rig.read('../runs')).toBe('ran\nran\n');
  await rig.call('sessions.stop', { sessionId: id, subtree: true });
  expect(rig.children(id).map(({ status, checks }) => [status.kind, checks])).toEqual(
    Array(3).fill(['stopped', undefined]),
  );
  expect(rig.read('../runs')).toBe('ran\nran\n');
});

test("a later report does not repeat a pass that the person's edit has outdated", async () => {
  const rig = await startRig({ checks: ['grep good a.txt'] });
  rig.model.script([write('a.txt', 'good')]);
  const sessionId = await rig.run();
  rig.put('a.txt', 'bad');
  await rig.call('sessions.send', { sessionId, text: 'Still fine?' });
  await rig.idle(sessionId);
  expect(rig.session(sessionId).checks).toMatchObject({ state: 'passed', stale: true });
});

test('failed checks run again after a command, which may have mended what git does not see', async () => {
  const rig = await startRig({ ...AUTO, checks: ['test -d node_modules'] });
  rig.model.script([write('a.txt', 'a'), say('Done.'), shell('mkdir node_modules')]);
  const sessionId = await rig.run();
  expect(rig.session(sessionId).checks?.state).toBe('failed');
  await rig.call('sessions.send', { sessionId, text: 'Install first.' });
  await rig.idle(sessionId);
  expect(rig.session(sessionId).checks?.state).toBe('passed');
});

test('a pass does not outlive an edit that git cannot see', async () => {
  const rig = await startRig({ checks: ['! grep bad vendor/a.txt'] });
  initRepository(rig, { '.gitignore': 'vendor\n' });
  rig.model.script([write('a.txt', 'a'), say('Done.'), write('vendor/a.txt', 'bad')]);
  const sessionId = await rig.run();
  expect(rig.session(sessionId).checks?.state).toBe('passed');
  await rig.call('sessions.send', { sessionId, text: 'More.' });
  await rig.idle(sessionId);
  expect(rig.session(sessionId).checks).toMatchObject({ state: 'failed', stale: false });
});
