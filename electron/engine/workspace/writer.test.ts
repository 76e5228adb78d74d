import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { initRepository } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';
import { call } from '#testing/scripted-model.ts';
import { decodeNames, encodeNames } from './file-names.ts';
import { openCheckout } from './git/checkout.ts';
import { obstacles } from './git/replacements.ts';
import { snapshot } from './git/snapshot.ts';
import { changesBetween, reversed } from './git/trees.ts';
import { PartlyWritten, Writer } from './writer.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;
const NAMES = ['a', 'b', 'c'];
const texts = (rig: Rig) => NAMES.map((name) => rig.read(name)).join('');
const fullDisk = () => Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
const patchOf = (names: string[], line = 'new') =>
  call([
    'apply_patch',
    {
      patch: `*** Begin Patch\n${names.map((name) => `*** Update File: ${name}\n@@\n-old\n+${line}\n`).join('')}*** End Patch`,
    },
  ]);

async function withFiles() {
  const rig = await startRig();
  initRepository(rig, { a: 'old\n', b: 'old\n', c: 'old\n', 'gone/file': 'old\n' });
  onTestFinished(() => void vi.restoreAllMocks());
  return rig;
}

/** The changes that `change` makes, which are then taken back with git. */
async function plan(rig: Rig, change: () => void) {
  const checkout = await openCheckout(rig.project, rig.host.env);
  const before = await snapshot(checkout);
  change();
  const after = await snapshot(checkout);
  rig.git('clean', '-fdq');
  rig.git('reset', '--hard', '--quiet');
  const writer = new Writer({ host: rig.host, store: rig.engine.core.store });
  return { checkout, writer, after, changes: await changesBetween(checkout, before, after) };
}

/** Runs `disturb` once, just after `b` has been put in place. */
function afterB(rig: Rig, disturb: () => void) {
  const rename = fs.renameSync;
  const spy = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    rename(from, to);
    if (to !== rig.path('b')) return;
    spy.mockRestore();
    disturb();
  });
}

test.each([
  [
    'a save of a file that is still to be written',
    ['c'],
    'old\nold\nmine\n',
    ' M c',
    /^No file was changed: c was changed/,
  ],
  ['a full disk', [], 'old\nold\nold\n', '', /^No file was changed: .*the disk is full/],
  [
    'a save of a written file too',
    ['b', 'c'],
    'old\nmine\nmine\n',
    ' M b\n M c',
    /^c was changed.*could not be put back: .*b\.$/,
  ],
])('%s takes a write back, and its message is true', async (_, saved, left, status, message) => {
  const rig = await withFiles();
  const { writer, checkout, changes } = await plan(rig, () => {
    for (const name of [...NAMES, 'a-new/deep/file']) rig.put(name, 'new\n');
    fs.rmSync(rig.path('gone'), { recursive: true });
  });
  afterB(rig, () => {
    if (saved.length === 0) throw fullDisk();
    for (const name of saved) rig.put(name, 'mine\n');
  });
  const error = await writer.apply(checkout, changes).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(error instanceof PartlyWritten).toBe(saved.length === 2);
  expect([texts(rig), rig.git('status', '--short').trim(), rig.has('a-new')]).toEqual([left, status.trim(), false]);
});

test('files and folders change places, also under names that are not UTF-8 and outside a sparse checkout', async () => {
  const rig = await withFiles();
  rig.git('sparse-checkout', 'set', 'gone');
  const odd = Buffer.concat([Buffer.from(rig.path('outside/caf')), Buffer.of(0xe9)]);
  const { writer, checkout, changes, after } = await plan(rig, () => {
    for (const name of ['a', 'gone']) fs.rmSync(rig.path(name), { recursive: true });
    for (const name of ['a/inner', 'gone', 'outside/new']) rig.put(name, 'new\n');
    fs.writeFileSync(odd, 'odd\n');
  });
  await writer.apply(checkout, JSON.parse(JSON.stringify(changes)));
  expect([await snapshot(checkout), fs.readFileSync(odd, 'utf8')]).toEqual([after, 'odd\n']);
  await writer.apply(checkout, reversed(changes));
  expect([rig.git('status', '--short'), rig.has('outside')]).toEqual(['', false]);
});

test.each(['', 'c3a9', 'e9', '61e900c3a9', 'f09f92a9', 'edb2a9', 'f09f9280ff'])(
  'the name %s keeps its bytes',
  (hex) => {
    expect(encodeNames(decodeNames(Buffer.from(hex, 'hex'))).toString('hex')).toBe(hex);
  },
);

test('a link does not replace a folder of ignored files, and the refusal names it', async () => {
  const rig = await withFiles();
  const { writer, checkout, changes } = await plan(rig, () => fs.symlinkSync('..', rig.path('node_modules')));
  rig.put('.git/info/exclude', 'node_modules/\n');
  rig.put('node_modules/x/index.js', '');
  const why = 'node_modules is a folder with files in it, and a file or link cannot replace it.';
  expect(obstacles(checkout, changes)).toEqual([why]);
  await expect(writer.apply(checkout, changes)).rejects.toThrow(`No file was changed: ${why}`);
});

test('an edit that a full disk refuses leaves a hard-linked file whole', async () => {
  const rig = await withFiles();
  fs.linkSync(rig.path('a'), rig.path('../twin'));
  const write = fs.writeSync;
  // The disk has room for two more bytes of this file.
  vi.spyOn(fs, 'writeSync').mockImplementation(((file, bytes, at, length, position) => {
    if (fs.fstatSync(file).nlink < 2) return write(file, bytes, at, length, position);
    if (position >= 6) throw fullDisk();
    return write(file, bytes, at, Math.min(length, 6 - position), position);
  }) as (file: number, bytes: Buffer, at: number, length: number, position: number) => number as typeof write);
  rig.model.script([patchOf(['a'], 'a much longer line')]);
  const [result] = rig.events(await rig.run(), 'result');
  expect(JSON.stringify(result)).toContain('Cannot write a: the disk is full.');
  expect([rig.read('a'), rig.read('../twin'), rig.git('status', '--short')]).toEqual(['old\n', 'old\n', '']);
});

test('a process holds the lock until it is killed, and its half-written patch is then taken back', async () => {
  const rig = await withFiles();
  fs.linkSync(rig.path('a'), rig.path('../twin'));
  const { writer, checkout } = await plan(rig, () => {});
  rig.put(
    '../freeze.cjs',
    `const fs = require('node:fs'), rename = fs.renameSync;
     fs.renameSync = (from, to) => { rename(from, to); if (to === ${JSON.stringify(rig.path('b'))}) process.kill(process.pid, 'SIGSTOP'); };`,
  );
  rig.model.script([patchOf(NAMES)]);
  const args = ['--require', join(rig.root, 'freeze.cjs'), resolve('dist/cli.js'), 'run', 'Begin.'];
  const child = spawn(process.execPath, args, { cwd: rig.project, env: rig.host.env, stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  await expect.poll(() => texts(rig), { timeout: 30_000 }).toBe('new\nnew\nold\n');

  expect(rig.git('status', '--short')).toContain('.tmp');
  expect(rig.git('ls-tree', '--name-only', await snapshot(checkout, { whole: true }))).toBe('a\nb\nc\ngone');
  await expect(writer.hold(checkout, async () => {}, AbortSignal.timeout(100))).rejects.toThrow('timeout');
  child.kill('SIGKILL');
  await once(child, 'exit');
  await rig.restart();
  expect([texts(rig), rig.read('../twin'), rig.git('status', '--short')]).toEqual(['old\nold\nold\n', 'old\n', '']);
});
