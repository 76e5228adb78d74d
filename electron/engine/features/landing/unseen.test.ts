// Changes that git does not show, or that no call was seen to make.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { spawnCli } from '#testing/cli.ts';
import { edit, initRepository, numbered, shell, write } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, say } from '#testing/scripted-model.ts';

const ISOLATED = { isolation: 'worktree' };
const WIPE = 'git reset -q --hard && git clean -qfd';
const land = async (rig, sessionId) => (await rig.call('worktrees.land', { sessionIds: [sessionId] }))[0].verdict;

async function withOwnWork() {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': numbered(), 'tidy.sh': WIPE });
  rig.put('a.txt', numbered({ 25: 'mine' }));
  rig.put('notes.txt', 'mine\n');
  const expectKept = () =>
    expect(['a.txt', 'notes.txt'].map(rig.read)).toEqual([numbered({ 5: 'agent', 25: 'mine' }), 'mine\n']);
  return { rig, expectKept, work: edit('a.txt', 'line 5\n', 'agent\n') };
}

test("a script that cleans a worktree does not take the person's uncommitted work along", async () => {
  const { rig, expectKept, work } = await withOwnWork();
  rig.model.script([shell('sh tidy.sh'), work]);
  await land(rig, await rig.run('Begin.', ISOLATED));
  expectKept();
});

test('nor does a reset in the background', async () => {
  const { rig, expectKept, work } = await withOwnWork();
  const command = `until [ -e '${rig.root}/go' ]; do sleep 0.05; done; ${WIPE}`;
  rig.model.script([call(['shell', { command, background: true }]), say('Waiting.'), work]);
  const id = await rig.start('Begin.', ISOLATED);
  await expect.poll(() => rig.model.of('lead')).toHaveLength(2);
  rig.put('../go', '');
  await expect.poll(() => rig.model.of('lead')).toHaveLength(4);
  await rig.idle(id);
  await land(rig, id);
  expectKept();
});

test('nor does one whose end a crash hid', async () => {
  const { rig, expectKept, work } = await withOwnWork();
  const held = `touch '${rig.root}/held'; while [ -e '${rig.root}/held' ]; do sleep 0.05; done`;
  rig.model.script([shell(`${WIPE}; ${held}`), work]);
  const { id } = await rig.call('sessions.create', { project: rig.project, ...ISOLATED });
  const { child, ended } = spawnCli(['run', '--auto', '--session', id, 'Begin.'], {
    cwd: rig.project,
    env: rig.host.env,
  });
  await expect.poll(() => rig.has('../held')).toBe(true);
  child.kill('SIGKILL');
  await ended;
  rmSync(rig.path('../held'));
  await rig.restart();
  await rig.call('sessions.resume', { sessionId: id });
  await rig.idle(id);
  await land(rig, id);
  expectKept();
});

test.each([
  'git config core.ignoreStat true',
  'git update-index --assume-unchanged a.txt',
  'git update-index --skip-worktree a.txt',
])('an edit lands after `%s`', async (command) => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': 'old\n' });
  if (command.includes('config')) rig.git(...command.split(' ').slice(1));
  rig.model.script([shell(command), edit('a.txt', 'old', 'new')]);
  await land(rig, await rig.run('Begin.', ISOLATED));
  expect(rig.read('a.txt')).toBe('new\n');
});

test.each(['--sparse-index', '--no-sparse-index'])(
  'an edit of a file that a checkout with %s leaves out lands',
  async (how) => {
    const rig = await startRig(AUTO);
    initRepository(rig, { 'near/a.txt': '', 'far/a.txt': 'old\n', 'far/b.txt': '' });
    rig.git('sparse-checkout', 'set', how, 'near');
    rig.model.script([shell('git sparse-checkout add far && echo new > far/a.txt')]);
    await land(rig, await rig.run('Begin.', ISOLATED));
    expect([rig.read('far/a.txt'), rig.git('status', '--short')]).toEqual(['new\n', 'M far/a.txt']);
  },
);

test('a worktree is kept for a commit on a side branch of its submodule', async () => {
  const command = 'git checkout -qb fix && git commit -qam Fix && git checkout -q @{-1}';
  const rig = await startRig(AUTO);
  initRepository(rig, { x: '' });
  rig.git('clone', '-q', '.', '../lib');
  rig.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', join(rig.root, 'lib'), 'lib');
  rig.git('commit', '-qm', 'Add lib');
  rig.model.script([write('a.txt', ''), shell(`cd lib && echo work > x && ${command}`)]);
  const id = await rig.run('Begin.', ISOLATED);
  expect(await land(rig, id)).toMatchObject({ files: ['a.txt'], ignored: ['lib'] });
  expect(rig.session(id).worktree?.state).toBe('open');
});

test('a file that grows large in a worktree is stored only to land, and its changes are still checked', async () => {
  const rig = await startRig({ ...AUTO, checks: ['true'] });
  initRepository(rig, {});
  rig.put('data.db', 'small');
  const grow = shell('head -c 11000000 /dev/urandom > data.db');
  rig.model.script([grow, say('Once.'), grow]);
  const sessionId = await rig.run('Begin.', ISOLATED);
  const first = rig.session(sessionId).checks?.tree;
  await rig.call('sessions.send', { sessionId, text: 'Again.' });
  await rig.idle(sessionId);
  expect([undefined, first]).not.toContain(rig.session(sessionId).checks?.tree);
  expect(Number(/size: (\d+)/.exec(rig.git('count-objects', '-v'))?.[1])).toBeLessThan(1000);
  await land(rig, sessionId);
  expect(rig.read('data.db').length).toBeGreaterThan(1_000_000);
});
