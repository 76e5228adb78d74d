import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { AUTO, startRig } from '#testing/rig.ts';
import { call } from '#testing/scripted-model.ts';
import { identify, isAlive } from './process-identity.ts';

const lookups = vi.hoisted(() => ({ fail: false }));
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  const readFileSync = (...args: Parameters<typeof fs.readFileSync>) => {
    if (!lookups.fail || !String(args[0]).startsWith('/proc/')) return fs.readFileSync(...args);
    throw Object.assign(new Error('too many open files'), { code: 'EMFILE' });
  };
  return { ...fs, readFileSync };
});
afterEach(() => {
  lookups.fail = false;
});

const onLinux = test.runIf(process.platform === 'linux');

onLinux('a process is dead only when the system says so', async () => {
  const child = spawn('sleep', ['600']);
  onTestFinished(() => void child.kill());
  const pid = child.pid ?? 0;
  const known = identify(pid) ?? expect.unreachable();
  const [unknown, earlier] = [
    { pid, started: '' },
    { pid, started: 'before' },
  ];
  expect([known, unknown, earlier].map(isAlive)).toEqual([true, true, false]);
  lookups.fail = true;
  expect([known, unknown].map(isAlive)).toEqual([true, true]);
  child.kill();
  await once(child, 'exit');
  expect([known, unknown].map(isAlive)).toEqual([false, false]);
});

onLinux('a command that cannot be identified is neither reported as ended nor killed', async () => {
  const rig = await startRig(AUTO);
  const command = 'echo $$ > pid; while [ -e pid ]; do sleep 0.05; done';
  rig.model.script([call(['shell', { command, background: true }])]);
  const sessionId = await rig.start();
  await expect.poll(() => rig.has('pid') && rig.read('pid')).toMatch(/\n/);
  await expect.poll(() => rig.session(sessionId).commands).toHaveLength(1);
  const callId = rig.session(sessionId).commands?.[0]?.id ?? '';
  lookups.fail = true;
  await rig.restart();
  await expect(rig.call('commands.stop', { sessionId, callId })).rejects.toThrow('was left running');
  await rig.call('sessions.stop', { sessionId, subtree: true });
  expect(rig.events(sessionId, 'notice').map(({ text }) => text)).toContainEqual(
    expect.stringContaining('left running'),
  );
  expect(rig.session(sessionId).commands).toHaveLength(1);
  lookups.fail = false;
  expect(identify(Number(rig.read('pid')))).toBeDefined();
  await rig.call('commands.stop', { sessionId, callId });
  expect([rig.session(sessionId).commands, identify(Number(rig.read('pid')))]).toEqual([undefined, undefined]);
});

onLinux('a command of our own runs, and can be stopped, while lookups fail', async () => {
  const rig = await startRig(AUTO);
  lookups.fail = true;
  rig.model.script([call(['shell', { command: 'echo $$; sleep 600', timeout: 0.5 }])]);
  const output = rig.events(await rig.run(), 'result')[0]?.result.output ?? '';
  lookups.fail = false;
  expect(output).toMatch(/^\d+\n\[Timed out/);
  await expect.poll(() => identify(Number.parseInt(output, 10))).toBeUndefined();
});
