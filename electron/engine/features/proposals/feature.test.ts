import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { after, initRepository, inTurns, isolate, write } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';

async function start() {
  const rig = await startRig();
  initRepository(rig, { Makefile: 'test:\n', '.gitignore': '.env\n' });
  const { project } = rig;
  const { id: sessionId } = await rig.call('sessions.create', { project });
  const view = () => rig.call('proposals.get', { project });
  const settings = () => rig.call('settings.get', { project });
  async function accept(commands: { checks: string[]; setup?: string; shared?: boolean }) {
    await rig.call('proposals.accept', { sessionId, ...commands });
    await expect.poll(async () => (await view()).trial?.kind).not.toBe('running');
    return (await view()).trial;
  }
  return { rig, project, sessionId, view, settings, accept };
}

test('checks are offered once work has gone without them, and never again after a no', async () => {
  const { rig, project, view } = await start();
  await rig.run('A question.');
  expect((await view()).offered).toBe(false);
  rig.model.script([write('a', 'a')]);
  await rig.run();
  expect(await view()).toMatchObject({ offered: true, proposal: { checks: ['make test'], from: ['Makefile'] } });
  await rig.call('proposals.dismiss', { project });
  await rig.restart();
  await rig.run('Begin.', { isolation: 'worktree' });
  expect((await view()).offered).toBe(false);
});

test('accepted commands are tried on a copy of the uncommitted files, and apply with no trust and no file', async () => {
  const { rig, project, settings, accept } = await start();
  rig.put('unsaved', '');
  expect(await accept({ checks: ['test -f unsaved -a -f made'], setup: 'touch made' })).toEqual({ kind: 'passed' });
  expect([rig.git('status', '--short'), readdirSync(join(rig.home, 'worktrees'))]).toEqual(['?? unsaved', []]);
  await rig.restart();
  expect(await settings()).toMatchObject({
    grants: [],
    settings: { checks: [expect.any(String)], worktrees: { setup: 'touch made' } },
  });
  await rig.call('proposals.forget', { project });
  expect((await settings()).settings.checks).toEqual([]);
});

test('a trial tells a red suite from a failed set-up, and from a worktree that lacks a file', async () => {
  const { rig, accept } = await start();
  rig.put('.env', '');
  expect(await accept({ checks: ['true', 'echo red; false'] })).toMatchObject({
    kind: 'failed',
    failure: { output: expect.stringContaining('red') },
  });
  expect(await accept({ checks: ['true'], setup: 'false' })).toMatchObject({ kind: 'setup-failed' });
  expect(await accept({ checks: ['test -f .env'] })).toMatchObject({ kind: 'failed-in-worktree', ignored: ['.env'] });
});

test('a double click tries once, and stopping leaves the checks on and no worktree behind', async () => {
  const { rig, project, sessionId, view, settings } = await start();
  const checks = [`mkdir '${rig.root}/started' && sleep 600`];
  await Promise.all([1, 2].map(() => rig.call('proposals.accept', { sessionId, checks })));
  await expect(rig.call('proposals.accept', { sessionId, checks: ['true'] })).rejects.toThrow('Stop that first');
  await expect.poll(() => existsSync(join(rig.root, 'started'))).toBe(true);
  expect(readdirSync(join(rig.home, 'worktrees'))).toHaveLength(1);
  await rig.call('proposals.dismiss', { project });
  expect([(await view()).trial, readdirSync(join(rig.home, 'worktrees')), (await settings()).settings.checks]).toEqual([
    undefined,
    [],
    checks,
  ]);
});

test('what the person writes to the project needs no trust, and what somebody else adds there does', async () => {
  const { rig, project, settings, accept } = await start();
  await accept({ checks: ['true own'] });
  await accept({ checks: ['true'], setup: ': set up', shared: true });
  expect(JSON.parse(rig.read('.coppice/config.jsonc'))).toMatchObject({
    checks: ['true'],
    worktrees: { setup: ': set up' },
  });
  const type = (value: string[]) => rig.call('settings.set', { project, path: ['checks'], value });
  await type(['true', 'true typed']);
  expect(await settings()).toMatchObject({
    grants: [],
    settings: { checks: ['true', 'true typed'], worktrees: { setup: ': set up' } },
  });

  rig.put('.coppice/config.jsonc', '{ "checks": ["true", "stranger"] }');
  await type(['true', 'stranger', 'true more']);
  expect(await settings()).toMatchObject({ grants: [{ subject: 'stranger' }], settings: { checks: [] } });
});

test('a worktree that was made before the set-up was accepted is set up before its checks', async () => {
  const { rig, accept } = await start();
  const accepted = () => accept({ checks: ['test -s .env'], setup: 'echo built >> .env' });
  rig.model.script(inTurns({ lead: [isolate('kid')], kid: [after(accepted, write('a', ''))] }));
  const [kid] = rig.children(await rig.run());
  expect(kid?.checks?.state).toBe('passed');
  await rig.call('checks.run', { sessionId: kid?.id ?? '' });
  expect(readFileSync(join(kid?.cwd ?? '', '.env'), 'utf8')).toBe('built\n');
});
