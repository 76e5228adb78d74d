import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test as anywhere, expect } from 'vitest';
import { inTurns, shell } from '#testing/repository.ts';
import { startConfined, test } from '#testing/sandbox.ts';
import { call } from '#testing/scripted-model.ts';
import { sandboxSupport } from '../../workspace/sandbox/support.ts';

test('the model hears that the sandbox stopped a command, and runs it outside only with an approval each time', async () => {
  const rig = await startConfined({ permissions: { rules: [{ action: 'allow', command: 'touch' }] } });
  const outside = (name: string) =>
    call(['shell', { command: `touch ~/${name}`, outside_sandbox: 'It lives at home.' }]);
  rig.model.script([shell('exit 1'), shell('touch ~/a'), outside('a'), outside('b')]);
  const id = await rig.start();
  const request = await rig.asked();
  expect(rig.outputs(id)).toEqual([
    '(no output)\n[Exit code 1]',
    expect.stringMatching(/The sandbox may be the cause.*outside_sandbox/),
  ]);
  expect(request).toMatchObject({ verb: 'run outside the sandbox', subject: 'touch ~/a' });
  expect(request.reason).toMatch(/read your keys, change any of your files and reach any host.*It lives at home/);
  expect(request.always).toBeUndefined();
  await rig.answer({ kind: 'allow' });
  await expect.poll(() => rig.requests()).toMatchObject([{ subject: 'touch ~/b' }]);
  await rig.answer({ kind: 'deny' });
  await rig.idle(id);
  expect(['a', 'b'].map((name) => existsSync(join(rig.user, name)))).toEqual([true, false]);
});

test('a denied command is refused inside the sandbox and outside it', async () => {
  const rig = await startConfined({ permissions: { rules: [{ action: 'deny', command: 'touch' }] } });
  rig.model.script([shell('touch a'), call(['shell', { command: 'touch a', outside_sandbox: 'Please.' }])]);
  const id = await rig.run();
  expect(rig.events(id, 'result').map(({ result }) => result.outcome)).toEqual(['denied', 'denied']);
  expect(rig.has('a')).toBe(false);
});

test('Stop ends all that a confined command started', async () => {
  const rig = await startConfined();
  rig.model.script(inTurns({ lead: [shell('setsid flock held sh -c "touch up; sleep 60" & wait')] }));
  const id = await rig.start();
  await expect.poll(() => rig.has('up')).toBe(true);
  await rig.call('sessions.stop', { sessionId: id, subtree: true });
  await rig.idle(id);
  expect(await rig.commands('flock -n held echo free')).toEqual(['free\n[Exit code 0]']);
});

test('it is the default only where the host says so and the person has chosen no mode', async () => {
  const modeWith = async (settings: object, host = {}) => {
    const rig = await startConfined(settings, host);
    const { id } = await rig.call('sessions.create', { project: rig.project });
    return rig.call('sessions.mode', { sessionId: id });
  };
  expect(await modeWith({})).toBe('sandbox');
  expect(await modeWith({ permissions: { mode: 'edits' } })).toBe('edits');
  expect(await modeWith({}, { defaultMode: undefined })).toBe('edits');
});

test('without bubblewrap, the session says how to get it and stays in edits', async () => {
  const rig = await startConfined({}, { env: { PATH: '' } });
  rig.model.script([shell('touch a')]);
  const id = await rig.start();
  expect(await rig.asked()).toMatchObject({ verb: 'run', subject: 'touch a' });
  expect(await rig.call('sessions.mode', { sessionId: id })).toBe('edits');
  expect(rig.events(id, 'notice')).toMatchObject([
    { text: expect.stringMatching(/apt install bubblewrap.*mode edits/) },
  ]);
});

anywhere('on Windows, it says where the sandbox can be had', async () => {
  expect(await sandboxSupport({}, 'win32')).toEqual({ kind: 'none', problem: expect.stringContaining('WSL 2') });
});
