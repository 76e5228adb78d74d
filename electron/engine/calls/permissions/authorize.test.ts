import { expect, test } from 'vitest';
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
