import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { hasLanded } from '#shared/landing.ts';
import { spawnCli } from '#testing/cli.ts';
import { initRepository, inTurns, isolate, landChanges, shell, waitAgents, write } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, say } from '#testing/scripted-model.ts';
import { createEngine } from '../../engine.ts';

const ISOLATED = { isolation: 'worktree' };
const IN_SCRATCH = (command: string) => `case "$PWD" in *landing_*) ${command};; esac`;
const HOLD = 'touch "$COPPICE_HOME/../held"; while [ -e "$COPPICE_HOME/../held" ]; do sleep 0.05; done';

test('a doubled click lands the work once, and no other process can start its session meanwhile', async () => {
  const check = 'cd "$COPPICE_HOME/.."; echo ran >> runs; until [ -e go ]; do sleep 0.05; done';
  const rig = await startRig({ checks: [IN_SCRATCH(check)] });
  initRepository(rig, {});
  rig.model.script([write('a.txt', 'a')]);
  const id = await rig.run('Begin.', ISOLATED);
  rig.put('later.txt', '');
  const landings = Promise.all([1, 2].map(() => rig.call('worktrees.land', { sessionIds: [id] })));
  await expect.poll(() => rig.has('../runs')).toBe(true);
  const other = await spawnCli(['run', '--session', id, 'More.'], { cwd: rig.project, env: rig.host.env }).ended;
  expect(other.stderr).toMatch(/another Coppice process/i);
  rig.put('../go', '');
  const [first, second] = await landings;
  expect([first?.[0]?.verdict.kind, second]).toEqual(['landed', first]);
  expect([rig.read('a.txt'), rig.read('../runs'), rig.session(id).worktree?.state]).toEqual(['a', 'ran\n', 'landed']);
});

test('two engines that land in one checkout together give each file its own text', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, {});
  const names = Array.from({ length: 20 }, (_, at) => [`a${at}`, `b${at}`]).flat();
  const fill = (side: string) => [shell(`for n in $(seq 0 19); do echo ${side}$n > ${side}$n; done`)];
  rig.model.script(inTurns({ a: fill('a'), b: fill('b') }));
  const [a, b] = [await rig.run('@a Go.', ISOLATED), await rig.run('@b Go.', ISOLATED)];
  const other = await createEngine(rig.host);
  onTestFinished(other.close);
  const landings = await Promise.all([
    rig.call('worktrees.land', { sessionIds: [a] }),
    other.call('worktrees.land', { sessionIds: [b] }),
  ]);
  expect(landings.flat().map(({ verdict }) => verdict.kind)).toEqual(['landed', 'landed']);
  expect(names.map((name) => rig.read(name).trim())).toEqual(names);
});

test.each([
  ['takes its own', 'mv a.bin.coppice-yours a.bin', 'agent'],
  ['makes a third', "printf '\\0both' > a.bin", 'both'],
  ['gives way', 'rm a.bin.coppice-yours', 'person'],
])('a binary conflict keeps work out until its author %s', async (_, decision, result) => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.bin': '\0old' });
  rig.model.script([shell("printf '\\0agent' > a.bin; touch b"), say('Done.'), say('Resolved.'), shell(decision)]);
  const sessionId = await rig.run('Begin.', ISOLATED);
  rig.put('a.bin', '\0person');
  const land = async () => {
    const [entry] = await rig.call('worktrees.land', { sessionIds: [sessionId] });
    await rig.idle(sessionId);
    return entry?.verdict.kind;
  };
  expect([await land(), await land(), rig.read('a.bin')]).toEqual(['conflict', 'skipped', '\0person']);
  await rig.call('sessions.send', { sessionId, text: 'Decide.' });
  await rig.idle(sessionId);
  expect([await land(), rig.read('a.bin'), rig.has('a.bin.coppice-yours')]).toEqual(['landed', `\0${result}`, false]);
  expect(rig.session(sessionId).worktree?.state).toBe('landed');
});

test.each([
  ['deleted the file that it changed', 'echo agent > a', ['rm', 'a']],
  ['made a file where it made a folder', 'mkdir b; touch b/c', ['mv', 'a', 'b']],
])('work stays out on a second Land if the person %s', async (_, command, action) => {
  const rig = await startRig(AUTO);
  initRepository(rig, { a: 'old\n' });
  rig.model.script([shell(command)]);
  const id = await rig.run('Begin.', ISOLATED);
  rig.git(...action);
  for (const kind of ['conflict', 'skipped']) {
    expect(await rig.call('worktrees.land', { sessionIds: [id] })).toMatchObject([{ verdict: { kind } }]);
    await rig.idle(id);
  }
});

test('what a command wrote under an empty submodule is named, and keeps the worktree', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, {});
  rig.git('update-index', '--add', '--cacheinfo', `160000,${rig.git('rev-parse', 'HEAD')},lib`);
  rig.git('commit', '--quiet', '--message=Submodule');
  rig.git('checkout', 'lib');
  rig.model.script([shell('echo work > lib/new.txt')]);
  const sessionId = await rig.run('Begin.', ISOLATED);
  await expect(rig.call('sessions.delete', { sessionId })).rejects.toThrow('has not landed');
  const [entry] = await rig.call('worktrees.land', { sessionIds: [sessionId] });
  expect(entry?.verdict).toMatchObject({ ignored: ['lib/new.txt'] });
  expect(readFileSync(join(rig.session(sessionId).cwd, 'lib/new.txt'), 'utf8')).toBe('work\n');
});

test('an approval does not cover what was written after it was asked for', async () => {
  const rig = await startRig({ permissions: { mode: 'ask' } });
  initRepository(rig, {});
  rig.model.script(inTurns({ lead: [isolate('a'), waitAgents(), landChanges()], a: [write('a.txt', 'shown')] }));
  const id = await rig.start();
  for (const tool of ['write_file', 'land_changes']) {
    await expect.poll(() => rig.requests()).toMatchObject([{ tool }]);
    if (tool === 'land_changes') writeFileSync(join(rig.children(id)[0]?.cwd ?? '', 'a.txt'), 'unseen');
    await rig.call('requests.answer', { requestIds: rig.requests().map(({ id }) => id), answer: { kind: 'allow' } });
  }
  await rig.idle(id);
  expect(rig.has('a.txt')).toBe(false);
  expect(rig.events(id, 'result').at(-1)?.result).toMatchObject({
    outcome: 'error',
    output: expect.stringContaining('changed after the landing was allowed'),
  });
});

test("one child's trouble keeps only that child out", async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { '.gitignore': 'node_modules/\nlocal.txt\n' });
  for (const name of ['node_modules/x.js', 'local.txt']) rig.put(name, 'mine');
  rig.model.script(
    inTurns({
      lead: [isolate('link', 'fine', 'hidden'), waitAgents(), landChanges()],
      link: [shell(`rm -r node_modules; ln -s '${rig.path('node_modules')}' node_modules; touch link`)],
      fine: [write('fine', '')],
      hidden: [shell('echo theirs > local.txt; git add -f local.txt; touch hidden')],
    }),
  );
  const id = await rig.run();
  expect(rig.events(id, 'card').map(({ card }) => card.kind === 'landing' && card.entries)).toMatchObject([
    [
      { verdict: { kind: 'skipped', why: expect.stringMatching(/in the way.* node_modules/) } },
      { verdict: { kind: 'landed' } },
      { verdict: { kind: 'skipped', why: expect.stringMatching(/in the way.* local\.txt/) } },
    ],
  ]);
  expect([...['link', 'fine', 'hidden'].map(rig.has), rig.read('local.txt')]).toEqual([false, true, false, 'mine']);
});

test("the person's landing shows progress and can be stopped, and its pass becomes the lead's", async () => {
  const rig = await startRig({ checks: [IN_SCRATCH(`[ -e "$COPPICE_HOME/../held" ] || { ${HOLD}; }`)] });
  initRepository(rig, {});
  rig.model.script(inTurns({ lead: [write('own', ''), isolate('a'), waitAgents()], a: [write('a', '')] }));
  const id = await rig.run();
  const sessionId = rig.children(id)[0]?.id ?? '';
  rig.put('later.txt', '');
  const landing = rig.call('worktrees.land', { sessionIds: [sessionId] });
  const stopped = expect(landing).rejects.toThrow('Stopped');
  await expect.poll(() => rig.has('../held')).toBe(true);
  expect(rig.session(sessionId).worktree).toMatchObject({ state: 'landing', progress: 'checking Task a' });
  await rig.call('worktrees.stopLanding', { sessionId });
  await stopped;
  expect([rig.has('a'), rig.session(sessionId).worktree]).toEqual([
    false,
    { branch: expect.any(String), state: 'open' },
  ]);

  await rig.call('worktrees.land', { sessionIds: [sessionId] });
  expect(rig.session(id).checks).toMatchObject({ state: 'passed', stale: false });
  await rig.call('checks.verify', { sessionId: id });
  expect(rig.session(id).checks?.stale).toBe(false);
});

test('work lands beside a dev server, whose worktree stays, and is unlanded again after the next edit', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, {});
  const serve = call(['shell', { command: 'sleep 600', background: true }]);
  rig.model.script([write('a', ''), serve, say('It runs.'), write('b', '')]);
  const sessionId = await rig.start('Begin.', ISOLATED);
  onTestFinished(() => rig.call('sessions.stop', { sessionId, subtree: true }));
  await expect.poll(() => rig.session(sessionId).status.kind).toBe('waiting');
  const { cwd } = rig.session(sessionId);

  await rig.call('worktrees.land', { sessionIds: [sessionId] });
  expect([rig.has('a'), existsSync(cwd), hasLanded(rig.session(sessionId))]).toEqual([true, true, true]);
  await expect(rig.call('worktrees.discard', { sessionId })).rejects.toThrow('`sleep 600` still runs');
  await rig.call('sessions.send', { sessionId, text: 'More.' });
  await expect.poll(() => hasLanded(rig.session(sessionId))).toBe(false);
});

test('work shows as landed although an ignored file keeps its worktree, and a doubled Discard works once', async () => {
  const rig = await startRig();
  initRepository(rig, { '.gitignore': '*.local\n' });
  rig.model.script([write('a', ''), write('plan.local', '')]);
  const sessionId = await rig.run('Begin.', ISOLATED);
  await rig.call('worktrees.land', { sessionIds: [sessionId] });
  expect(hasLanded(rig.session(sessionId))).toBe(true);
  await Promise.all([1, 2].map(() => rig.call('worktrees.discard', { sessionId })));
  expect([rig.session(sessionId).worktree?.state, await rig.call('worktrees.list', {})]).toEqual(['landed', []]);
});

test('the checks of a landing see a new folder outside a sparse checkout', async () => {
  const rig = await startRig({ checks: ['test -f new/a.txt && ! test -e far'] });
  initRepository(rig, { 'near/a.txt': '', 'far/a.txt': '' });
  rig.git('sparse-checkout', 'set', 'near');
  rig.model.script([write('new/a.txt', 'new')]);
  const id = await rig.run('Begin.', ISOLATED);
  rig.put('later.txt', '');
  const landing = await rig.call('worktrees.land', { sessionIds: [id] });
  expect(landing).toMatchObject([{ verdict: { kind: 'landed', files: ['new/a.txt'], checked: true } }]);
});

test('a fork of a worktree session works in a worktree of its own, on a copy of the unlanded work', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, {});
  rig.model.script(inTurns({ source: [write('a', 'source\n')], fork: [shell('echo fork >> a')] }));
  const sessionId = await rig.run('@source Go.', ISOLATED);
  const { session } = await rig.call('sessions.fork', {
    sessionId,
    index: rig.events(sessionId, 'message')[0]?.index ?? 0,
  });
  await rig.call('sessions.send', { sessionId: session.id, text: '@fork Go.' });
  await rig.idle(session.id);
  expect([rig.has('a'), readFileSync(join(rig.session(sessionId).cwd, 'a'), 'utf8')]).toEqual([false, 'source\n']);
  await rig.call('worktrees.land', { sessionIds: [session.id] });
  expect(rig.read('a')).toBe('source\nfork\n');
});

test.each(['wrapped up', 'used its tool calls'])(
  'a child that has %s gets its tools back for a conflict',
  async (how) => {
    const rig = await startRig({ subagents: { toolCalls: how === 'wrapped up' ? 9 : 1 } });
    initRepository(rig, { 'a.txt': 'old\n' });
    const wrapUp = async () => how === 'wrapped up' && rig.call('sessions.wrapUp', { sessionId: child().id });
    const read = call(['read_file', { path: 'a.txt' }]);
    const resolve = call(['edit_file', { path: 'a.txt', old_text: '=======\n', new_text: 'resolving\n' }]);
    rig.model.script(({ who, step, heard }) => {
      if (who === 'lead') return step === 0 ? isolate('kid') : undefined;
      if (step === 0) return call(['edit_file', { path: 'a.txt', old_text: 'old', new_text: 'kid' }]);
      if (step === 1 && how === 'wrapped up') return wrapUp().then(() => read);
      return heard.includes('conflict') && heard.match(/Changed a\.txt/g).length === 1 ? resolve : undefined;
    });
    const child = () => rig.engine.core.store.all()[1];
    const lead = await rig.run();
    rig.put('a.txt', 'mine\n');
    await rig.call('worktrees.land', { sessionIds: [child().id] });
    await rig.idle(lead);
    expect(readFileSync(join(child().cwd, 'a.txt'), 'utf8')).toContain('resolving');
    const titles = rig.events(lead, 'message').map(({ message }) => message.title);
    expect(titles).toContain('You tried to land changes');
  },
);
