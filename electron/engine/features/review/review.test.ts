import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { edit, initRepository, numbered, shell, write } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { put } from '#testing/scratch.ts';
import { say } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;
const filesOf = async (rig: Rig, sessionId: string) => (await rig.call('changes.list', { sessionId })).files;
const commit = async (rig: Rig, sessionId: string, message = 'Do the work') =>
  rig.call('changes.commit', { sessionId, message, files: await filesOf(rig, sessionId) });

function putScript(path: string, script: string) {
  put(path, `#!/bin/sh\n${script}\n`);
  chmodSync(path, 0o755);
}

test('a viewed mark clears when the file changes again, and a hunk is reverted byte for byte', async () => {
  const rig = await startRig(AUTO);
  const legacy = (changed: Record<number, string>) =>
    Buffer.from(numbered({ 2: 'caf\xe9\r', ...changed }).trimEnd(), 'latin1');
  initRepository(rig, { 'a.txt': legacy({}) });
  rig.put('../next', legacy({ 3: 'first\nand more', 30: 'last' }));
  rig.model.script([shell(`cp '${rig.root}/next' a.txt`)]);
  const sessionId = await rig.run('Begin.', { isolation: 'worktree' });
  const only = async () => (await filesOf(rig, sessionId))[0] ?? expect.unreachable();
  const bytes = () => readFileSync(join(rig.session(sessionId).cwd, 'a.txt'));

  const file = await only();
  await rig.call('changes.view', { sessionId, file, viewed: true });
  expect(await only()).toMatchObject({ viewed: true, added: 3, removed: 2 });
  await rig.call('changes.revert', { sessionId, file, hunk: 1 });
  expect(bytes()).toEqual(legacy({ 3: 'first\nand more' }));
  expect(await only()).toMatchObject({ viewed: false });
  await expect(rig.call('changes.revert', { sessionId, file, hunk: 0 })).rejects.toThrow(
    'has changed since it was shown',
  );

  await rig.call('changes.revert', { sessionId, file: await only() });
  expect([bytes(), await filesOf(rig, sessionId)]).toEqual([legacy({}), []]);
  await rig.call('rewind.redo', { sessionId });
  expect(bytes()).toEqual(legacy({ 3: 'first\nand more' }));
});

test("a commit in the person's checkout holds only the session's lines, and what was staged stays staged", async () => {
  const rig = await startRig();
  initRepository(rig, { 'a.txt': numbered() });
  rig.put('a.txt', numbered({ 15: 'staged' }));
  rig.git('add', 'a.txt');
  rig.put('a.txt', numbered({ 15: 'staged', 25: 'unstaged' }));
  rig.put('notes.txt', 'mine\n');
  rig.model.script([
    edit('a.txt', 'line 5\n', 'agent\n'),
    write('b.txt', 'b\n'),
    say('Done.'),
    edit('a.txt', 'agent', 'better'),
    say('Done.'),
    edit('notes.txt', 'mine', 'ours'),
  ]);
  const id = await rig.run();
  const more = () => rig.call('sessions.send', { sessionId: id, text: 'More.' }).then(() => rig.idle(id));

  putScript(rig.path('.git/hooks/commit-msg'), 'grep -q work "$1" || { echo Say what work it is; exit 1; }');
  await expect(commit(rig, id, 'Stuff')).rejects.toThrow('Say what work it is');
  await commit(rig, id);
  expect(await filesOf(rig, id)).toEqual([]);
  await more();
  await commit(rig, id);
  expect(`${rig.git('show', 'HEAD:a.txt')}\n`).toBe(numbered({ 5: 'better' }));
  expect(`${rig.git('show', ':a.txt')}\n`).toBe(numbered({ 5: 'better', 15: 'staged' }));
  expect(rig.read('a.txt')).toBe(numbered({ 5: 'better', 15: 'staged', 25: 'unstaged' }));
  expect(rig.git('status', '--short')).toBe('MM a.txt\n?? notes.txt');

  await more();
  await expect(commit(rig, id)).rejects.toThrow('notes.txt cannot be separated from uncommitted work');
  expect(rig.git('log', '--format=%an %s')).toBe('Test Do the work\nTest Do the work\nTest Start');
});

test("a pull request pushes the session's branch without the uncommitted work that it started from, and never the trunk", async () => {
  const rig = await startRig();
  const bin = join(rig.root, 'bin');
  rig.host.env.PATH = `${bin}:${rig.host.env.PATH}`;
  putScript(
    join(bin, 'gh'),
    `[ "$1" = pr ] || exit 0; { printf '%s\\n' "$@"; cat; } > '${rig.root}/asked'; echo https://forge.example/pull/7`,
  );
  initRepository(rig, { 'a.txt': numbered() });
  rig.put('a.txt', numbered({ 25: 'private' }));
  rig.model.script([edit('a.txt', 'line 5\n', 'agent\n')]);
  const sessionId = await rig.run('Begin.', { isolation: 'worktree' });
  const { branch } = await commit(rig, sessionId);
  const proposal = { title: '--web $(x)', body: 'Why.' };
  await expect(rig.call('changes.pullRequest', { sessionId, ...proposal })).rejects.toThrow('no remote');

  rig.git('init', '--quiet', '--bare', '../remote.git');
  rig.git('remote', 'add', 'origin', join(rig.root, 'remote.git'));
  const remote = (...args: string[]) => rig.git('--git-dir=../remote.git', ...args);
  expect(await rig.call('changes.pullRequest', { sessionId, ...proposal })).toBe('https://forge.example/pull/7');
  expect(rig.read('../asked')).toBe(`pr\ncreate\n--head=${branch}\n--title=--web $(x)\n--body-file=-\nWhy.`);
  expect(`${remote('show', `${branch}:a.txt`)}\n`).toBe(numbered({ 5: 'agent' }));
  await rig.call('worktrees.discard', { sessionId });
  expect(rig.git('log', '-1', '--format=%s', branch)).toBe('Do the work');

  const shared = await rig.run('On the trunk.');
  await commit(rig, shared);
  await rig.call('changes.pullRequest', { sessionId: shared, ...proposal });
  expect(remote('for-each-ref', '--format=%(refname)')).toMatch(
    /^refs\/heads\/coppice\/begin-\w+\nrefs\/heads\/coppice\/on-the-trunk-\w+$/,
  );
});

test('a commit ends although a hook has left a process running', async () => {
  const rig = await startRig();
  initRepository(rig, {});
  putScript(rig.path('.git/hooks/post-commit'), `while [ -d '${rig.root}' ]; do sleep 0.2; done &`);
  rig.model.script([write('a.txt', 'a\n')]);
  expect(await commit(rig, await rig.run())).toMatchObject({ branch: 'main' });
});

test("a branch on which the agent committed the person's uncommitted work is not pushed", async () => {
  const rig = await startRig(AUTO);
  rig.host.env.PATH = `${join(rig.root, 'bin')}:${rig.host.env.PATH}`;
  putScript(join(rig.root, 'bin', 'gh'), 'true');
  initRepository(rig, {});
  rig.git('init', '--quiet', '--bare', '../remote.git');
  rig.git('remote', 'add', 'origin', join(rig.root, 'remote.git'));
  rig.put('diary.txt', 'private\n');
  rig.model.script([shell('echo a > a.txt; git add -A; git commit -qm All')]);
  const sessionId = await rig.run('Begin.', { isolation: 'worktree' });
  await expect(rig.call('changes.pullRequest', { sessionId, title: 'All', body: '' })).rejects.toThrow('diary.txt');
  expect(rig.git('--git-dir=../remote.git', 'for-each-ref')).toBe('');
});

test("a hook that formats and stages changes the session's files, and takes in none of the person's lines", async () => {
  const rig = await startRig();
  initRepository(rig, { 'a.txt': numbered(), 'other.txt': 'old\n' });
  rig.put('a.txt', numbered({ 25: 'private' }));
  rig.put('other.txt', 'private\n');
  rig.put('diary.txt', 'private\n');
  putScript(rig.path('.git/hooks/pre-commit'), 'echo formatted >> a.txt; echo formatted >> b.txt; git add --all');
  putScript(rig.path('.git/hooks/prepare-commit-msg'), 'echo "By $GIT_AUTHOR_NAME" >> "$1"');
  putScript(rig.path('.git/hooks/commit-msg'), 'grep -q "By Test" "$1"');
  rig.model.script([edit('a.txt', 'line 5\n', 'agent\n'), write('b.txt', 'b\n')]);
  await commit(rig, await rig.run());
  expect(rig.git('show', '--format=%B', '--name-only')).toBe('Do the work\nBy Test\n\n\na.txt\nb.txt');
  expect([`${rig.git('show', 'HEAD:a.txt')}\n`, rig.git('show', 'HEAD:b.txt')]).toEqual([
    numbered({ 5: 'agent' }),
    'b\nformatted',
  ]);
  expect(rig.git('status', '--short').trim()).toBe('M a.txt\n M other.txt\n?? diary.txt');
});

test('what the person saves elsewhere while a hook runs stays out of the commit', async () => {
  const rig = await startRig();
  initRepository(rig, { 'other.txt': 'old\n' });
  putScript(
    rig.path('.git/hooks/pre-commit'),
    'touch ../held; while [ -e ../held ]; do sleep 0.05; done; git add --all',
  );
  rig.model.script([write('a.txt', 'a\n')]);
  const committed = commit(rig, await rig.run());
  await expect.poll(() => rig.has('../held')).toBe(true);
  for (const name of ['other.txt', 'diary.txt']) rig.put(name, 'private\n');
  rmSync(rig.path('../held'));
  await committed;
  expect(rig.git('show', '--format=', '--name-only')).toBe('a.txt');
});

test('a doubled Revert hunk or Commit happens once, and a commit of nothing names no hash', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'a.txt': numbered() });
  rig.put('../next', numbered({ 3: 'first', 25: 'second' }));
  rig.model.script([shell(`cp '${rig.root}/next' a.txt; head -c 11000000 /dev/zero > large.bin`)]);
  const sessionId = await rig.run('Begin.', { isolation: 'worktree' });
  const [file = expect.unreachable(), large] = await filesOf(rig, sessionId);
  expect(large).toMatchObject({ path: 'large.bin', opaque: 'large' });
  const reverts = await Promise.allSettled([0, 0].map((hunk) => rig.call('changes.revert', { sessionId, file, hunk })));
  expect(reverts.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);

  const { branch } = await commit(rig, sessionId);
  expect(rig.git('show', '--format=', '--name-only', branch)).toBe('a.txt\nlarge.bin');
  expect(`${rig.git('show', `${branch}:a.txt`)}\n`).toBe(numbered({ 25: 'second' }));
  put(join(rig.session(sessionId).cwd, 'b.txt'), 'b\n');
  const input = { sessionId, message: 'More', files: await filesOf(rig, sessionId) };
  const made = await Promise.all([rig.call('changes.commit', input), rig.call('changes.commit', input)]);
  expect(made.map((one) => one.commit).sort()).toEqual([rig.git('rev-parse', '--short', branch), undefined]);
});
