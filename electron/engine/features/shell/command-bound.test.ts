import { expect, test } from 'vitest';
import { inTurns, shell } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call } from '#testing/scripted-model.ts';

/** A build that keeps a core busy until the file `stop` is there. */
const BUSY = 'npm() { touch "$1"; while [ ! -e stop ] && [ $SECONDS -lt 60 ]; do :; done; }; npm';
const inBackground = (...commands: string[]) =>
  call(...commands.map((command): [string, object] => ['shell', { command, background: true }]));
const held = (activity: string) => ({ kind: 'working', held: true, activity: expect.stringContaining(activity) });

test('a heavy command or a check waits visibly for a core, quick ones do not, and Stop ends a wait', async () => {
  const rig = await startRig(AUTO, { limits: { places: 1 } });
  rig.model.script(
    inTurns({
      first: [shell(`${BUSY} first`)],
      second: [call(['shell', { command: `${BUSY} second` }])],
      third: [shell(`${BUSY} third`)],
      quick: [shell('ls'), shell('sh -c "touch quick"')],
    }),
  );
  const first = await rig.start('@first Go.');
  await expect.poll(() => rig.has('first')).toBe(true);
  const [second, third] = [await rig.start('@second Go.'), await rig.start('@third Go.')];
  for (const id of [second, third]) await expect.poll(() => rig.session(id).status).toMatchObject(held('a free core'));

  await rig.call('settings.set', { path: ['checks'], value: ['touch checked'] });
  const quick = await rig.start('@quick Go.');
  await expect.poll(() => rig.session(quick).status).toMatchObject(held('Running checks'));
  expect(['quick', 'second', 'checked'].map(rig.has)).toEqual([true, false, false]);

  await rig.call('sessions.stop', { sessionId: third, subtree: true });
  rig.put('stop', '');
  for (const id of [first, second, quick]) await rig.idle(id);
  expect(['second', 'third', 'checked'].map(rig.has)).toEqual([true, false, true]);
  const [lane] = await rig.call('records.timeline', { treeId: second });
  const spans = lane?.spans.filter(({ label }) => label.includes('Running npm')).map(({ kind }) => kind);
  expect(spans).toEqual(['tool', 'queued', 'tool']);
});

test('servers that rest hold no place, and one past the limit is refused with the cause', async () => {
  const rig = await startRig(AUTO, { limits: { places: 1, background: 2, patienceMs: 60_000 } });
  const server = 'sh -c "sleep 60"';
  rig.model.script([inBackground(server, server), shell('npm() { touch built; }; npm'), inBackground('touch late')]);
  const id = await rig.start();
  await expect.poll(() => rig.session(id).status).toMatchObject(held('a background command to end'));
  expect(['built', 'late'].map(rig.has)).toEqual([true, false]);

  // The servers outlive the engine, and still count.
  await rig.restart();
  rig.model.script(inTurns({ other: [inBackground('touch late')] }));
  await rig.run('@other Go.');
  expect(rig.model.of('other')[1]?.results[0]).toContain('its limit of 2 commands in the background');
  await rig.call('sessions.stop', { sessionId: id, subtree: true });
});

test('background commands that never rest hold nothing back for ever', async () => {
  const rig = await startRig(AUTO, { limits: { places: 1, patienceMs: 100 } });
  rig.model.script([inBackground(`${BUSY} one`, `${BUSY} two`), shell('npm() { touch stop; }; npm')]);
  await rig.run();
  expect(['one', 'two', 'stop'].map(rig.has)).toEqual([true, true, true]);
});

test('while memory is short, commands run one at a time', async () => {
  let short = true;
  const rig = await startRig(AUTO, { limits: { places: 4, shortOfMemory: () => short } });
  rig.model.script(({ who, step }) => (step === 0 ? shell(`${BUSY} ${who}`) : undefined));
  const first = await rig.start('@first Go.');
  await expect.poll(() => rig.has('first')).toBe(true);
  const second = await rig.start('@second Go.');
  await expect.poll(() => rig.session(second).status).toMatchObject(held('free memory'));
  short = false;
  await expect.poll(() => rig.has('second')).toBe(true);
  rig.put('stop', '');
  for (const id of [first, second]) await rig.idle(id);
});
