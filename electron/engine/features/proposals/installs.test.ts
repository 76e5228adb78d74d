import { chmodSync } from 'node:fs';
import { delimiter } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { initRepository, write } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';
import { makeScratch } from '#testing/scratch.ts';

const MANIFEST = { scripts: { test: 'jest' }, dependencies: { a: 'file:a' } };

/** Lands a change to package.json in a project whose `npm` is this script. */
async function landManifest(change: object, npm = 'true') {
  const programs = makeScratch();
  onTestFinished(programs.remove);
  programs.put('npm', `#!/bin/sh\n${npm}\n`);
  chmodSync(programs.path('npm'), 0o755);
  const rig = await startRig({}, { env: { PATH: [programs.project, process.env.PATH].join(delimiter) } });
  initRepository(rig, { 'package.json': JSON.stringify(MANIFEST) });
  rig.model.script([write('package.json', JSON.stringify({ ...MANIFEST, ...change }))]);
  const sessionId = await rig.run('Begin.', { isolation: 'worktree' });
  const due = () => rig.call('proposals.dueInstall', { sessionId });
  expect(await due()).toBeNull();
  await rig.call('worktrees.land', { sessionIds: [sessionId] });
  return { rig, sessionId, due };
}

test('a landed package is due until it is installed, across a restart and a failed install', async () => {
  const { rig, sessionId, due } = await landManifest(
    { dependencies: { b: 'file:b' } },
    'cat online && echo "$1" >> ran',
  );
  await rig.restart();
  expect(await due()).toMatchObject({ files: ['package.json'], command: 'npm install --no-save --no-audit' });
  await rig.call('proposals.install', { sessionId });
  expect((await due())?.failure?.output).toContain('online');
  rig.put('online', '');
  await Promise.all([1, 2].map(() => rig.call('proposals.install', { sessionId })));
  expect([await due(), rig.read('ran')]).toEqual([null, 'install\n']);
});

test('dismissing stops an install that runs, and then takes the offer away', async () => {
  const { rig, sessionId, due } = await landManifest({ dependencies: { b: 'file:b' } }, 'touch started; sleep 600');
  const installing = rig.call('proposals.install', { sessionId });
  await expect.poll(() => rig.has('started')).toBe(true);
  await Promise.all([installing, rig.call('proposals.dismissInstall', { sessionId })]);
  expect(await due()).toMatchObject({ running: false });
  await rig.call('proposals.dismissInstall', { sessionId });
  expect(await due()).toBeNull();
});

test('a change to scripts alone needs no install', async () => {
  const { due } = await landManifest({ scripts: { test: 'vitest' } });
  expect(await due()).toBeNull();
});
