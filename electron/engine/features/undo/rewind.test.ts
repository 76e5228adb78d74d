import fs, { appendFileSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { edit, initRepository, inTurns, numbered, shell, waitAgents, write } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { call, delegate, say } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;

async function previewOf(rig: Rig, sessionId: string, promptsBack = 0) {
  const index = (await rig.call('transcript.prompts', { sessionId }))[promptsBack]?.index ?? -1;
  const files = await rig.call('rewind.preview', { sessionId, index });
  const apply = (chosen = files.filter(({ doubt }) => !doubt)) =>
    rig.call('rewind.apply', { sessionId, index, files: chosen });
  return { files, apply, doubts: Object.fromEntries(files.map(({ path, doubt }) => [path, doubt])) };
}

test('a rewind takes back one session, keeps what a sibling and the person did to the same file, and can be redone', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': numbered(), 'b.txt': 'old\n', 'mine.txt': 'old\n' });
  rig.model.script(
    inTurns({
      lead: [call(delegate('one'), delegate('two')), waitAgents()],
      one: [
        write('new/file.txt', 'x'),
        edit('b.txt', 'old', 'one'),
        shell('echo made > made.txt'),
        say('Done.'),
        edit('a.txt', 'line 5\n', 'one\n'),
      ],
      two: [say('Done.'), edit('a.txt', 'line 15\n', 'two\n')],
    }),
  );
  const id = await rig.run();
  const [one = '', two = ''] = rig.children(id).map((child) => child.id);
  for (const sessionId of [one, two]) {
    await rig.call('sessions.send', { sessionId, text: 'More.' });
    await rig.idle(id);
  }
  rig.put('a.txt', numbered({ 5: 'one', 15: 'two', 25: 'person' }));
  rig.put('b.txt', 'person\n');
  rig.put('mine.txt', 'person\n');
  await rig.restart();
  rig.git('gc', '--quiet', '--prune=now');

  expect((await previewOf(rig, one)).doubts).toEqual({
    'a.txt': undefined,
    'b.txt': 'unattributed',
    'mine.txt': 'unattributed',
  });
  const preview = await previewOf(rig, one, 1);
  expect(preview.doubts).toEqual({
    'a.txt': undefined,
    'new/file.txt': undefined,
    'b.txt': 'overlap',
    'made.txt': 'command',
    'mine.txt': 'unattributed',
  });
  await preview.apply();
  expect(rig.read('a.txt')).toBe(numbered({ 15: 'two', 25: 'person' }));
  expect([rig.has('new'), rig.read('b.txt'), rig.has('made.txt'), rig.read('mine.txt')]).toEqual([
    false,
    'person\n',
    true,
    'person\n',
  ]);
  expect(rig.git('log', '--all', '--format=%s')).toBe('Start');

  rig.put('a.txt', numbered({ 15: 'two', 25: 'person again' }));
  await rig.call('rewind.redo', { sessionId: one });
  expect([rig.read('a.txt'), rig.read('new/file.txt')]).toEqual([
    numbered({ 5: 'one', 15: 'two', 25: 'person again' }),
    'x',
  ]);
  expect(rig.session(one).redo).toBeUndefined();
});

test('a doubtful file is rewound only as the person saw it, and their lines come back with a redo', async () => {
  const rig = await startRig();
  initRepository(rig, { 'a.txt': 'old\n' });
  rig.model.script([edit('a.txt', 'old', 'agent')]);
  const id = await rig.run();
  rig.put('a.txt', 'person\n');
  const outdated = await previewOf(rig, id);
  rig.put('a.txt', 'person again\n');
  await expect(outdated.apply(outdated.files)).rejects.toThrow('a.txt has changed since it was shown');

  const preview = await previewOf(rig, id);
  await preview.apply(preview.files);
  expect(rig.read('a.txt')).toBe('old\n');
  await rig.call('rewind.redo', { sessionId: id });
  expect(rig.read('a.txt')).toBe('person again\n');
});

test('a session that only reads writes nothing to the repository', async () => {
  const rig = await startRig();
  initRepository(rig, { 'a.txt': 'a' });
  rig.put('untracked.txt', 'b');
  const objects = rig.git('count-objects');
  rig.model.script([call(['read_file', { path: 'a.txt' }]), shell('git log | head -1')]);
  await rig.run();
  expect([rig.git('count-objects'), rig.git('for-each-ref', 'refs/coppice')]).toEqual([objects, '']);
});

test('outside a repository edits are still reviewed and rewound, and the folder gains nothing', async () => {
  const rig = await startRig();
  rig.put('a.txt', 'old\r\n');
  rig.model.script([edit('a.txt', 'old', 'new'), write('b.txt', 'b')]);
  const id = await rig.run();
  expect(await rig.call('changes.list', { sessionId: id })).toMatchObject({
    place: 'folder',
    files: [{ added: 1, removed: 1 }, { change: 'added' }],
  });
  await (await previewOf(rig, id)).apply();
  expect([readdirSync(rig.project), rig.read('a.txt')]).toEqual([['a.txt'], 'old\r\n']);
});

test('a project in a sub-folder of its repository survives the rewind of its only file', async () => {
  const rig = await startRig();
  initRepository(rig, {});
  mkdirSync(rig.path('packages/new'), { recursive: true });
  rig.model.script([write('src/a.txt', 'a')]);
  await (await previewOf(rig, await rig.run('Begin.', { project: rig.path('packages/new') }))).apply();
  expect(readdirSync(rig.path('packages/new'))).toEqual([]);
});

test('a further edit of a file starts one git process, and a command that changes nothing two', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': numbered() });
  rig.put('../trace', '');
  rig.git('config', '--global', 'trace2.normalTarget', join(rig.root, 'trace'));
  const started: number[] = [];
  const steps = [
    edit('a.txt', 'line 5\n', 'x\n'),
    edit('a.txt', 'line 6\n', 'y\n'),
    shell('node -e 0'),
    shell('node -e 1'),
  ];
  rig.model.script(({ step }) => {
    started.push(rig.read('../trace').match(/ start /g)?.length ?? 0);
    rig.put('../trace', '');
    return steps[step];
  });
  const id = await rig.run();
  expect([started[2], started[4]]).toEqual([1, 2]);
  await (await previewOf(rig, id)).apply();
  expect(rig.read('a.txt')).toBe(numbered());
});

test('a doubled Rewind or Redo happens once, and loses no line', async () => {
  const rig = await startRig(AUTO);
  const names = Array.from({ length: 20 }, (_, at) => `f${at}`);
  initRepository(rig, Object.fromEntries(names.map((name) => [name, numbered({ 1: name })])));
  rig.model.script([write('first', 'x'), shell('for f in f?*; do [ $f = first ] || echo agent >> $f; done')]);
  const sessionId = await rig.run();
  const earlier = await previewOf(rig, sessionId);
  await earlier.apply();
  const { files, apply } = await previewOf(rig, sessionId);
  const rewinds = await Promise.allSettled([apply(files), apply(files)]);
  expect(rewinds.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  rig.put('f7', numbered({ 1: 'f7', 9: 'mine' }));

  await Promise.all([rig.call('rewind.redo', { sessionId }), rig.call('rewind.redo', { sessionId })]);
  expect(names.map((name) => rig.read(name))).toEqual(
    names.map((name) => `${numbered({ 1: name, ...(name === 'f7' && { 9: 'mine' }) })}agent\n`),
  );
  expect([rig.has('first'), rig.session(sessionId).redo]).toEqual([false, 'Rewound 1 file']);
});

test('large files are not stored around commands, and the person is told what a rewind leaves out', async () => {
  const rig = await startRig(AUTO);
  const large = Buffer.alloc(11 * 2 ** 20);
  initRepository(rig, { 'tracked.db': large });
  rig.put('dev.db', large);
  rig.put('grows.log', 'small\n');
  const append = shell('echo x >> dev.db; echo x >> tracked.db; cat dev.db >> grows.log; echo x >> a.txt');
  rig.model.script([append, append]);
  const id = await rig.run();
  expect((await previewOf(rig, id)).files.map(({ path }) => path)).toEqual(['a.txt']);
  const sizes = rig.git('cat-file', '--batch-all-objects', '--batch-check=%(objectsize)').split('\n');
  expect(sizes.filter((size) => Number(size) > 2 ** 20)).toEqual([String(large.length)]);
  expect(rig.events(id, 'notice').map(({ text }) => text)).toEqual([
    'Rewind leaves out files over 10 MB, so it cannot take back the changes to dev.db, grows.log, tracked.db.',
  ]);
});

test.each(['just before', 'just after'])("a save %s an edit is not taken for the agent's work", async (when) => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': numbered() });
  const save = () => appendFileSync(rig.path('a.txt'), 'mine\n');
  const { renameSync } = fs;
  const renames = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    renameSync(from, to);
    if (when === 'just after' && String(to) === rig.path('a.txt')) queueMicrotask(save);
  });
  onTestFinished(() => renames.mockRestore());
  rig.engine.core.store.onEvent(({ type }) => when === 'just before' && type === 'call' && save());
  rig.model.script([edit('a.txt', 'line 5\n', 'five\n')]);
  const sessionId = await rig.run();
  expect(rig.read('a.txt')).toBe(`${numbered({ 5: 'five' })}mine\n`);
  expect((await previewOf(rig, sessionId)).doubts).toEqual({ 'a.txt': 'overlap' });
});
