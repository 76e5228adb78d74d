import { expect, test } from 'vitest';
import {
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
import { say } from '#testing/scripted-model.ts';

test("an agent that cleans its worktree with git takes neither the person's uncommitted work nor their stash along", async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': numbered(), 'b.txt': 'old\n' });
  rig.put('b.txt', 'stashed\n');
  rig.git('stash');
  rig.put('a.txt', numbered({ 25: 'mine' }));
  for (const name of ['b.txt', 'notes.txt', 'draft.txt']) rig.put(name, 'mine\n');
  rig.model.script([
    shell('rm draft.txt; git stash list'),
    shell('git -C . stash drop'),
    shell('git reset -q --hard && git clean -qfd && echo new > new.txt'),
    edit('a.txt', 'line 5\n', 'agent\n'),
  ]);
  const sessionId = await rig.run('Begin.', { isolation: 'worktree' });
  const { files } = await rig.call('changes.list', { sessionId });
  await rig.call('worktrees.land', { sessionIds: [sessionId] });

  expect(rig.read('a.txt')).toBe(numbered({ 5: 'agent', 25: 'mine' }));
  expect(['b.txt', 'notes.txt', 'new.txt'].map(rig.read)).toEqual(['mine\n', 'mine\n', 'new\n']);
  expect([rig.has('draft.txt'), rig.git('show', 'stash:b.txt')]).toEqual([false, 'stashed']);
  expect(files.map(({ path }) => path)).toEqual(['a.txt', 'draft.txt', 'new.txt']);
});

test('what the checks write in worktrees neither collides nor lands', async () => {
  const rig = await startRig({ checks: ['pwd > report.txt'] });
  initRepository(rig, {});
  rig.model.script(
    inTurns({ lead: [isolate('a', 'b'), waitAgents(), landChanges()], a: [write('a', '')], b: [write('b', '')] }),
  );
  await rig.run();
  expect(rig.model.of('lead').at(-2)?.results[0]).not.toContain('stale');
  expect(rig.model.of('lead').at(-1)?.results[0]).toMatch(/checks passed\. Files: a\n.*checks passed\. Files: b$/);
});

test('a file that an agent wrote and only then ignored keeps its worktree', async () => {
  const rig = await startRig();
  initRepository(rig, {});
  rig.model.script([write('plan.local', 'work'), write('.gitignore', '*.local\n')]);
  const sessionId = await rig.run('Begin.', { isolation: 'worktree' });
  const [entry] = await rig.call('worktrees.land', { sessionIds: [sessionId] });
  expect(entry?.verdict).toMatchObject({ files: ['.gitignore'], ignored: ['plan.local'] });
  expect(rig.session(sessionId).worktree?.state).toBe('open');
});

test('a lead hears of work that its subagent left unlanded further down', async () => {
  const rig = await startRig();
  rig.git('init', '--quiet');
  rig.git('init', '--quiet', 'nested');
  rig.model.script(
    inTurns({
      lead: [isolate('kid'), waitAgents(), landChanges()],
      kid: [isolate('grandkid'), waitAgents()],
      grandkid: [write('deep.txt', 'deep\n')],
    }),
  );
  const id = await rig.run();
  const grandkid = rig.children(rig.children(id)[0]?.id ?? '')[0]?.id ?? '';
  expect(rig.model.of('lead').at(-1)?.results[0]).toContain(`Task grandkid (${grandkid})`);
  await rig.call('worktrees.land', { sessionIds: [grandkid] });
  expect(rig.read('deep.txt')).toBe('deep\n');
});

test.each([
  ['input', '\r\n'],
  ['true', '\n'],
])('with core.autocrlf=%s a landed file keeps the line ends that it had on disk', async (autocrlf, end) => {
  const rig = await startRig();
  initRepository(rig, {});
  rig.git('config', 'core.autocrlf', autocrlf);
  rig.put('a.txt', `one${end}two${end}`);
  rig.model.script([edit('a.txt', 'two', 'three')]);
  await rig.call('worktrees.land', { sessionIds: [await rig.run('Begin.', { isolation: 'worktree' })] });
  expect(rig.read('a.txt')).toBe(`one${end}three${end}`);
});

test('work lands in a sub-folder project on a detached HEAD, in mid-merge and with no user name', async () => {
  const rig = await startRig({ checks: ['test -f b.txt'] });
  initRepository(rig, { 'app/a.txt': 'old\n' });
  for (const side of ['left', 'right']) {
    rig.git('checkout', '--quiet', '--detach', 'main');
    rig.put('app/a.txt', `${side}\n`);
    rig.git('commit', '--quiet', '--all', `--message=${side}`);
    rig.git('tag', side);
  }
  expect(() => rig.git('merge', 'left')).toThrow();
  rig.put('../user/.gitconfig', '[user]\nuseConfigOnly = true\n');
  const merging = () => [rig.read('app/a.txt'), rig.git('ls-files', '--stage'), rig.git('rev-parse', 'MERGE_HEAD')];
  const before = merging();
  rig.model.script([write('b.txt', 'b\n')]);
  const sessionId = await rig.run('Begin.', { project: rig.path('app'), isolation: 'worktree' });
  rig.put('app/later.txt', 'mine\n');
  await rig.call('worktrees.land', { sessionIds: [sessionId] });
  expect([rig.read('app/b.txt'), rig.read('app/later.txt'), merging()]).toEqual(['b\n', 'mine\n', before]);
});

test("a subagent's commits, with the person's work in them, go once it has landed, unless it left them behind", async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, {});
  rig.put('diary.txt', 'private\n');
  rig.model.script(
    inTurns({
      lead: [isolate('all', 'away'), waitAgents(), landChanges()],
      all: [shell('touch a; git add -A; git commit -qm All')],
      away: [shell('touch b; git add b; git commit -qm Away; git checkout -q --detach HEAD~')],
    }),
  );
  await rig.run();
  expect([rig.has('a'), rig.read('diary.txt')]).toEqual([true, 'private\n']);
  expect(rig.git('log', '--all', '--topo-order', '--format=%s')).toBe('Away\nStart');
});

test('a subagent that changed nothing says so, until it does', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, {});
  rig.model.script(
    inTurns({ lead: [isolate('a'), waitAgents()], a: [shell('touch b; rm b'), say('Fine.'), write('a', '')] }),
  );
  const [{ id: sessionId, worktree }] = rig.children(await rig.run());
  expect(worktree?.unchanged).toBe(true);
  expect(rig.model.of('lead').at(-1)?.heard).toContain('It changed no file');
  await rig.call('sessions.send', { sessionId, text: 'More.' });
  await rig.idle(sessionId);
  expect(rig.session(sessionId).worktree?.unchanged).toBeUndefined();
});
