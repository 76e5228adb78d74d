import { execFileSync } from 'node:child_process';
import { chmodSync, linkSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { AUTO, startRig } from '#testing/rig.ts';
import { barrier, call, delegate } from '#testing/scripted-model.ts';

type Rig = Awaited<ReturnType<typeof startRig>>;
type Use = [string, object];

const read = (path: string, more = {}): Use => ['read_file', { path, ...more }];
const write = (path: string, content: string): Use => ['write_file', { path, content }];
const edit = (path: string, from: string, to: string, all = false): Use => [
  'edit_file',
  { path, old_text: from, new_text: to, replace_all: all },
];
const patch = (body: string): Use => ['apply_patch', { patch: `*** Begin Patch\n${body}\n*** End Patch` }];
const bytes = (rig: Rig, name: string) => readFileSync(rig.path(name), 'latin1');

async function use(rig: Rig, ...calls: Use[]) {
  rig.model.script([call(...calls)]);
  await rig.run();
  return rig.model.requests.at(-1)?.results ?? [];
}

test('an edit changes only the bytes that it names', async () => {
  const rig = await startRig();
  const cases = [
    ['a\r\nb\r\nc', 'a\nb', 'a\nx\ny', 'a\r\nx\r\ny\r\nc'],
    ['a\r\nb\nc\r\nd\n', 'a\nb\nc\nd', 'z\na\nB\nc\nd', 'z\r\na\r\nB\nc\r\nd\n'],
    ['a\r\r\nb\r\r\n', 'a\nb', 'c\nd', 'c\r\r\nd\r\r\n'],
    ['a\rb\r', 'a\nb', 'b\na', 'b\ra\r'],
    ['\xef\xbb\xbfa\n', 'a', "$& $'", "\xef\xbb\xbf$& $'\n"],
    ['caf\xe9 \x80\n', 'café', 'thé', 'th\xe9 \x80\n'],
    ['\xff\xfea\0\r\0\n\0', 'a', 'b\nc', '\xff\xfeb\0\r\0\n\0c\0\r\0\n\0'],
    ['caf\xe9\n', 'café', '日本', 'caf\xe9\n'],
  ] as const;
  for (const [at, [before]] of cases.entries()) rig.put(`é ${at}`, Buffer.from(before, 'latin1'));
  const results = await use(rig, ...cases.map(([, from, to], at) => edit(`é ${at}`.normalize('NFD'), from, to)));
  expect(cases.map((_, at) => bytes(rig, `é ${at}`))).toEqual(cases.map((each) => each[3]));
  expect(results.at(-1)).toContain('windows-1252, which has no "日"');
});

test('modes and links survive, and a miss or a doubt changes nothing', async () => {
  const rig = await startRig();
  rig.put('go.sh', 'echo 1\n');
  chmodSync(rig.path('go.sh'), 0o751);
  symlinkSync('go.sh', rig.path('soft'));
  rig.put('a.ts', 'one\nconst total = sum(items);\none\n');
  linkSync(rig.path('a.ts'), rig.path('hard'));
  const results = await use(
    rig,
    edit('soft', '1', '2'),
    edit('a.ts', 'const totl = sum(item);', 'x'),
    edit('a.ts', 'one', 'two'),
    edit('a.ts', 'one', 'three', true),
  );
  expect([rig.read('go.sh'), statSync(rig.path('go.sh')).mode & 0o777]).toEqual(['echo 2\n', 0o751]);
  expect(lstatSync(rig.path('soft')).isSymbolicLink()).toBe(true);
  expect(results[1]).toContain('2\tconst total = sum(items);');
  expect(results[2]).toContain('2 times (lines 1, 3)');
  expect(rig.read('hard')).toBe('three\nconst total = sum(items);\nthree\n');
});

test('parallel edits to one file all survive, under any of its names', async () => {
  const rig = await startRig();
  const names = ['a', 'b', 'c', 'd', 'e'];
  rig.put('f.txt', names.map((name) => `${name}: todo\n`).join(''));
  symlinkSync('f.txt', rig.path('alias'));
  const together = barrier(names.length);
  rig.model.script(async ({ who, step }) => {
    if (step > 0) return undefined;
    if (who === 'lead') return call(...names.map((name) => delegate(name)));
    await together();
    return call(edit(who < 'c' ? 'alias' : 'f.txt', `${who}: todo`, `${who}: done`));
  });
  await rig.run();
  expect(rig.read('f.txt')).toBe(names.map((name) => `${name}: done\n`).join(''));
});

test('a whole-file write is refused over a change that the agent has not seen, even after an edit of its own', async () => {
  const rig = await startRig(AUTO);
  rig.put('f.txt', 'one\r\n');
  rig.model.script([
    call(read('f.txt')),
    call(['shell', { command: "printf 'theirs\\r\\n' | tee -a f.txt new.txt" }], edit('f.txt', 'one', '1')),
    call(write('f.txt', 'mine\n'), write('new.txt', 'mine\n')),
    call(read('f.txt'), write('f.txt', 'mine\ntheirs\n')),
  ]);
  await rig.run();
  expect(rig.model.requests[3]?.results).toEqual(Array(2).fill(expect.stringContaining('you have not seen')));
  expect([rig.read('f.txt'), rig.read('new.txt')]).toEqual(['mine\r\ntheirs\r\n', 'theirs\r\n']);
});

test('huge, binary and endless files are paged or refused', async () => {
  const rig = await startRig();
  rig.put('huge.log', Array.from({ length: 600_000 }, (_, at) => `entrée numéro ${at + 1}\n`).join(''));
  rig.put('wide.js', 'x'.repeat(100_000));
  rig.put('blob', Buffer.of(1, 0, 0, 0, 2, 3));
  execFileSync('mkfifo', [rig.path('pipe')]);
  const results = await use(
    rig,
    read('huge.log', { offset: 599_998, limit: 2 }),
    edit('huge.log', 'x', 'y'),
    read('wide.js'),
    read('wide.js', { offset: 3 }),
    ...['blob', 'pipe', '.', 'gone'].map((path) => read(path)),
  );
  expect(results[0]).toMatch(/^599998\tentrée numéro 599998\n.*\n\n.*Continue with offset 600000/);
  const causes = [
    'limit is 10 MB',
    '[line cut]',
    'no line 3',
    'binary',
    'pipe or socket',
    'a folder',
    'does not exist',
  ];
  expect(results.slice(1)).toEqual(causes.map((cause) => expect.stringContaining(cause)));
});

test('listing and searching skip ignored files unless they are named, and read any encoding', async () => {
  const rig = await startRig();
  rig.put('.gitignore', 'vendor/\n');
  rig.put('vendor/lib.ts', 'needle\n');
  rig.put('src/deep/a b.ts', 'hay\r\n-needle\r\n');
  rig.put('wide.txt', Buffer.from('\ufeffneedle é\n', 'utf16le'));
  rig.put('old.txt', Buffer.from('needle \xe9\n', 'latin1'));
  expect(
    await use(
      rig,
      ['list_files', { pattern: '**/*.ts', path: null }],
      ['directory_tree', { depth: 2 }],
      ['search_code', { pattern: 'needle' }],
      ['search_code', { pattern: '-needle$', path: 'src', glob: '*.ts' }],
      ['search_code', { pattern: 'needle', path: 'vendor' }],
      ['search_code', { pattern: 'needle', path: 'vendor/lib.ts' }],
      ['search_code', { pattern: '(' }],
    ),
  ).toEqual([
    'src/deep/a b.ts',
    './\n  src/\n    deep/ (1 file)\n  .gitignore\n  old.txt\n  wide.txt',
    'old.txt:1:needle é\nsrc/deep/a b.ts:2:-needle\nwide.txt:1:needle é',
    'src/deep/a b.ts:2:-needle',
    'vendor/lib.ts:1:needle',
    'vendor/lib.ts:1:needle',
    expect.stringContaining('unclosed group'),
  ]);
});

test('a patch adds, moves, updates and deletes, and keeps encodings, line ends and modes', async () => {
  const rig = await startRig();
  rig.put('a.py', Buffer.from('def f():\r\n  return 1 \r\n\r\ndef g():\n  # \xe9\r\n  return 1', 'latin1'));
  chmodSync(rig.path('a.py'), 0o755);
  rig.put('old.txt', 'x\n');
  const [result] = await use(
    rig,
    patch(
      '*** Update File: a.py\n*** Move to: lib/b.py\n@@\n   return 1\n\n+# g\n@@ def g():\n-  return 1\n+  return 2\n\n' +
        '*** Add File: new.txt\n+hello\n+\n*** Delete File: old.txt',
    ),
  );
  expect(result).toContain('Created lib/b.py');
  expect(bytes(rig, 'lib/b.py')).toBe('def f():\r\n  return 1 \r\n\r\n# g\ndef g():\n  # \xe9\r\n  return 2');
  expect(statSync(rig.path('lib/b.py')).mode & 0o777).toBe(0o755);
  expect([rig.has('a.py'), rig.has('old.txt'), rig.read('new.txt')]).toEqual([false, false, 'hello\n\n']);
});

test('a patch that fails anywhere changes nothing, even once it has begun to write', async () => {
  const rig = await startRig();
  rig.put('a.txt', 'one\n');
  rig.put('b.txt', 'the second file\n');
  const good = '*** Update File: a.txt\n@@\n-one\n+two\n';
  const results = await use(
    rig,
    patch(`${good}*** Update File: b.txt\n@@\n-the secnd file\n+x`),
    patch(`${good}*** Add File: b.txt\n+x`),
    patch(`${good}*** Add File: c\n+x\n*** Add File: c/d\n+x`),
    patch(`${good}oops`),
    ['apply_patch', { patch: `*** Begin Patch\n${good}` }],
  );
  const causes = ['1\tthe second file', 'already exists', 'a folder of that name', 'Line 6', 'cut off'];
  expect(results).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect([rig.read('a.txt'), rig.read('b.txt'), rig.has('c')]).toEqual(['one\n', 'the second file\n', false]);
});

test('a patch touches no file until all of them are ready to be put in place', async () => {
  const rig = await startRig();
  rig.put('a.txt', 'one\n');
  const { mtimeMs, ino } = statSync(rig.path('a.txt'));
  const unwritable = `*** Add File: new/${'n'.repeat(300)}/x\n+x`;
  const [result] = await use(
    rig,
    patch(`*** Update File: a.txt\n@@\n-one\n+two\n*** Add File: lib/b\n+x\n${unwritable}`),
  );
  expect(result).toContain('the name is too long');
  expect(statSync(rig.path('a.txt'))).toMatchObject({ mtimeMs, ino });
  expect(readdirSync(rig.project).filter((name) => /^lib$|\.tmp$/.test(name))).toEqual([]);
});

test("the window finds and reads files, in the session's folder only", async () => {
  const rig = await startRig();
  for (const name of ['src/cart.ts', 'cart/index.ts', 'other.md', '../outside.txt']) rig.put(name, 'a\r\nb\r\n');
  const { id: sessionId } = await rig.call('sessions.create', { project: rig.project });
  expect(await rig.call('files.suggest', { folder: rig.project, query: 'Cart' })).toEqual([
    'src/cart.ts',
    'cart/index.ts',
  ]);
  const has = (path: string, line: number) => rig.call('files.hasLine', { sessionId, path, line });
  expect([await has('other.md', 2), await has('other.md', 3), await has('gone', 1)]).toEqual([true, false, false]);
  expect(await rig.call('files.read', { sessionId, path: 'other.md' })).toEqual({ path: 'other.md', text: 'a\nb\n' });
  await expect(rig.call('files.read', { sessionId, path: '../outside.txt' })).rejects.toThrow('outside');
});

test('a key that was hidden from the agent is not overwritten with its placeholder', async () => {
  const rig = await startRig();
  rig.put('keys.txt', 'KEY=sk-test-0123456789\n');
  const results = await use(rig, read('keys.txt'), write('keys.txt', 'KEY=[key removed]\nB=1\n'));
  expect(results).toEqual(['1\tKEY=[key removed]', expect.stringContaining('would erase it')]);
  expect(rig.read('keys.txt')).toBe('KEY=sk-test-0123456789\n');
});

test.each([true, false])('a .gitignore above the project hides nothing in it (repository: %s)', async (repository) => {
  const rig = await startRig();
  if (repository) rig.git('init', '-q');
  rig.put('../.gitignore', '*\n');
  rig.put('.gitignore', 'dist/*\n');
  for (const name of ['a.ts', 'dist/a.js']) rig.put(name, 'needle\n');
  const search = (path?: string): Use => ['search_code', { pattern: 'needle', path }];
  expect(await use(rig, ['list_files', {}], search(), ['list_files', { path: 'dist' }], search('dist'))).toEqual([
    '.gitignore\na.ts',
    'a.ts:1:needle',
    'dist/a.js',
    'dist/a.js:1:needle',
  ]);
});

test("a search of a subfolder obeys the project's .gitignore", async () => {
  const rig = await startRig();
  rig.git('init', '-q');
  rig.put('.gitignore', '/web/out\n*.log\n');
  for (const name of ['web/a.ts', 'web/out/a.js', 'web/a.log']) rig.put(name, `needle ${name}\n`);
  const search = (pattern: string): Use => ['search_code', { pattern, path: 'web' }];
  expect(await use(rig, ['list_files', { path: 'web' }], search('needle'), search('log'))).toEqual([
    'web/a.ts',
    'web/a.ts:1:needle web/a.ts',
    expect.stringContaining('No matches'),
  ]);
});

test('a glob may be absolute, and brackets in it are part of a name', async () => {
  const rig = await startRig();
  for (const name of ['app/(auth)/a.ts', 'app/auth/a.ts', 'b (1).md']) rig.put(name, 'x\n');
  const globs = ['app/(auth)/**', '* (1).md', rig.path('app/auth/*'), '*.@(md|txt)', '!app'];
  expect(await use(rig, ...globs.map((pattern): Use => ['list_files', { pattern }]))).toEqual([
    'app/(auth)/a.ts',
    'b (1).md',
    'app/auth/a.ts',
    'b (1).md',
    'b (1).md',
  ]);
});

test("a folder's name is not written as a file", async () => {
  const rig = await startRig();
  expect(await use(rig, write('lib/', ''))).toEqual([expect.stringContaining('names a folder')]);
  expect(rig.has('lib')).toBe(false);
});

test("other agents' arguments are honoured, or refused by name", async () => {
  const rig = await startRig();
  rig.put('web/a.py', 'if x:\n        drop(x)\nb\nb\n');
  const change = (more: object): Use => ['edit_file', { filePath: 'web/a.py', old_string: 'b', new_str: 'c', ...more }];
  const results = await use(
    rig,
    change({ expected_replacements: 3 }),
    change({ dry_run: true }),
    change({ expected_replacements: '2', instruction: 'Rename it.' }),
    edit('web/a.py', '    drop(x)', '    drop(x)\n    log(x)'),
    ['apply_patch', { input: '*** Begin Patch\n*** Add File: b.py\n+b\n*** End Patch', workdir: 'web' }],
    ['functions.write_file', { file_path: 'c.txt', contents: 'c' }],
    ['list_files', { directory: 'web', recursive: false }],
  );
  expect(results[0]).toContain('expected_replacements is 3');
  expect(results[1]).toContain('dry_run: there is no such argument');
  expect(results[6]).toContain('recursive: cannot be false');
  expect(['web/a.py', 'web/b.py', 'c.txt'].map(rig.read)).toEqual([
    'if x:\n        drop(x)\n        log(x)\nc\nc\n',
    'b\n',
    'c',
  ]);
});

test('a search gives context lines, and takes the options of other agents', async () => {
  const rig = await startRig();
  rig.put('a.py', 'one\r\nTwo(\r\nthree\r\ntwo\r\n');
  rig.put('b.md', 'two\n');
  const cases: [object, unknown][] = [
    [{ pattern: 'Two', context: 1 }, 'a.py-1-one\na.py:2:Two(\na.py-3-three'],
    [{ regex: 'Two(', fixed_strings: true, '-A': '1', '-n': true }, 'a.py:2:Two(\na.py-3-three'],
    [{ pattern: 'two', '-i': true, output_mode: 'count' }, 'a.py:2\nb.md:1'],
    [{ pattern: 'TWO', case_sensitive: false, output_mode: 'files_with_matches', type: 'py' }, 'a.py'],
    [{ pattern: 'two', head_limit: 1 }, expect.stringMatching(/^a.py:4:two\n\[1 more/)],
    [{ pattern: 'two', '-i': true, case_sensitive: true }, expect.stringContaining('contradicts')],
    [{ pattern: 'two', multiline: true }, expect.stringContaining('multiline: a match cannot span lines')],
  ];
  expect(await use(rig, ...cases.map(([args]): Use => ['search_code', args]))).toEqual(cases.map(([, found]) => found));
});
