import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { after, initRepository, inTurns, isolate, landChanges, shell, waitAgents, write } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';
import { gate, say } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;

function coppiceRun(rig: Rig, ...args: string[]) {
  const child = spawn(process.execPath, [resolve('dist/cli.js'), 'run', '--auto', ...args], {
    cwd: rig.project,
    env: rig.host.env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  return { child, exited, said: text(child.stderr) };
}

test('coppice run --goal exits 1 while the model only claims success, and 0 once the check passes', async () => {
  const rig = await startRig();
  rig.model.script(({ who, step }) => (who === 'honest' && step === 1 ? write('fixed', '') : say('All tests pass.')));
  const liar = coppiceRun(rig, '--goal', '--check', 'test -f fixed', '@liar Fix it.');
  expect((await liar.exited)[0]).toBe(1);
  expect(await liar.said).toContain('Goal not met after 3 rounds');

  const honest = coppiceRun(rig, '--goal', '--check', 'test -f fixed', '@honest Fix it.');
  expect((await honest.exited)[0]).toBe(0);
  expect(await honest.said).toContain('Goal met after 2 rounds');
});

test("an external agent's edits, which pass no hook, are forecast, checked, rewindable and landed", async () => {
  const rig = await startRig();
  initRepository(rig, { 'a.txt': 'old\n' });
  const env = { COPPICE_HOME: join(rig.root, 'other home'), OPENAI_BASE_URL: rig.model.url, OPENAI_API_KEY: 'none' };
  const twin = {
    command: process.execPath,
    args: [resolve('dist/cli.js'), 'acp', '--auto', '--model', 'scripted'],
    env,
  };
  rig.configure({
    model: 'scripted',
    permissions: { mode: 'auto' },
    checks: ['grep -q twin a.txt'],
    externalAgents: { twin },
  });
  await rig.restart();
  const finish = gate();
  rig.model.script(
    inTurns({ own: [shell('echo own > a.txt')], twin: [shell('echo twin > a.txt'), after(() => finish.opened)] }),
  );
  const own = await rig.run('@own Go.', { isolation: 'worktree' });
  const sessionId = await rig.start('@twin Go.', { isolation: 'worktree', agent: 'twin' });
  await expect.poll(() => rig.session(sessionId).collisions).toEqual([{ sessionId: own, files: ['a.txt'] }]);
  finish.open();
  await rig.idle(sessionId);

  expect(rig.session(sessionId).checks).toMatchObject({ state: 'passed', stale: false });
  const index = rig.events(sessionId, 'message')[0]?.index ?? -1;
  expect(await rig.call('rewind.preview', { sessionId, index })).toMatchObject([{ path: 'a.txt', doubt: undefined }]);
  await rig.call('worktrees.land', { sessionIds: [sessionId] });
  expect([rig.read('a.txt'), rig.session(own).collisions]).toEqual(['twin\n', undefined]);
});

/** Kills a real process in mid-landing: while it checks, or when one file is written and the other is not. */
async function crashWhile(moment: 'checking' | 'writing') {
  const hold = 'touch "$COPPICE_HOME/../held"; while [ -e "$COPPICE_HOME/../held" ]; do sleep 0.1; done';
  const rig = await startRig({ checks: moment === 'checking' ? [`case "$PWD" in *landing_*) ${hold};; esac`] : [] });
  await rig.engine.close();
  initRepository(rig, { 'a.txt': 'old\n', 'gone.txt': 'old\n', '.gitattributes': 'a.txt filter=hold\n' });
  rig.put('notes.txt', 'mine\n');
  // Git runs the filter when the landing has stored its decision and prepares the files.
  rig.git('config', 'filter.hold.smudge', `if [ -d .git ] && [ ! -e ../held ]; then ${hold}; fi; cat`);
  rig.model.script(
    inTurns({
      lead: [isolate('kid'), waitAgents(), write('own.txt', ''), landChanges()],
      kid: [shell('rm gone.txt; echo new > a.txt')],
    }),
  );
  const { child, exited } = coppiceRun(rig, 'Begin.');
  await expect.poll(() => rig.has('../held') || child.exitCode, { timeout: 50_000 }).toBe(true);
  child.kill('SIGKILL');
  await exited;
  // Earlier releases wrote files one by one with no way back, and their journals must still be finished.
  if (moment === 'writing') rmSync(rig.path('gone.txt'));
  const restart = async () => {
    await rig.restart();
    const [root, kid] = rig.engine.core.store.all().sort((a, b) => a.depth - b.depth);
    const notices = rig.events(root?.id ?? '', 'notice').map((notice) => notice.text);
    return {
      files: [rig.read('a.txt'), rig.has('gone.txt'), rig.read('notes.txt')],
      told: notices.join('\n'),
      state: kid?.worktree?.state,
      worktrees: readdirSync(join(rig.home, 'worktrees')).length,
    };
  };
  return { rig, restart };
}

test('a crash while a landing checks changes no file, and keeps the work but not the scratch worktree', async () => {
  const { restart } = await crashWhile('checking');
  expect(await restart()).toEqual({
    files: ['old\n', true, 'mine\n'],
    told: expect.stringContaining('before it changed any file'),
    state: 'open',
    worktrees: 1,
  });
});

test('a crash between two files is finished on the next start', async () => {
  const { rig, restart } = await crashWhile('writing');
  expect([rig.read('a.txt'), rig.has('gone.txt')]).toEqual(['old\n', false]);
  expect(await restart()).toEqual({
    files: ['new\n', false, 'mine\n'],
    told: expect.stringContaining('has now been finished'),
    state: 'landed',
    worktrees: 0,
  });
});

test('it is rolled back instead if the person has since edited a file that was still to be written', async () => {
  const { rig, restart } = await crashWhile('writing');
  rig.put('a.txt', 'mine\n');
  expect(await restart()).toEqual({
    files: ['mine\n', true, 'mine\n'],
    told: expect.stringContaining('rolled back'),
    state: 'open',
    worktrees: 1,
  });
});
