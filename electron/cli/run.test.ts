import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startCliRig } from '#testing/cli.ts';
import { initRepository, inTurns, isolate, landChanges, waitAgents, write } from '#testing/repository.ts';
import { call, chunk, delegate, frames, gate, refuse, say } from '#testing/scripted-model.ts';
import { identify } from '../engine/base/process-identity.ts';

test("stdout holds the lead's last answer alone, or with --json every event in order", async () => {
  const rig = await startCliRig();
  rig.model.script(({ who, step, heard }) => {
    if (who === 'child') return say('Found.');
    return step === 0 ? call(delegate('child')) : say(heard.includes('Found.') ? 'All in.' : 'Waiting.');
  });
  expect(await rig.run('Go', 'on')).toMatchObject({
    code: 0,
    stdout: 'All in.\n',
    stderr: expect.stringContaining('[Task child] done'),
  });
  const events = (await rig.run('--json', 'Go.')).stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_event, at) => at + 1));
  expect(events.at(-1)).toMatchObject({ type: 'status', status: { kind: 'done' }, sessionId: events[0].treeId });
});

test('a reply event has the replay field of version 0.1', async () => {
  const rig = await startCliRig();
  rig.model.script([frames(chunk({ reasoning_content: 'Hm.', content: 'Done.' }, 'stop'))]);
  const line = (await rig.run('--json', 'Go.')).stdout.split('\n').find((one) => one.includes('"type":"reply"'));
  expect(JSON.parse(line ?? '').reply.replay).toEqual({ field: 'reasoning_content' });
});

test('with nobody to ask nothing waits, and --auto is not remembered', async () => {
  const rig = await startCliRig();
  rig.model.script([
    say('Ready.'),
    call(
      ['shell', { command: 'touch x' }],
      ['ask_user', { question: 'Why?' }],
      ['submit_plan', { summary: 'Go', steps: ['One'] }],
    ),
  ]);
  await rig.run('--auto', 'Get ready.');
  expect((await rig.run('--continue', 'Go.')).code).toBe(0);
  expect(rig.model.requests.at(-1).results).toEqual(
    [/--auto/, /Nobody is here/, /recorded/].map((text) => expect.stringMatching(text)),
  );
  expect(rig.has('x')).toBe(false);
});

test.each([
  [[], /Say what to do/],
  [['--model', ' ', 'x'], /--model needs a value/],
  [['--effort', 'hard', 'x'], /--effort must be one of: none, .*max/],
  [['--frobnicate', 'x'], /--frobnicate/],
  [['--check', 'true', 'x'], /--check goes with --goal/],
  [['--cwd', 'nowhere', 'x'], /no folder/],
  [['--cwd', '../home/config.jsonc/x', 'x'], /no folder/],
  [['--continue'], /no session in/],
  [['--session', 's_nobody', 'x'], /no session s_nobody/],
])('wrong usage exits 2 and names the cause: %j', async (args, cause) => {
  const rig = await startCliRig();
  expect(await rig.run(...args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(cause) });
});

test('a failure, a loop, a spent budget and a damaged database each exit 1 and say why', async () => {
  const rig = await startCliRig();
  const failure = (cause: RegExp) => ({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });
  rig.model.script([refuse(400, 'Out of luck')]);
  expect(await rig.run('Go.')).toMatchObject(failure(/Out of luck/));
  rig.model.script(() => call(['list_files', {}]));
  expect(await rig.run('Go.')).toMatchObject(failure(/same list_files call/));
  rig.configure({ model: 'scripted', budget: { tokens: 50 } });
  expect(await rig.run('Go.')).toMatchObject(failure(/budget/i));
  writeFileSync(join(rig.home, 'coppice.db'), 'Damaged. '.repeat(500));
  expect(await rig.run('Go.')).toMatchObject(failure(/is damaged/));
});

test('an interrupt ends every process and exits 130, and --continue finishes the tree', async () => {
  const rig = await startCliRig();
  rig.model.script(async ({ who, step }) => {
    if (who === 'held') await gate().opened;
    if (step > 0) return undefined;
    return call(
      ...(who === 'lead'
        ? [delegate('busy'), delegate('held')]
        : [['shell', { command: 'echo $$ > pid; exec sleep 600' }]]),
    );
  });
  const first = rig.start('--auto', 'Go.');
  await expect.poll(() => rig.has('pid') && rig.read('pid')).toMatch(/\d\n/);
  first.child.kill('SIGINT');
  expect((await first.ended).code).toBe(130);
  expect(identify(Number(rig.read('pid')))).toBeUndefined();

  rig.model.script(() => undefined);
  expect(await rig.run('--continue')).toMatchObject({ code: 0, stdout: 'Done.\n' });
  expect(
    rig.model
      .of('lead')
      .at(-1)
      .heard.match(/state="\w+"/g),
  ).toEqual(['state="final"', 'state="final"']);
});

test('several processes can start on one fresh home', async () => {
  const rig = await startCliRig();
  const runs = await Promise.all([1, 2, 3].map((n) => rig.run(`Job ${n}`)));
  expect(runs.map(({ code, stdout }) => [code, stdout])).toEqual(Array(3).fill([0, 'Done.\n']));
});

test('the demo needs no key, and lands work that passes its checks', async () => {
  const rig = await startCliRig();
  const { code, stdout, stderr } = await rig.run('--demo');
  expect([code, rig.model.requests]).toEqual([0, []]);
  expect(stdout).toContain('3 passed, 0 failed');
  expect(stdout).toContain('3 of 3 tasks landed');
  expect(stdout.match(/Landed 2 files, checks passed/g)).toHaveLength(2);
  expect(stderr).toMatch(/\[List the test cases\] done.*Plan: Do the 2 open jobs/s);
});

test('a rate limit of minutes is sat out, and one of hours ends the run', async () => {
  const rig = await startCliRig();
  rig.model.script(() => refuse(429, 'Please try again in 3h.'));
  expect(await rig.run('Go.')).toMatchObject({ code: 1, stderr: expect.stringMatching(/To go on after/) });
  rig.model.script(() => refuse(429, 'Please try again in 10m.'));
  const { child, ended } = rig.start('Go.');
  child.stderr.on('data', (text) => text.includes('Paused until') && child.kill('SIGINT'));
  expect((await ended).code).toBe(130);
});

test('--continue takes the latest work, not a start that was refused, and the last line counts failed subagents', async () => {
  const rig = await startCliRig();
  rig.model.script(({ who, step }) => {
    if (who === 'child') return refuse(400, 'Not today');
    return step === 0 ? call(delegate('child')) : undefined;
  });
  await rig.run('Go.');
  expect((await rig.run('--goal', '--check', ' ', 'Go.')).code).toBe(2);
  expect(await rig.run('--continue')).toMatchObject({
    code: 0,
    stdout: 'Done.\n',
    stderr: expect.stringContaining('2 agents (1 failed)'),
  });
});

test('a last "-" takes the prompt from stdin, in any encoding and up to the limit', async () => {
  const rig = await startCliRig();
  const pipe = (input: string | Buffer, ...words: string[]) => {
    const { child, ended } = rig.start(...words, '-');
    child.stdin.on('error', () => {}).end(input);
    return ended;
  };
  expect((await pipe(Buffer.from('\ufeffcafé\r\n', 'utf16le'), 'Review', 'this')).code).toBe(0);
  expect(rig.model.requests[0]?.heard).toBe('Review this\n\ncafé');
  const refusal = (cause: RegExp) => ({ code: 2, stderr: expect.stringMatching(cause) });
  expect(await pipe('\n')).toMatchObject(refusal(/Say what to do/));
  expect(await pipe(Buffer.alloc(9))).toMatchObject(refusal(/binary/));
  expect(await pipe('x'.repeat(4_000_000))).toMatchObject(refusal(/at most 1000000 characters/));
});

test('a start that fails names the settings that were skipped, and leaves no copy of the demo', async () => {
  const rig = await startCliRig({ model: undefined, modle: 'scripted' });
  expect(await rig.run('Go.')).toMatchObject({ code: 2, stderr: expect.stringMatching(/modle.*No model is chosen/s) });
  writeFileSync(join(rig.home, 'config.jsonc'), '{');
  expect((await rig.run('--demo')).code).toBe(2);
  expect(readdirSync(join(rig.home, 'demo'))).toEqual(['bin']);
});

test('the built command prices a model from its own copy of the catalogue', async () => {
  const rig = await startCliRig({ model: 'gpt-4o' });
  rig.model.script([say('Hello.')]);
  const { stdout } = await rig.run('--json', 'Go.');
  const { usage } = JSON.parse(stdout.split('\n').find((line) => line.includes('"type":"usage"')));
  expect(usage.usd).toBeCloseTo((100 * 2.5 + 10 * 10) / 1e6, 9);
});

test('the last lines name failed checks and unlanded work at any depth, and the exit code stays 0', async () => {
  const rig = await startCliRig({ checks: ['test ! -e bad'], subagents: { depth: 2 } });
  initRepository(rig, { a: 'a' });
  rig.model.script(
    inTurns({
      lead: [call(delegate('middle')), waitAgents()],
      middle: [isolate('deep', 'reader'), waitAgents()],
      deep: [write('bad', 'x')],
    }),
  );
  const { code, stderr } = await rig.run('--auto', 'Go.');
  expect(code).toBe(0);
  expect(stderr.trimEnd().split('\n').slice(-3)).toEqual([
    'Checks failed for "Task deep": test ! -e bad',
    expect.stringMatching(/^Not landed: the work of "Task deep" is still in the worktree .*worktrees/),
    expect.stringMatching(/^Session .*: 4 agents, .*; checks failed for 1 agent; 1 worktree not landed$/),
  ]);
});

test('the last lines leave out a failure that a later check cleared, and work that landed', async () => {
  const rig = await startCliRig({ checks: ['test ! -e bad -o -e cure'] });
  initRepository(rig, { a: 'a' });
  rig.model.script(
    inTurns({
      lead: [call(delegate('near')), waitAgents(), write('cure', 'x'), isolate('far'), waitAgents(), landChanges()],
      near: [write('bad', 'x')],
      far: [write('b', 'x')],
    }),
  );
  const { stderr } = await rig.run('--auto', 'Go.');
  expect(stderr).toContain('[Task near] Check failed');
  expect(stderr).not.toMatch(/checks failed|not landed/i);
});
