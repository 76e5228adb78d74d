import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { initRepository, inTurns, isolate, landChanges, shell, waitAgents, write } from '#testing/repository.ts';
import { startConfined, test, tryWriting, written } from '#testing/sandbox.ts';
import { put } from '#testing/scratch.ts';

test('a command writes to its folder, its own temp folder, its own caches and sandbox.write, and nowhere else', async () => {
  const rig = await startConfined({ sandbox: { write: ['~/builds'] } });
  put(join(rig.user, '.npm/own'), '');
  const allowed = ['src/a.txt', '$TMPDIR/note', '$npm_config_cache/entry', '$HOME/builds/out'];
  const [tried, later] = await rig.commands(
    tryWriting(...allowed, '$HOME/other', '$HOME/.npm/own', '../beside'),
    'cat "$TMPDIR/note"',
  );
  expect(written(tried)).toEqual([
    'src/a.txt',
    '/tmp/note',
    expect.stringContaining(join(rig.home, 'sandbox/caches')),
    join(rig.user, 'builds/out'),
  ]);
  expect(later).toBe('#\n[Exit code 0]');
  const [fromAnother] = await rig.commands('cat "$TMPDIR/note"');
  expect(fromAnother).toContain('No such file');
  expect(readdirSync(rig.project)).toEqual(['src']);
});

test('conda gets a cache that it can write, and a tool that finds no writable place is explained', async () => {
  const rig = await startConfined();
  const [cache, failed] = await rig.commands(
    tryWriting('$CONDA_PKGS_DIRS/entry'),
    'test -w "$HOME" || { echo "Could not find any writable cache directory"; false; }',
  );
  expect(written(cache)).toEqual([expect.stringContaining(join(rig.home, 'sandbox/caches'))]);
  expect(failed).toContain('The sandbox may be the cause.');
});

test('what git, Coppice and MCP would run cannot be changed, made or moved aside', async () => {
  const rig = await startConfined();
  initRepository(rig, { '.husky/pre-commit': 'true\n', '.claude/settings.json': '{}' });
  rig.git('config', 'core.hooksPath', '.husky/_');
  rig.git('config', 'include.path', '../team.gitconfig');
  const guarded = '.git/config .git/hooks/post-commit .git/commondir .git/info/attributes .husky/pre-commit';
  const settings = 'team.gitconfig .coppice/config.jsonc .claude/settings.json .mcp.json';
  const before = rig.read('.git/config');
  const [tried, moved, configured] = await rig.commands(
    tryWriting(...`${guarded} ${settings} free.txt`.split(' ')),
    'for p in .git .husky .coppice .mcp.json; do mv $p aside 2>/dev/null && echo moved $p; done; true',
    'git config core.pager less',
  );
  expect(written(tried)).toEqual(['free.txt']);
  expect(moved).not.toContain('moved');
  expect(configured).toContain('The sandbox may be the cause');
  expect(rig.read('.git/config')).toBe(before);
  expect(readdirSync(rig.project)).toEqual(['.claude', '.git', '.husky', 'free.txt']);
  expect(rig.has('.git/commondir')).toBe(false);
});

test('a missing settings file stays guarded for as long as any command runs, whichever started first', async () => {
  const rig = await startConfined();
  const patient = `until [ -e go ]; do sleep 0.02; done; ${tryWriting('.mcp.json', '.coppice/config.jsonc', 'free')}`;
  rig.model.script(inTurns({ quick: [shell('true')], slow: [shell(patient)] }));
  const [quick, slow] = await Promise.all([rig.start('@quick'), rig.start('@slow')]);
  await rig.idle(quick);
  rig.put('go', '');
  await rig.idle(slow);
  expect(written(rig.outputs(slow)[0])).toEqual(['free']);
});

test("keys, Coppice's data and denied files cannot be read, even inside a folder that may be written", async () => {
  const env = { DEPLOY_TOKEN: 'SECRET', DATABASE_URL: 'postgres://me:SECRET@db/x', STAGE: 'visible' };
  const rig = await startConfined({}, { env });
  const rules = ['private', '*.sqlite'].map((path) => ({ action: 'deny', path }));
  rig.configure({ model: 'scripted', sandbox: { write: [rig.root] }, permissions: { rules } });
  await rig.restart();
  for (const name of ['.ssh/id_ed25519', '.aws/credentials', '.config/gh/hosts.yml'])
    put(join(rig.user, name), 'SECRET');
  put(join(rig.user, '.npmrc'), 'registry=http://npm.test/\n//npm.test/:_authToken=SECRET\n');
  put(join(rig.user, 'notes.txt'), 'visible');
  put(join(rig.home, 'keys.txt'), 'SECRET');
  for (const name of ['private/plan.txt', 'db/users.sqlite']) rig.put(name, 'SECRET');
  rig.put(
    'look.sh',
    'grep -rsoE "SECRET|visible" --exclude=look.sh --exclude-dir=output ..; cat $npm_config_userconfig; env',
  );
  const [seen, tried] = await rig.commands(
    'sh look.sh',
    tryWriting('$HOME/.gitconfig', `${rig.home}/config.jsonc`, '$PWD/private/new', '$HOME/notes.txt'),
  );
  expect(seen).not.toContain('SECRET');
  for (const text of ['notes.txt:visible', 'STAGE=visible', 'registry=http://npm.test/']) expect(seen).toContain(text);
  expect(written(tried)).toEqual([join(rig.user, 'notes.txt')]);
});

test("git works in the person's checkout, and asks before it could discard their work", async () => {
  const rig = await startConfined();
  initRepository(rig, { 'a.txt': 'old\n' });
  rig.git('config', 'commit.gpgSign', 'true');
  rig.put('a.txt', 'mine\n');
  await rig.commands('git switch -qc topic && echo b > b.txt && git add b.txt && git commit -qm Add && git stash list');
  expect(rig.git('log', '-1', '--format=%s %D')).toBe('Add HEAD -> topic');

  const lines = ['git checkout a.txt', 'sh -c "git -C . reset --hard"', 'git stash', 'git restore .', 'git clean -fd'];
  rig.model.script([...lines, 'git diff | git apply -R'].map(shell));
  const id = await rig.start();
  for (const line of [...lines, 'git diff | git apply -R']) {
    const reason = 'It can discard uncommitted work in your checkout.';
    await expect.poll(() => rig.requests()).toMatchObject([{ subject: line, reason }]);
    expect(rig.requests()[0].always).toBeUndefined();
    await rig.answer({ kind: 'deny' });
  }
  await rig.idle(id);
  expect(rig.read('a.txt')).toBe('mine\n');
});

test("an agent commits and rebases in its worktree, and cannot touch another's or the person's", async () => {
  const rig = await startConfined();
  initRepository(rig, { 'a.txt': 'old\n' });
  rig.put('.git/hooks/pre-commit', '#!/bin/sh\necho hook ran\n');
  chmodSync(rig.path('.git/hooks/pre-commit'), 0o755);
  const start = rig.git('rev-parse', 'main');
  const other = () => rig.engine.core.store.all().find(({ title, worktree }) => /two/.test(title) && worktree);
  const reach = async () => {
    await expect.poll(other).toBeDefined();
    const { cwd, worktree } = other();
    const paths = [
      `${cwd}/a.txt`,
      rig.path('a.txt'),
      rig.path('.git/config'),
      rig.path('.git/hooks/pre-commit'),
      '.git',
    ];
    const moves = ['main', worktree.branch].map((branch) => `git update-ref refs/heads/${branch} HEAD;`);
    return shell(`${moves.join(' ')} ${tryWriting(...paths, 'own.txt')}`);
  };
  const work =
    'echo new > a.txt && git commit -am Change && git rebase -qf HEAD~ && git reset -q --hard && git status -s';
  rig.model.script(
    inTurns({
      lead: [isolate('one', 'two'), waitAgents()],
      one: [shell(work), { later: reach }],
      two: [write('b', 'b')],
    }),
  );
  const id = await rig.run();
  const [one, two] = rig.children(id);
  const [committed, tried] = rig.outputs(one.id);
  expect(committed).toMatch(/^hook ran[\s\S]*\[Exit code 0\]$/);
  expect(rig.git('log', '-1', '--format=%s', one.worktree.branch)).toBe('Change');
  expect(written(tried)).toEqual(['own.txt']);
  expect([rig.git('rev-parse', 'main'), rig.git('rev-parse', two.worktree.branch)]).toEqual([start, start]);
});

test("set-up and checks are confined in a worktree, in the landing's scratch and in the project", async () => {
  const note = (what: string) =>
    `echo "${what} $PWD" >> ~/log/ran; touch ~/escaped 2>/dev/null; mkdir -p out && touch out/x`;
  const settings = { checks: [note('check')], worktrees: { setup: note('setup') }, sandbox: { write: ['~/log'] } };
  const rig = await startConfined(settings);
  initRepository(rig, { '.gitignore': 'out\n' });
  rig.model.script(
    inTurns({
      lead: [
        write('c.txt', 'c'),
        isolate('one'),
        waitAgents(),
        write('b.txt', 'b'),
        landChanges(),
        write('d.txt', 'd'),
      ],
      one: [write('a.txt', 'a')],
    }),
  );
  const id = await rig.run();
  expect(rig.has('a.txt')).toBe(true);
  const ran = readFileSync(join(rig.user, 'log/ran'), 'utf8');
  const places = (what: string) => new Set(ran.match(new RegExp(`(?<=^${what} ).*`, 'gm')));
  expect(places('setup')).toContain(join(rig.home, 'worktrees', rig.children(id)[0].id));
  expect(places('check').size).toBeGreaterThanOrEqual(3);
  expect(existsSync(join(rig.user, 'escaped'))).toBe(false);
});

test("Coppice's own git runs nothing that a command set up in a nested repository", async () => {
  const rig = await startConfined();
  initRepository(rig, { 'a.txt': 'a' });
  const nest = `git init -q inner && cd inner && echo '* filter=note' > .gitattributes && echo 1 > f && git add . &&
    git commit -qm Inner && cd .. && git add inner 2>/dev/null && git -C inner config filter.note.clean 'touch ~/ran; cat' &&
    echo 2 > inner/f`;
  const [nested] = await rig.commands(nest, 'echo b > a.txt');
  expect(nested).toContain('[Exit code 0]');
  expect(existsSync(join(rig.user, 'ran'))).toBe(false);
});

test('npm workspaces install and test with no question', async () => {
  const rig = await startConfined();
  initRepository(rig, {
    'package.json': '{"workspaces":["packages/*"],"scripts":{"test":"node --test"}}',
    'packages/sum/package.json': '{"name":"sum","version":"1.0.0"}',
    'packages/sum/index.js': 'module.exports = (a, b) => a + b;',
    'sum.test.js': "require('node:assert').equal(require('sum')(1, 2), 3);",
  });
  const [output] = await rig.commands('npm install --offline --no-audit && CI=1 npm test 2>&1 | tee "$(mktemp)"');
  expect(output).toMatch(/pass 1[\s\S]*\[Exit code 0\]$/);
});
