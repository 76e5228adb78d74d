import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { initRepository, inTurns, isolate, shell, waitAgents, write } from '#testing/repository.ts';
import { AUTO, startRig } from '#testing/rig.ts';
import { put } from '#testing/scratch.ts';

const ISOLATED = { isolation: 'worktree' };
const filesIn = (folder: string) =>
  execFileSync('find', ['.', '-type', 'f', '!', '-name', '.git'], { cwd: folder, encoding: 'utf8' })
    .trim()
    .split('\n')
    .sort();

function program(path: string, text: string) {
  put(path, text);
  chmodSync(path, 0o755);
}

test('a worktree and the landing have dependencies of their own, whose links lead to their own code', async () => {
  const check = `test "$(node -p "['near', 'far', 'outside', 'dep'].map(require).join()")" = new,new,out,dep`;
  const rig = await startRig({ ...AUTO, checks: [check] });
  initRepository(rig, { '.gitignore': 'node_modules/\ndist\n', 'packages/a/index.js': 'module.exports = "old"' });
  rig.put('node_modules/dep/index.js', 'module.exports = "dep"');
  rig.put('packages/a/node_modules/inner/index.js', '');
  rig.put('dist/built.js', '');
  put(join(rig.root, 'outside/index.js'), 'module.exports = "out"');
  symlinkSync('../packages/a', rig.path('node_modules/near'));
  symlinkSync(rig.path('packages/a'), rig.path('node_modules/far'));
  symlinkSync('../../outside', rig.path('node_modules/outside'));
  rig.model.script([
    write('packages/a/index.js', 'module.exports = "new"'),
    shell('echo >> node_modules/dep/index.js'),
  ]);
  const id = await rig.run('Begin.', ISOLATED);

  const { cwd, checks } = rig.session(id);
  expect([checks?.state, existsSync(join(cwd, 'dist'))]).toEqual(['passed', false]);
  expect(rig.read('node_modules/dep/index.js')).toBe('module.exports = "dep"');
  expect(rig.model.requests[0]?.body.messages[0]?.content).toContain(
    'its own copies of node_modules, packages/a/node_modules, and no others',
  );
  rig.put('saved-meanwhile', '');
  expect(await rig.call('worktrees.land', { sessionIds: [id] })).toMatchObject([
    { verdict: { kind: 'landed', checked: true, files: ['packages/a/index.js'] } },
  ]);
  await expect.poll(() => readdirSync(join(rig.home, 'worktrees-removed'))).toEqual([]);
  expect(rig.has('packages/a/node_modules/inner/index.js')).toBe(true);
});

test('packages behind an ignored link are copied, and a link to anything else is not followed', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { '.gitignore': 'node_modules\nvendor\n' });
  put(join(rig.root, 'shared/node_modules/dep.js'), 'shared');
  put(join(rig.root, 'private/key'), '');
  symlinkSync(join(rig.root, 'shared/node_modules'), rig.path('node_modules'));
  symlinkSync('../private', rig.path('vendor'));
  rig.model.script([shell('echo own > node_modules/dep.js')]);
  const { cwd } = rig.session(await rig.run('Begin.', ISOLATED));
  expect([rig.read('node_modules/dep.js'), filesIn(cwd)]).toEqual([
    'shared',
    ['./.gitignore', './node_modules/dep.js'],
  ]);
});

test('a Python environment in the project, though active, runs the worktree’s code and installs there', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'src/mine.py': 'word = "old"\n' });
  const venv = rig.path('.venv');
  execFileSync('python3', ['-m', 'venv', '--without-pip', venv]);
  const site = join(venv, 'lib', readdirSync(join(venv, 'lib'))[0] ?? '', 'site-packages');
  put(join(venv, '.gitignore'), '*\n');
  put(join(site, 'mine.pth'), `${rig.path('src')}\n${rig.project}-other\n`);
  program(join(venv, 'bin/tool'), `#!${venv}/bin/python\nimport mine, sys\nprint(mine.word, sys.prefix)\n`);
  Object.assign(rig.host.env, { VIRTUAL_ENV: venv, PATH: `${venv}/bin${delimiter}${process.env.PATH}` });
  rig.model.script([
    write('src/mine.py', 'word = "new"\n'),
    shell('tool; echo $VIRTUAL_ENV; . .venv/bin/activate; echo $VIRTUAL_ENV; tail -n1 .venv/lib/*/*/mine.pth'),
  ]);
  const own = join(rig.session(await rig.run('Begin.', ISOLATED)).cwd, '.venv');
  expect(rig.model.requests[2]?.results[0]).toContain(`new ${own}\n${own}\n${own}\n${rig.project}-other`);
});

test('an editable install in an active environment outside the project gives way to the worktree’s code', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'src/mine.py': 'word = "old"\n' });
  const venv = join(rig.root, 'env');
  execFileSync('python3', ['-m', 'venv', '--without-pip', venv]);
  put(join(venv, 'lib', readdirSync(join(venv, 'lib'))[0] ?? '', 'site-packages/mine.pth'), rig.path('src'));
  rig.host.env.VIRTUAL_ENV = venv;
  rig.model.script([
    write('src/mine.py', 'word = "new"\n'),
    shell('"$VIRTUAL_ENV/bin/python" -c "import mine; print(mine.word)"'),
  ]);
  await rig.run('Begin.', ISOLATED);
  expect(rig.model.requests[2]?.results[0]).toMatch(/^new\b/);
});

test.each([
  [{ setup: 'mkdir node_modules' }, []],
  [{ dependencies: false, setup: 'mkdir -p "node"_modules' }, []],
  [{ setup: 'test -f node_modules/dep.js' }, ['dep.js']],
])('with the settings %j, node_modules holds %j', async (worktrees, names) => {
  const rig = await startRig({ worktrees });
  initRepository(rig, { '.gitignore': 'node_modules/\n' });
  rig.put('node_modules/dep.js', '');
  const { cwd, status } = rig.session(await rig.run('Begin.', ISOLATED));
  expect([status.kind, readdirSync(join(cwd, 'node_modules'))]).toEqual(['done', names]);
});

test('.worktreeinclude brings the ignored files that it names, also as Windows saves it, and hooks in an ignored folder run', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, {
    '.gitignore': '.env*\nlocal/\n',
    '.worktreeinclude': '\ufeff.env*\r\n# not this one\r\n!.env.production\r\nlocal/*.json\r\n',
    'app/a': '',
  });
  for (const name of ['.env', 'app/.env.test', '.env.production', 'local/a.json', 'local/b.log']) rig.put(name, '');
  rig.put('.hooks/_/.gitignore', '*');
  program(rig.path('.hooks/_/pre-commit'), '#!/bin/sh\necho refused by the hook; exit 1\n');
  rig.git('config', 'core.hooksPath', '.hooks/_');
  rig.model.script([shell('git commit --allow-empty -m Try')]);
  const { cwd } = rig.session(await rig.run('Begin.', ISOLATED));
  expect(filesIn(cwd).join(' ')).toBe(
    './.env ./.gitignore ./.hooks/_/.gitignore ./.hooks/_/pre-commit ./.worktreeinclude ./app/.env.test ./app/a ./local/a.json',
  );
  expect(rig.model.requests[1]?.results[0]).toContain('refused by the hook');
});

test('submodules are filled at every depth with no remote, in a child’s child too, and what is missing is said', async () => {
  const rig = await startRig(AUTO);
  initRepository(rig, { 'package.json': '{ "devDependencies": { "dep": "1" } }' });
  const add = (to: string, name: string) =>
    rig.git('-C', to, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', join(rig.root, name), name);
  for (const name of ['inner', 'lib', 'unused']) {
    const folder = join(rig.root, name);
    put(join(folder, 'file'), name);
    rig.git('-C', folder, 'init', '--quiet');
    if (name === 'lib') add(folder, 'inner');
    rig.git('-C', folder, 'add', '.');
    rig.git('-C', folder, 'commit', '--quiet', '--message=Start');
  }
  for (const name of ['lib', 'unused']) add(rig.project, name);
  rig.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'update', '--init', '--recursive');
  rig.git('commit', '--quiet', '--message=Submodules');
  rig.git('submodule', '--quiet', 'deinit', 'unused');
  rig.put('lib/file', 'unsaved');
  rig.model.script(
    inTurns({
      lead: [isolate('kid'), waitAgents()],
      kid: [shell('cat lib/file lib/inner/file; git status --short; echo .')],
    }),
  );
  const id = await rig.run('Begin.', ISOLATED);

  expect(rig.model.of('kid')[1]?.results[0]).toMatch(/^libinner\./);
  const said = rig.events(id, 'notice')[0]?.text;
  expect(said).toMatch(/submodule unused is empty.*changes in the submodule lib were not copied.*are not installed/);
  expect(rig.model.of('lead')[0]?.body.messages[0]?.content).toContain(said);
  for (const sessionId of [rig.children(id)[0]?.id ?? '', id]) await rig.call('worktrees.discard', { sessionId });
  expect([rig.read('lib/file'), rig.has('.git/worktrees')]).toEqual(['unsaved', false]);
});

test('what a killed engine left to be deleted goes on the next start', async () => {
  const rig = await startRig();
  const trash = join(rig.home, 'worktrees-removed');
  await rig.engine.close();
  mkdirSync(join(trash, 'old/deep'), { recursive: true });
  await rig.restart();
  await expect.poll(() => readdirSync(trash)).toEqual([]);
});

test('a command sees no colour setting but the person’s, and its colours are stripped', async () => {
  const rig = await startRig(AUTO, { env: { FORCE_COLOR: '1' } });
  rig.model.script([shell('printf "\\033[31m[$NO_COLOR|$FORCE_COLOR]\\033[0m"')]);
  await rig.run();
  expect(rig.model.requests[1]?.results[0]).toMatch(/^\[\|1\](\n|$)/);
});
