import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { AUTO, startRig } from '#testing/rig.ts';
import { put } from '#testing/scratch.ts';
import { call, delegate } from '#testing/scripted-model.ts';
import { identify } from '../../base/process-identity.ts';
import { openEngine } from '../../engine.ts';
import { endProcessTree } from '../../workspace/process-tree.ts';
import { commandRecords, runCommand } from '../../workspace/run-command.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;

const shell = (command: string, more = {}): [string, object] => ['shell', { command, ...more }];
/** Runs until the test makes the file `go`, or removes the project. */
const GATED =
  'echo $$ > pid; echo started; while [ -e pid ] && [ ! -e go ]; do sleep 0.05; done; echo finished; exit 7';

async function pidIn(rig: Rig, name = 'pid') {
  await expect.poll(() => rig.has(name) && rig.read(name)).toMatch(/\n/);
  return Number(rig.read(name));
}

const notices = (rig: Rig) => rig.model.requests.at(-1)?.heard.match(/The background command .*/g) ?? [];

test("a command gets no input and none of our keys, and the login shell's PATH", async () => {
  const env = { ELECTRON_RUN_AS_NODE: '1', COPY: 'Bearer sk-test-0123456789', KEPT: 'yes', folder: 'mine' };
  const rig = await startRig(AUTO, { env });
  put(join(rig.user, '.bash_profile'), 'echo Welcome; PATH=$PATH:/from/login');
  rig.model.script([
    call(shell('cat; env'), shell("printf '\\e[31m10%%\\r100%%\\e[0m\\n' >&2; exit 3"), shell('kill 0')),
  ]);
  const id = await rig.run();
  const [printed, failed, killed] = rig.events(id, 'result').map(({ result }) => result);
  expect(printed?.output).toMatch(/^PATH=.*\/from\/login/m);
  expect(printed?.output).toContain('KEPT=yes');
  expect(printed?.output).toContain('folder=mine');
  expect(printed?.output).not.toMatch(/OPENAI_API_KEY|ELECTRON|COPY=|COPPICE_COMMAND/);
  expect(failed).toEqual({ outcome: 'error', output: '100%\n[Exit code 3]', detail: { kind: 'command', exitCode: 3 } });
  expect(killed?.detail).toMatchObject({ exitCode: 143 });
});

test('a flood keeps its head and tail, is bounded on disk, and the rest can be read without approval', async () => {
  const rules = ['seq'].map((command) => ({ action: 'allow', command }));
  const rig = await startRig({ permissions: { mode: 'edits', rules } }, { answers: 'nothing' });
  rig.model.script(({ step, results }) => {
    const path = /saved output at (.*)\]/.exec(results[0] ?? '')?.[1];
    return [call(shell('seq 3000000')), call(['read_file', { path, offset: 50_000, limit: 1 }])][step];
  });
  const id = await rig.run();
  const [flood, page] = rig.events(id, 'result').map(({ result }) => result.output);
  expect(flood).toMatch(/^1\n2\n[\s\S]{20000,40000}\n3000000\n\[Exit code 0\]$/);
  expect(page).toMatch(/^50000\t50000\n/);
  const folder = join(rig.home, 'output', id);
  const parts = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.includes('part-'));
  expect(parts.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)).toBeLessThan(6 * 2 ** 20);
  await rig.call('sessions.delete', { sessionId: id });
  expect(readdirSync(join(rig.home, 'output'))).toEqual([]);
});

test('a process left behind holds up nothing, and ends with the engine', async () => {
  const rig = await startRig(AUTO);
  rig.model.script([call(shell('sleep 600 & echo $! > pid; echo over'))]);
  await rig.run();
  const pid = await pidIn(rig);
  expect(rig.model.requests[1]?.results).toEqual(['over\n[Exit code 0]']);
  expect(identify(pid)).toBeDefined();
  await rig.restart();
  expect(identify(pid)).toBeUndefined();
});

test('Stop ends foreground and background commands, with processes that ignore TERM or left the group', async () => {
  const rig = await startRig(AUTO);
  const stubborn = `set -m; bash -c 'trap "" TERM; echo $$ > stubborn; exec sleep 600' & wait`;
  rig.model.script([call(shell(GATED, { background: true }), shell(stubborn))]);
  const id = await rig.start();
  const pids = [await pidIn(rig), await pidIn(rig, 'stubborn')];
  await rig.call('sessions.stop', { sessionId: id, subtree: true });
  await rig.idle(id);
  expect(pids.map(identify)).toEqual([undefined, undefined]);
  expect([rig.session(id).status.kind, rig.session(id).commands, rig.model.requests.length]).toEqual([
    'stopped',
    undefined,
    1,
  ]);
});

test('a timeout stops a command, in the foreground, in the background and in a check', async () => {
  const rig = await startRig();
  rig.model.script([
    call(shell('sleep 600', { timeout: 0.1 }), shell('sleep 600', { timeout: 0.1, background: true })),
  ]);
  const id = await rig.run();
  expect(rig.model.requests[1]?.results[0]).toContain('Timed out after 0.1 s');
  expect(notices(rig)).toEqual([expect.stringContaining('stopped at its timeout')]);
  const check = { session: rig.session(id), cwd: rig.project, signal: new AbortController().signal };
  const timed = await runCommand(
    { ...rig.engine.core, sandbox: { confines() {}, explain() {} } },
    { ...check, command: 'sleep 600', timeoutMs: 50 },
  );
  expect(timed).toMatchObject({ exitCode: undefined, timedOut: true });
  expect(commandRecords(rig.engine.core.store).list()).toEqual([]);
});

test("a child's report is interim while its command runs, and it is told of the end once", async () => {
  const rig = await startRig({ ...AUTO, experimental: { shell_timeout_background: true } });
  rig.model.script(({ who, step }) =>
    step > 0 ? undefined : call(who === 'lead' ? delegate('a') : shell(GATED, { timeout: 0.1 })),
  );
  const id = await rig.start();
  await expect.poll(() => rig.model.of('lead').at(-1)?.heard).toContain('state="interim"');
  expect(rig.children(id)[0]?.commands).toMatchObject([{ command: GATED }]);
  rig.put('go', '');
  await rig.idle(id);
  expect(
    rig.model
      .of('a')
      .at(-1)
      ?.heard.match(/exit code 7.*\nstarted\nfinished/g),
  ).toHaveLength(1);
  expect(rig.model.of('lead').at(-1)?.heard).toContain('state="final"');
});

test('the person moves a command to the background, and the agent reads it and stops it', async () => {
  const rig = await startRig(AUTO);
  rig.model.script(({ step, heard }) => {
    const id = /Its id is (\S+)\./.exec(heard)?.[1];
    return [
      call(shell(GATED)),
      call(['command_output', { id }], ['stop_command', { id }], ['stop_command', { id: 'x' }]),
    ][step];
  });
  const sessionId = await rig.start();
  const pid = await pidIn(rig);
  const callId = rig.events(sessionId, 'call')[0]?.callId ?? '';
  await expect.poll(() => rig.call('commands.output', { sessionId, callId })).toBe('started\n');
  await rig.call('commands.detach', { sessionId, callId });
  await rig.idle(sessionId);
  expect(rig.model.requests[2]?.results).toEqual([
    'started\n[The command is still running]',
    expect.stringContaining('was stopped'),
    expect.stringContaining('no command with the id x'),
  ]);
  expect([identify(pid), notices(rig)]).toEqual([undefined, []]);
});

test('a background command outlives a restart, and a process that took its id is left alone', async () => {
  const rig = await startRig(AUTO);
  rig.model.script([call(shell(GATED, { background: true }), shell('sleep 600', { background: true }))]);
  const id = await rig.start();
  await expect.poll(() => rig.session(id).status.kind).toBe('waiting');
  const records = commandRecords(rig.engine.core.store);
  const other = records.list().find(({ command }) => command !== GATED) ?? expect.unreachable();
  onTestFinished(() => endProcessTree(other.process.pid));
  records.put(other.id, { ...other, process: { ...other.process, started: 'at another time' } }, id);

  await rig.restart();
  await expect.poll(() => rig.session(id).commands).toMatchObject([{ command: GATED }]);
  await rig.call('sessions.resume', { sessionId: id });
  rig.put('go', '');
  await rig.idle(id);
  expect(notices(rig)).toEqual([
    expect.stringContaining('without an exit code'),
    expect.stringContaining('exit code 7'),
  ]);
  expect(identify(other.process.pid)).toEqual(other.process);
});

test('an engine that was already open takes over the command of one that quit', async () => {
  const rig = await startRig(AUTO);
  const second = await openEngine(rig.host);
  rig.model.script([call(shell(GATED, { background: true }))]);
  const id = await rig.start();
  await expect.poll(() => rig.session(id).status.kind).toBe('waiting');
  await rig.engine.close();
  rig.engine = second;
  await expect.poll(() => second.core.store.find(id)?.status.kind).toBe('interrupted');
  await rig.call('sessions.resume', { sessionId: id });
  rig.put('go', '');
  await rig.idle(id);
  expect(notices(rig)).toEqual([expect.stringContaining('exit code 7')]);
});

test('a key that a background command prints in colour is still removed', async () => {
  const rig = await startRig();
  rig.put('keys.txt', 'sk-test-0123456789\n');
  rig.model.script([call(shell('grep --color=always test keys.txt', { background: true }))]);
  await rig.start();
  await expect.poll(() => rig.model.requests.at(-1)?.heard).toContain('The end of its output:\n[key removed]');
});
