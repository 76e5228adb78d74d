import { expect, test } from 'vitest';
import { initRepository } from '#testing/repository.ts';
import { startRig } from '#testing/rig.ts';
import { call, delegate } from '#testing/scripted-model.ts';

const EDITS = { permissions: { mode: 'edits' } };
const TOUCH: [string, object] = ['shell', { command: 'touch made' }];

test('"always allow" frees the identical requests that wait, and leaves the others waiting', async () => {
  const rig = await startRig(EDITS);
  rig.model.script(({ who, step }) => {
    if (step > 0) return undefined;
    if (who === 'lead') return call(delegate('a'), delegate('b'), delegate('c'));
    return call(who === 'c' ? ['shell', { command: 'mkdir other' }] : TOUCH);
  });
  const id = await rig.start();
  await expect.poll(() => rig.requests().length).toBe(3);
  const first = rig.requests().find((request) => request.kind === 'approval' && request.subject === 'touch made');
  expect(first).toMatchObject({ verb: 'run', always: { label: 'touch' } });
  await rig.call('requests.answer', { requestIds: [first?.id ?? ''], answer: { kind: 'allow', always: true } });
  await expect.poll(rig.requests).toMatchObject([{ subject: 'mkdir other' }]);

  await rig.call('requests.answer', {
    requestIds: rig.requests().map(({ id }) => id),
    answer: { kind: 'deny', reason: 'Use src.' },
  });
  await rig.idle(id);
  expect([rig.has('made'), rig.has('other')]).toEqual([true, false]);
  expect(rig.model.of('b')[1]?.results[0]).toContain('Exit code 0');
  expect(rig.model.of('c')[1]?.results[0]).toContain('Use src.');
});

test("an edit waits with its diff, and goes ahead when the root's mode is loosened", async () => {
  const rig = await startRig({ permissions: { mode: 'ask' } });
  rig.put('a.txt', 'one\n');
  const edit = call(['edit_file', { path: 'a.txt', old_text: 'one', new_text: 'two' }]);
  rig.model.script(({ who, step }) => (step > 0 ? undefined : who === 'lead' ? call(delegate('a')) : edit));
  const id = await rig.start();
  await expect.poll(rig.requests).toMatchObject([{ verb: 'edit', diffs: [{ patch: '@@ -1,1 +1,1 @@\n-one\n+two' }] }]);
  expect(rig.read('a.txt')).toBe('one\n');
  await rig.call('sessions.update', { sessionId: id, mode: 'edits' });
  await rig.idle(id);
  expect(rig.read('a.txt')).toBe('two\n');
});

test('with nobody to ask, a call is refused at once and no secret gets out through a search or a missed edit', async () => {
  const rig = await startRig(EDITS, { answers: 'nothing' });
  rig.put('.env', 'TOKEN=hunter2\n');
  rig.put('a.ts', 'use(TOKEN)\n');
  rig.model.script([
    call(
      TOUCH,
      ['search_code', { pattern: 'TOKEN' }],
      ['edit_file', { path: '.env', old_text: 'TOKEN=x', new_text: '' }],
    ),
  ]);
  await rig.run();
  const { results, heard } = rig.model.of('lead')[1] ?? {};
  expect(results).toEqual([expect.stringContaining('--auto'), 'a.ts:1:use(TOKEN)', expect.stringContaining('--auto')]);
  expect(heard).not.toContain('hunter2');
  expect(rig.has('made')).toBe(false);
});

test('a search asks before it shows a secret, and never shows a denied file', async () => {
  const rig = await startRig({ permissions: { mode: 'edits', rules: [{ action: 'deny', path: 'private' }] } });
  for (const name of ['.env', 'a.ts', 'private/b.ts']) rig.put(name, 'TOKEN\n');
  const search: [string, object] = ['search_code', { pattern: 'TOKEN' }];
  rig.model.script([call(search), call(search, ['list_files', {}])]);
  const id = await rig.start();
  for (const kind of ['deny', 'allow'] as const) {
    await expect.poll(rig.requests).toMatchObject([{ verb: 'read', subject: '.env' }]);
    await rig.call('requests.answer', { requestIds: rig.requests().map(({ id }) => id), answer: { kind } });
  }
  await rig.idle(id);
  expect(rig.model.of('lead')[1]?.results[0]).toMatch(/^a\.ts:1:TOKEN\n\[Protected files were left out/);
  expect(rig.model.of('lead')[2]?.results).toEqual(['.env:1:TOKEN\na.ts:1:TOKEN', '.env\na.ts']);
});

test("in auto too, a session in another folder than its project's cannot write to the project", async () => {
  const rig = await startRig();
  rig.put('../worktree/a.txt', 'one\n');
  const { id } = await rig.call('sessions.create', { project: rig.project });
  rig.engine.core.store.set(id, { key: 'cwd', value: rig.path('../worktree') });
  rig.model.script([
    call(['write_file', { path: rig.path('b.txt'), content: 'x' }], ['write_file', { path: 'b.txt', content: 'x' }]),
  ]);
  await rig.call('sessions.send', { sessionId: id, text: 'Go.' });
  await rig.idle(id);
  expect(rig.model.of('lead')[1]?.results[0]).toContain('another checkout');
  expect([rig.has('b.txt'), rig.has('../worktree/b.txt')]).toEqual([false, true]);
});

const commands = (...lines: string[]) => call(...lines.map((command): [string, object] => ['shell', { command }]));

test('git shows no denied file, secret or token that a command does not name', async () => {
  const rules = [{ action: 'deny', path: 'private' }];
  const rig = await startRig({ permissions: { mode: 'edits', rules } }, { answers: 'nothing' });
  initRepository(rig, { 'private/p.txt': 'HIDDEN 1\n', 'secrets.yaml': 'old\n', 'src/a.ts': 'old\n' });
  for (const name of ['private/p.txt', 'secrets.yaml']) rig.put(name, 'HIDDEN 2\n');
  rig.put('src/a.ts', 'visible\n');
  rig.git('remote', 'add', 'origin', 'https://me:HIDDEN@example.invalid/a.git');
  const refused = [
    'git diff',
    "git diff -- ':!private'",
    'cd src && git diff --stat -p',
    'git show',
    'git log -p --oneline',
    'git status -vv',
    'git remote -v',
    'cat .git/config',
    'grep -r HIDDEN .git',
  ];
  const free = ['git diff src', "git diff -- ':!private' ':!secrets.yaml'", 'git diff --stat', 'git log', 'git remote'];
  rig.model.script([commands(...refused, ...free), call(['read_file', { path: '.git/config' }])]);
  await rig.run();
  const results = rig.model.of('lead')[1]?.results ?? [];
  expect([...refused, ...free].filter((_, at) => results[at]?.startsWith('Refused'))).toEqual(refused);
  expect(results[0]).toContain('It would show private/p.txt');
  expect(results[refused.length + 1]).toContain('+visible');
  expect(rig.model.of('lead')[2]?.heard).not.toMatch(/HIDDEN[ @]\w/);
});

test("a hook under core.hooksPath is guarded as git's own folder is", async () => {
  const rules = [{ action: 'allow', command: 'rm' }];
  const rig = await startRig({ permissions: { mode: 'edits', rules } }, { answers: 'nothing' });
  initRepository(rig, { 'tools/hooks/pre-commit': 'true\n' });
  rig.git('config', 'core.hooksPath', 'tools/hooks');
  const write = (path: string): [string, object] => ['write_file', { path, content: 'x' }];
  rig.model.script([call(write('tools/hooks/pre-push'), ['shell', { command: 'rm -r tools' }], write('tools/a.sh'))]);
  await rig.run();
  expect(['hooks/pre-push', 'hooks/pre-commit', 'a.sh'].map((name) => rig.has(`tools/${name}`))).toEqual([
    false,
    true,
    true,
  ]);
});

test('an edited rule is stored in place of the offer, and one for a tree holds only there and goes with it', async () => {
  const rig = await startRig(EDITS);
  rig.model.script([commands('mkdir -p a', 'mkdir -p b', 'mkdir c')]);
  const id = await rig.start();
  await expect.poll(rig.requests).toMatchObject([{ subject: 'mkdir -p a' }]);
  await rig.call('requests.answer', {
    requestIds: rig.requests().map(({ id }) => id),
    answer: { kind: 'allow', always: true, thisTree: true, rules: [{ action: 'allow', command: 'mkdir -p' }] },
  });
  await expect.poll(rig.requests).toMatchObject([{ subject: 'mkdir c' }]);
  const other = await rig.start();
  await expect.poll(() => rig.session(other).requests).toMatchObject([{ subject: 'mkdir -p a' }]);

  const remembered = async () => (await rig.call('settings.get', { project: rig.project })).remembered;
  expect(await remembered()).toEqual([{ action: 'allow', command: 'mkdir -p', tree: id }]);
  await rig.call('sessions.delete', { sessionId: id });
  expect(await remembered()).toEqual([]);
});
