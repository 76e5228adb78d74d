import { expect, test } from 'vitest';
import { spawnCli } from '#testing/cli.ts';
import { after, initRepository, inTurns, isolate, shell, waitAgents, write } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, delegate, say } from '#testing/scripted-model.ts';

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
    // In a repository the first run is repeated, since it left a new file.
    const runs = rig.has('.git') ? 4 : 3;
    expect([rig.session(id).checks?.stale, rig.read('../runs')]).toEqual([false, 'ran\n'.repeat(runs)]);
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

test('failed checks run again after a command, which may have fixed what git does not see', async () => {
  const rig = await startRig({ ...AUTO, checks: ['test -d node_modules'] });
  rig.model.script([write('a.txt', 'a'), say('Done.'), say('Not mine.'), shell('mkdir node_modules')]);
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

type Rig = Awaited<ReturnType<typeof startRig>>;

function addSubmodule(rig: Rig) {
  rig.git('init', '--quiet', 'lib');
  rig.put('lib/a.txt', 'good\n');
  rig.git('-C', 'lib', 'add', '.');
  rig.git('-C', 'lib', 'commit', '--quiet', '--message=Start');
  rig.git('update-index', '--add', 'lib');
}

const afterAnswer = 'until [ -e ../answered ]; do sleep 0.05; done';
const inBackground = (command: string) => call(['shell', { command, background: true }]);

test.each([
  ['in a submodule', addSubmodule, 'lib/a.txt'],
  ['in a nested repository with no commit', (rig: Rig) => rig.git('init', '--quiet', 'lib'), 'lib/a.txt'],
  ['where git cannot take a snapshot', (rig: Rig) => rig.put('.git/index', 'damaged'), 'a.txt'],
])('checks run after a command changed a file %s, and not after one that changed nothing', async (_, prepare, file) => {
  const rig = await startRig({ ...AUTO, checks: [`! grep bad ${file}`] });
  initRepository(rig, {});
  prepare(rig);
  rig.model.script([shell('node -e 0'), say('Looked.'), shell(`echo bad > ${file}`)]);
  const sessionId = await rig.run();
  expect(rig.session(sessionId).checks).toBeUndefined();
  await rig.call('sessions.send', { sessionId, text: 'Change it.' });
  await rig.idle(sessionId);
  expect(rig.session(sessionId).checks).toMatchObject({ state: 'failed', stale: false });
});

test.each([
  ['after the answer', `${afterAnswer}; echo bad > a.txt`, 'true'],
  [
    'while the checks ran',
    'until [ -e ../checking ]; do sleep 0.05; done; echo bad > a.txt',
    'touch ../checking; until [ -e a.txt ]; do sleep 0.05; done',
  ],
])('what a background command wrote %s is checked, for the child and for its lead', async (when, command, hold) => {
  const rig = await startRig({ ...AUTO, checks: ['! grep bad a.txt', hold] });
  initRepository(rig, {});
  const more = when === 'after the answer' ? [] : [write('b.txt', '')];
  rig.model.script(inTurns({ lead: [call(delegate('kid', 'general'))], kid: [inBackground(command), ...more] }));
  const id = await rig.start();
  await expect.poll(() => rig.children(id)[0]?.status.kind).toMatch(/waiting|done/);
  rig.put('../answered', '');
  await rig.idle(id);
  expect([rig.children(id)[0]?.checks?.state, rig.session(id).checks?.state]).toEqual(['failed', 'failed']);
});

test("the person's edit runs no checks for a session that only read meanwhile", async () => {
  const rig = await startRig({ ...AUTO, checks: ['false'] });
  initRepository(rig, {});
  const edited = after(async () => rig.put('mine.txt', 'mine'));
  rig.model.script(inTurns({ lead: [shell('ls'), edited] }));
  expect(rig.session(await rig.run()).checks).toBeUndefined();
});

test('a doubled Run checks runs once, and Stop during a second run leaves no "Checking"', async () => {
  const rig = await startRig({ checks: ['echo ran >> ../runs; until rm ../go; do sleep 0.05; done'] });
  rig.model.script([say('Hello.'), write('a.txt', 'a')]);
  const sessionId = await rig.run();
  const clicks = Promise.all([1, 2].map(() => rig.call('checks.run', { sessionId })));
  await expect.poll(() => rig.has('../runs')).toBe(true);
  await rig.call('sessions.send', { sessionId, text: 'Write.' });
  await expect.poll(() => rig.session(sessionId).status).toMatchObject({ activity: 'Running checks' });
  rig.put('../go', '');
  await clicks;
  await expect.poll(() => rig.read('../runs')).toBe('ran\nran\n');
  expect(rig.session(sessionId).checks?.state).toBe('running');
  await rig.call('sessions.stop', { sessionId, subtree: true });
  expect(rig.session(sessionId).checks).toMatchObject({ state: 'passed', stale: true });
});

test('a "Checking" that nothing runs any more is cleared when the session is looked at', async () => {
  const rig = await startRig({ checks: ['true'] });
  const sessionId = await rig.run();
  const value = { state: 'running' as const, tree: '', at: 1, stale: true, tests: [] };
  rig.engine.core.store.set(sessionId, { key: 'checks', value });
  await rig.call('checks.verify', { sessionId });
  expect(rig.session(sessionId).checks).toBeUndefined();
});

test('checks run after a command that a crash cut off', async () => {
  const rig = await startRig({ ...AUTO, checks: ['! grep bad a.txt'] });
  initRepository(rig, { 'a.txt': 'good\n' });
  rig.model.script([shell('echo bad > a.txt; sleep 600')]);
  const { child, ended } = spawnCli(['run', 'Go.'], { cwd: rig.project, env: rig.host.env });
  await expect.poll(() => rig.read('a.txt')).toBe('bad\n');
  child.kill('SIGKILL');
  await ended;
  await rig.restart();
  const [{ id: sessionId }] = await rig.call('sessions.list', {});
  await rig.call('sessions.resume', { sessionId });
  await rig.idle(sessionId);
  expect(rig.session(sessionId).checks).toMatchObject({ state: 'failed', stale: false });
});
