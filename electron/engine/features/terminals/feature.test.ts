import { expect, test } from 'vitest';
import { initRepository, write } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';
import { identify } from '../../base/process-identity.ts';
import { SCROLLBACK_CHARS } from './scrollback.ts';

async function setUp() {
  const rig = await startRig();
  const { id: sessionId } = await rig.call('sessions.create', { project: rig.project });
  const { id: terminalId } = await rig.call('terminals.open', { sessionId });
  const attach = () => rig.call('terminals.attach', { terminalId, cols: 200, rows: 30 });
  const screen = async () => (await attach()).data;
  const type = (line: string) => rig.call('terminals.write', { terminalId, data: `${line}\r` });
  const shellPid = async () => {
    await type('echo pid=$$.');
    await expect.poll(screen).toMatch(/pid=\d+\./);
    return Number(/pid=(\d+)\./.exec(await screen())?.[1]);
  };
  await attach();
  return { rig, sessionId, terminalId, attach, screen, type, shellPid };
}

test("a terminal opens in its session's folder without our keys, and its scrollback and folder survive a restart", async () => {
  const { rig, sessionId, screen, type, shellPid } = await setUp();
  rig.put('deep/file', '');
  await type('echo "in $PWD with [$OPENAI_API_KEY]"; cd deep');
  const pid = await shellPid();
  expect(await screen()).toContain(`in ${rig.project} with []`);

  await rig.restart();
  expect(identify(pid)).toBeUndefined();
  expect(await screen()).toContain(`in ${rig.project} with []`);
  await type('echo "now $PWD"');
  await expect.poll(screen).toContain(`now ${rig.path('deep')}`);
  expect(await rig.call('terminals.list', { sessionId })).toMatchObject([{ title: 'bash', cwd: rig.path('deep') }]);
});

test('an edit in a terminal outdates the checks, and the terminal says when its worktree has gone', async () => {
  const rig = await startRig({ checks: ['true'] });
  initRepository(rig, {});
  rig.model.script([write('a.txt', 'checked\n')]);
  const sessionId = await rig.run('Go.', { isolation: 'worktree' });
  expect(rig.session(sessionId).checks).toMatchObject({ state: 'passed', stale: false });
  const { id: terminalId } = await rig.call('terminals.open', { sessionId });
  await rig.call('terminals.attach', { terminalId, cols: 200, rows: 30 });
  await rig.call('terminals.write', { terminalId, data: 'echo unchecked > a.txt\r' });
  await expect.poll(() => rig.session(sessionId).checks?.stale).toBe(true);

  expect(await rig.call('terminals.list', { sessionId })).toMatchObject([{ folderGone: false }]);
  await rig.call('worktrees.land', { sessionIds: [sessionId] });
  expect(await rig.call('terminals.list', { sessionId })).toMatchObject([{ folderGone: true }]);
});

test('a flood arrives whole and in bounded batches, and a replay joins the live stream without a gap', async () => {
  const { rig, attach, type } = await setUp();
  const chunks: { data: string; offset: number }[] = [];
  rig.engine.subscribe((push) => push.type === 'terminal' && chunks.push(push));
  await type('seq 1 100000; echo "the "end');
  await expect.poll(() => chunks.length).toBeGreaterThan(2);
  const replay = await attach();
  const joined = () =>
    replay.data + chunks.flatMap(({ data, offset }) => (offset >= replay.offset ? data : [])).join('');
  await expect.poll(() => joined().includes('the end')).toBe(true);
  const numbers =
    joined()
      .match(/(?<=[\r\n])\d+(?=\r\n)/g)
      ?.map(Number) ?? [];
  expect(numbers.at(-1)).toBe(100_000);
  expect(numbers.every((number, index) => number === numbers[0] + index)).toBe(true);
  expect(Math.max(...chunks.map(({ data }) => data.length))).toBeLessThan(SCROLLBACK_CHARS / 2);
  expect((await attach()).data.length).toBeLessThanOrEqual(SCROLLBACK_CHARS);
});

test('a shell that fails keeps its terminal, and one that ends well takes it along', async () => {
  const { rig, sessionId, attach, type } = await setUp();
  const list = () => rig.call('terminals.list', { sessionId });
  await type('exit 3');
  await expect.poll(list).toMatchObject([{ exitCode: 3 }]);
  await attach();
  await type('exit 0');
  await expect.poll(list).toEqual([]);
});

test('deleting a session ends its shells', async () => {
  const { rig, sessionId, shellPid, attach } = await setUp();
  const pid = await shellPid();
  await rig.call('sessions.delete', { sessionId });
  expect(identify(pid)).toBeUndefined();
  await expect(attach()).rejects.toThrow('closed');
});
