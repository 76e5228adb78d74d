import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { spawnCli } from '#testing/cli.ts';
import { startRig } from '#testing/rig.ts';
import { gate, refuse } from '#testing/scripted-model.ts';

test("another process's tree shows live and read-only, and as interrupted once that process dies", async () => {
  const rig = await startRig();
  const shown = new Map();
  rig.engine.subscribe(
    (push) => push.type === 'commit' && push.sessions.map((session) => shown.set(session.id, session)),
  );
  rig.model.script(() => gate().opened.then(() => undefined));
  const other = spawnCli(['run', 'Go.'], { cwd: rig.project, env: rig.host.env });
  await expect.poll(() => [...shown.values()]).toMatchObject([{ elsewhere: true, status: { kind: 'working' } }]);
  const [sessionId] = shown.keys();

  await expect(rig.call('sessions.send', { sessionId, text: 'Mine now.' })).rejects.toThrow('Another Coppice process');
  await expect(rig.call('sessions.stop', { sessionId, subtree: true })).rejects.toThrow('Another Coppice process');
  other.child.kill('SIGKILL');
  await expect.poll(() => shown.get(sessionId).status.kind).toBe('interrupted');
  expect(shown.get(sessionId).elsewhere).toBeUndefined();

  rig.model.script(() => undefined);
  await rig.call('sessions.resume', { sessionId });
  await rig.idle(sessionId);
  expect(rig.model.requests.at(-1).heard).toBe('Go.');
});

test('a tree whose process has just died is not taken over with its dead sessions still running', async () => {
  const rig = await startRig({}, { answers: 'nothing' });
  rig.model.script(() => gate().opened.then(() => undefined));
  const other = spawnCli(['run', 'Go.'], { cwd: rig.project, env: rig.host.env });
  await expect.poll(() => rig.model.requests).toHaveLength(1);
  other.child.kill('SIGKILL');
  await other.ended;
  const [{ id: sessionId }] = await rig.call('sessions.list', {});
  await expect(rig.call('sessions.update', { sessionId, title: 'Mine' })).rejects.toThrow('has just ended');
  await rig.restart();
  expect(rig.session(sessionId).status.kind).toBe('interrupted');
});

test('Retry in two processes at once starts one run', async () => {
  const rig = await startRig();
  rig.model.script(() => refuse(400, 'Out of luck'));
  const sessionId = await rig.run();
  const failed = rig.session(sessionId);
  rig.model.script(() => gate().opened.then(() => undefined));
  spawnCli(['run', '--continue', 'Again.'], { cwd: rig.project, env: rig.host.env });
  await expect.poll(() => rig.model.requests).toHaveLength(2);

  // This process looked just before the other one started the session.
  const { store, sessions } = rig.engine.core;
  vi.spyOn(store, 'get').mockReturnValueOnce(failed);
  await expect(rig.call('sessions.retry', { sessionId })).rejects.toThrow('another Coppice process');
  expect([sessions.runOf(sessionId), store.inbox.list(sessionId)]).toEqual([undefined, []]);
});

const CONTAINER = ['--map-root-user', '--pid', '--mount-proc', '--kill-child'];

test.runIf(spawnSync('unshare', [...CONTAINER, 'true']).status === 0)(
  'a process in a container, whose id means nothing here, keeps its tree until it dies',
  async () => {
    const rig = await startRig();
    rig.model.script(() => gate().opened.then(() => undefined));
    const command = [process.execPath, resolve('dist/cli.js'), 'run', 'Go.'];
    const other = spawn('unshare', [...CONTAINER, ...command], {
      cwd: rig.project,
      env: rig.host.env,
      stdio: 'ignore',
    });
    onTestFinished(() => void other.kill('SIGKILL'));
    await expect.poll(() => rig.model.requests).toHaveLength(1);
    await rig.restart();
    const list = () => rig.call('sessions.list', {});
    expect(await list()).toMatchObject([{ elsewhere: true, status: { kind: 'working' } }]);
    other.kill('SIGKILL');
    await once(other, 'exit');
    await expect.poll(list).toMatchObject([{ status: { kind: 'interrupted' } }]);
  },
);
