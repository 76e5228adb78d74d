import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  after,
  edit,
  initRepository,
  inTurns,
  isolate,
  landChanges,
  numbered,
  shell,
  waitAgents,
  write,
} from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { barrier, say } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;
const landAll = (rig: Rig, id: string, unchecked?: boolean) =>
  rig.call('worktrees.land', { sessionIds: rig.children(id).map((child) => child.id), unchecked });

test('five children edit in parallel and all land on a dirty checkout, whose work, index and stash survive', async () => {
  const rig = await startRig({ ...AUTO, checks: ['test -f notes.txt'] });
  initRepository(rig, { 'shared.txt': numbered(), 'staged.txt': 'old\n', 'gone.txt': 'x\n' });
  rig.put('staged.txt', 'stashed\n');
  rig.git('stash');
  rig.put('staged.txt', 'staged\n');
  rig.git('add', 'staged.txt');
  rig.put('staged.txt', 'staged\nand more\n');
  rig.put('shared.txt', numbered({ 30: 'mine' }));
  rig.put('notes.txt', 'untracked\n');
  const untouched = () => [
    readFileSync(rig.path('.git/index')),
    rig.git('stash', 'list'),
    rig.git('log', '--all', '--format=%H'),
  ];
  const before = untouched();

  const together = barrier(5);
  const names = ['a', 'b', 'c', 'd', 'e'];
  const work = (name: string, at: number) => [
    after(together, edit('shared.txt', `line ${at * 5 + 3}\n`, `by ${name}\n`)),
    shell(`cat notes.txt > ${name}.txt; rm gone.txt`),
  ];
  const children = Object.fromEntries(names.map((name, at) => [name, work(name, at)]));
  rig.model.script(inTurns({ lead: [isolate(...names), waitAgents(), landChanges()], ...children }));
  const id = await rig.start();
  // Hundreds of git commands, which is slow on a busy machine.
  await expect.poll(() => rig.session(id).status.kind, { timeout: 150_000 }).toBe('done');

  expect(
    rig.model
      .of('lead')
      .at(-1)
      ?.results[0]?.match(/Landed \d files, checks passed/g),
  ).toHaveLength(5);
  expect(rig.read('shared.txt')).toBe(
    numbered({ 3: 'by a', 8: 'by b', 13: 'by c', 18: 'by d', 23: 'by e', 30: 'mine' }),
  );
  expect(names.map((name) => rig.read(`${name}.txt`))).toEqual(names.map(() => 'untracked\n'));
  expect([rig.read('staged.txt'), rig.has('gone.txt')]).toEqual(['staged\nand more\n', false]);
  expect(untouched()).toEqual(before);
  expect(readdirSync(join(rig.home, 'worktrees'))).toEqual([]);
  expect(rig.git('branch', '--format=%(refname:short)')).toBe('main');
  expect(rig.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(rig.children(id).map(({ worktree, cwd }) => [worktree?.state, cwd])).toEqual(
    names.map(() => ['landed', rig.project]),
  );
  expect(rig.session(id).checks).toMatchObject({ state: 'passed', stale: false });
  const { files } = await rig.call('changes.list', { sessionId: id });
  expect(files.find(({ path }) => path === 'shared.txt')).toMatchObject({ added: 5, removed: 5 });
  expect(rig.git('fsck', '--no-dangling')).toBe('');
}, 180_000);

test('of two that pass alone and fail together the first lands, and the second is told why and lands once mended', async () => {
  const rig = await startRig({
    ...AUTO,
    checks: ['if [ $(cat *.port | sort | uniq -d) ]; then echo "port taken twice"; exit 1; fi'],
  });
  initRepository(rig, { 'web.port': '80\n' });
  rig.model.script(
    inTurns({
      lead: [isolate('first', 'second'), waitAgents()],
      first: [write('first.port', '81\n')],
      second: [write('second.port', '81\n'), say('Done.'), shell('expr $(cat first.port) + 1 > second.port')],
    }),
  );
  const id = await rig.run();
  expect(rig.children(id).map(({ checks }) => checks?.state)).toEqual(['passed', 'passed']);

  const [first, second] = await landAll(rig, id);
  expect(first?.verdict).toEqual({ kind: 'landed', files: ['first.port'], checked: true });
  expect(second?.verdict).toMatchObject({ kind: 'broke', after: ['Task first'], failedBefore: false });
  expect([rig.has('first.port'), rig.has('second.port')]).toEqual([true, false]);
  await rig.idle(id);
  expect(rig.model.of('second').at(-1)?.heard).toMatch(
    /fails together with Task first[\s\S]*port taken twice\nExit code 1/,
  );

  expect((await landAll(rig, id)).map(({ verdict }) => verdict.kind)).toEqual(['skipped', 'landed']);
  expect(rig.read('second.port')).toBe('82\n');
});

test('a conflict goes back to its author with markers, which never land', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': numbered() });
  rig.model.script(
    inTurns({
      lead: [isolate('one', 'two'), waitAgents(), landChanges()],
      one: [edit('a.txt', 'line 5\n', 'one\n')],
      two: [
        edit('a.txt', 'line 5\n', 'two\n'),
        say('Done.'),
        say('Resolved, honestly.'),
        shell("sed -i.bak '/^[<=>]\\{7\\}/d' a.txt; rm a.txt.bak"),
      ],
    }),
  );
  const id = await rig.run();
  const two = rig.children(id)[1]?.id ?? '';
  expect(rig.read('a.txt')).toBe(numbered({ 5: 'one' }));
  expect(rig.model.of('two').at(-1)?.heard).toContain('conflicts with Task one in a.txt');
  expect((await landAll(rig, id))[1]?.verdict).toEqual({
    kind: 'skipped',
    why: 'conflict markers are still in a.txt.',
  });

  await rig.call('sessions.send', { sessionId: two, text: 'Really resolve it.' });
  await rig.idle(id);
  await landAll(rig, id);
  expect(rig.read('a.txt')).toBe(numbered({ 5: 'two\none' }));
});

test('parts that pass only as a whole land together', async () => {
  const rig = await startRig({ checks: ['test -f left && test -f right'] });
  initRepository(rig, {});
  rig.model.script(
    inTurns({
      lead: [isolate('l', 'r'), waitAgents(), landChanges()],
      l: [write('left', '')],
      r: [write('right', '')],
    }),
  );
  await rig.run();
  expect([rig.has('left'), rig.has('right')]).toEqual([true, true]);
});

test('what the person edits while the checks run is merged, and stops the landing where it clashes', async () => {
  const rig = await startRig();
  initRepository(rig, { 'a.txt': numbered() });
  rig.model.script([edit('a.txt', 'line 5\n', 'agent\n')]);
  const id = await rig.run('Begin.', { isolation: 'worktree' });
  const personEdits = async (line: number) => {
    rig.put('../typed.txt', numbered({ [line]: 'person' }));
    rig.configure({ model: 'scripted', checks: [`cp '${rig.root}/typed.txt' '${rig.path('a.txt')}' # ${line}`] });
    await expect.poll(() => rig.engine.core.config.settings(rig.project).checks[0]).toMatch(`# ${line}`);
  };

  await personEdits(5);
  await expect(rig.call('worktrees.land', { sessionIds: [id] })).rejects.toThrow('a.txt changed while the checks ran');
  expect([rig.read('a.txt'), rig.session(id).worktree?.state]).toEqual([numbered({ 5: 'person' }), 'open']);

  rig.put('a.txt', numbered());
  await personEdits(20);
  const [entry] = await rig.call('worktrees.land', { sessionIds: [id] });
  expect(entry?.verdict).toMatchObject({ kind: 'landed', editedSince: ['a.txt'] });
  expect(rig.read('a.txt')).toBe(numbered({ 5: 'agent', 20: 'person' }));
});

test('files that git does not show are never overwritten or deleted', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { '.gitignore': 'local.txt\n', 'quiet.txt': 'old\n', 'doomed.txt': 'x\n' });
  rig.put('local.txt', 'mine\n');
  rig.put('notes.txt', 'mine\n');
  rig.git('update-index', '--assume-unchanged', 'quiet.txt');
  rig.put('quiet.txt', 'mine\n');
  rig.model.script(
    inTurns({
      a: [shell('rm doomed.txt; : > .gitignore; echo theirs > local.txt')],
      b: [shell('echo theirs > quiet.txt')],
      c: [shell('echo notes.txt >> .gitignore; git reset -q')],
      d: [shell('git init -q nested; echo work > nested/file')],
    }),
  );
  const land = async (name: string) =>
    rig.call('worktrees.land', { sessionIds: [await rig.run(`@${name} Go.`, { isolation: 'worktree' })] });

  await expect(land('a')).rejects.toThrow('No file was changed: other changes are in the way, in local.txt');
  await expect(land('b')).rejects.toThrow('in the way, in quiet.txt');
  expect((await land('c'))[0]?.verdict).toMatchObject({ files: ['.gitignore'] });
  expect((await land('d'))[0]?.verdict).toMatchObject({ kind: 'skipped', why: expect.stringContaining('nested') });
  expect(['local.txt', 'quiet.txt', 'notes.txt', 'doomed.txt'].map(rig.read)).toEqual([
    'mine\n',
    'mine\n',
    'mine\n',
    'x\n',
  ]);
  expect(await rig.call('worktrees.list', {})).toHaveLength(3);
});

test('a worktree is kept for an ignored file that its agent wrote, and a branch for its commits', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { '.gitignore': '*.local\n' });
  rig.model.script([write('plan.local', 'work'), shell('touch cache.local a.txt; git add .; git commit -qm Mine')]);
  const sessionId = await rig.run('Begin.', { isolation: 'worktree' });
  const [entry] = await rig.call('worktrees.land', { sessionIds: [sessionId] });
  expect(entry?.verdict).toMatchObject({ kind: 'landed', files: ['a.txt'], ignored: ['plan.local'] });
  await expect(rig.call('sessions.delete', { sessionId })).rejects.toThrow('has not landed');
  await rig.call('worktrees.discard', { sessionId });
  expect(rig.git('log', '-1', '--format=%s', rig.session(sessionId).worktree?.branch ?? '')).toBe('Mine');
});

test('odd names, bytes, links, modes and swapped files and folders land exactly', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'was-file': 'x', 'was-folder/inner': 'x', 'private.txt': 'a\r\n', 'run.sh': 'x' });
  rig.put('.gitattributes', '* text=auto\n');
  chmodSync(rig.path('private.txt'), 0o600);
  const steps = [
    'rm -r was-file was-folder; mkdir was-file; echo in > was-file/inner; echo file > was-folder',
    "printf 'b\\r\\n' >> private.txt; chmod +x run.sh; ln -s run.sh link",
    "printf '\\0\\377' > ':(top) \"é\" *.bin'",
  ];
  rig.model.script([shell(steps.join('; '))]);
  const id = await rig.run('Begin.', { isolation: 'worktree' });
  const { files } = await rig.call('changes.list', { sessionId: id });
  expect(files.flatMap(({ opaque }) => opaque ?? [])).toEqual(['binary', 'mode']);
  await rig.call('worktrees.land', { sessionIds: [id] });

  expect(['was-file/inner', 'was-folder', 'private.txt'].map(rig.read)).toEqual(['in\n', 'file\n', 'a\r\nb\r\n']);
  expect([...readFileSync(rig.path(':(top) "é" *.bin'))]).toEqual([0, 255]);
  expect(readlinkSync(rig.path('link'))).toBe('run.sh');
  expect([statSync(rig.path('private.txt')).mode & 0o777, statSync(rig.path('run.sh')).mode & 0o100]).toEqual([
    0o600, 0o100,
  ]);
  expect(existsSync(rig.path('.coppice-incoming'))).toBe(false);
});

test('in the mode that asks before edits, landing asks too and shows its diff', async () => {
  const rig = await startRig({ permissions: { mode: 'ask' } });
  initRepository(rig, {});
  rig.model.script(inTurns({ lead: [isolate('a'), waitAgents(), landChanges()], a: [write('a.txt', 'new\n')] }));
  const id = await rig.start();
  for (const [tool, kind] of [
    ['write_file', 'allow'],
    ['land_changes', 'deny'],
  ] as const) {
    await expect.poll(() => rig.requests()).toMatchObject([{ tool, diffs: [{ added: 1 }] }]);
    await rig.call('requests.answer', { requestIds: rig.requests().map((request) => request.id), answer: { kind } });
  }
  await rig.idle(id);
  expect([rig.has('a.txt'), rig.children(id)[0]?.worktree?.state]).toEqual([false, 'open']);
});
