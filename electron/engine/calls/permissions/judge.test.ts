import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import type { Rule } from '#shared/rules.ts';
import { makeScratch, put } from '#testing/scratch.ts';
import type { Access } from '../tool.ts';
import { judge } from './judge.ts';
import type { Situation } from './rule-matching.ts';
import { ruleProblem } from './rule-problems.ts';

const scratch = makeScratch();
afterAll(scratch.remove);
for (const name of [
  'src/a.ts',
  'src/[id].ts',
  'a b.txt',
  '.env',
  '.env.example',
  'private/plan.md',
  '.git/config',
  'app/(admin)/a.ts',
  'app/(admin)/.env',
]) {
  scratch.put(name, 'x\n');
}
const outside = join(scratch.root, 'elsewhere');
put(join(outside, 'notes.txt'), 'x\n');
symlinkSync(outside, scratch.path('out'));
symlinkSync(join(outside, 'new.txt'), scratch.path('dangling'));
symlinkSync('.env', scratch.path('settings'));

const TOOLS = {
  read: 'read_file',
  write: 'write_file',
  command: 'shell',
  fetch: 'web_fetch',
  agent: 'subagent',
  opaque: 'mcp_x',
};

const ruling = (access: Access, more: Partial<Situation> = {}) =>
  judge(
    {
      mode: 'edits',
      rules: [],
      tool: TOOLS[access.kind],
      agent: 'general',
      root: scratch.project,
      project: scratch.project,
      otherCheckouts: [],
      output: join(scratch.home, 'output', 'mine'),
      config: scratch.home,
      home: scratch.user,
      ...more,
    },
    access,
  );
const action = async (access: Access, more?: Partial<Situation>) => (await ruling(access, more)).action;
const read = (path: string): Access => ({ kind: 'read', path });
const write = (path: string): Access => ({ kind: 'write', path });
const run = (command: string): Access => ({ kind: 'command', command });
const allow = (command: string): Rule => ({ action: 'allow', command });

describe('files', () => {
  test.each(['src/a.ts', '.env.example', 'new/file.ts', scratch.path('a b.txt')])(
    '%s is free in edits mode',
    async (path) => {
      expect([await action(read(path)), await action(write(path))]).toEqual(['allow', 'allow']);
      expect([await action(read(path), { mode: 'ask' }), await action(write(path), { mode: 'ask' })]).toEqual([
        'allow',
        'ask',
      ]);
    },
  );

  test.each([
    '.env',
    'src/.ENV.local',
    'settings',
    'tls/server.key',
    '../x',
    '~/x',
    'out/notes.txt',
    'out/../x',
    'dangling',
  ])('%s asks, except in auto', async (path) => {
    expect([await action(read(path)), await action(write(path))]).toEqual(['ask', 'ask']);
    expect(await action(write(path), { mode: 'auto' })).toBe('allow');
  });

  test.each([
    '.git/config',
    'sub/.git/hooks/pre-commit',
    '.coppice/config.jsonc',
    '.mcp.json',
    '.claude/settings.local.json',
    '.claude/hooks/lint.sh',
    '.claude',
  ])('%s can be read freely but not written', async (path) =>
    expect([await action(read(path)), await action(write(path))]).toEqual(['allow', 'ask']),
  );

  test('a broad allow rule opens neither secrets nor the outside, and one that names them does', async () => {
    const broad: Rule[] = [{ action: 'allow' }, { action: 'allow', path: '**' }];
    for (const path of ['.env', '.git/config', 'out/notes.txt'])
      expect(await action(write(path), { rules: broad })).toBe('ask');
    expect(await action(read('.env'), { rules: [{ action: 'allow', path: '.env*' }] })).toBe('allow');
    expect(await action(read('out/notes.txt'), { rules: [{ action: 'allow', path: outside }] })).toBe('allow');
  });

  test('deny wins over allow and auto, through links and for every tool that edits', async () => {
    const rules: Rule[] = [
      { action: 'allow', path: '.env' },
      { action: 'deny', tool: 'edit_file', path: '.env' },
    ];
    expect(await action(write('settings'), { rules, mode: 'auto' })).toBe('deny');
    expect(await action(read('.env'), { rules })).toBe('allow');
  });

  test.each([
    ['../elsewhere', join(outside, 'notes.txt')],
    ['../*/notes.txt', 'out/notes.txt'],
    ['app/(admin)', 'app/(admin)/a.ts'],
    ['src\\a.ts', 'src/a.ts'],
    ['out/*.txt', join(outside, 'notes.txt')],
    [scratch.path('out'), join(outside, 'notes.txt')],
    [scratch.path('src/*.ts').normalize('NFD'), 'src/a.ts'],
    ['~/notes/', '~/notes/a'],
    ['*.txt', join(outside, 'notes.txt')],
  ])('a rule that denies %s holds for %s', async (path, file) => {
    const denying: Partial<Situation> = { mode: 'auto', rules: [{ action: 'deny', path }] };
    expect([await action(read(file), denying), await action(read('.git/config'), denying)]).toEqual(['deny', 'allow']);
  });

  test('an allow rule reaches a sibling folder that it names, but not through a link', async () => {
    const allowing = (path: string) => action(read('out/notes.txt'), { rules: [{ action: 'allow', path }] });
    expect(await Promise.all(['../elsewhere', './out', '.'].map(allowing))).toEqual(['allow', 'ask', 'ask']);
  });

  test("a session reads its own saved output whatever the rules, and nobody else's", async () => {
    const rules: Rule[] = [{ action: 'deny', path: '*.txt' }];
    expect(await action(read(join(scratch.home, 'output/mine/output.txt')), { rules })).toBe('allow');
    expect(await action(read(join(scratch.home, 'output/other/output.txt')))).toBe('ask');
  });

  test("a worktree's session reads the parent's checkout and never writes to it", async () => {
    const inWorktree = { root: join(scratch.home, 'worktrees/w'), otherCheckouts: [scratch.project] };
    expect(await action(write(scratch.path('src/a.ts')), { ...inWorktree, mode: 'auto' })).toBe('deny');
    expect(await action(read(scratch.path('src/a.ts')), inWorktree)).toBe('allow');
    expect(await action(write('src/a.ts'), inWorktree)).toBe('allow');
  });
});

describe('commands', () => {
  test.each([
    'git status && git --no-pager diff --stat HEAD~1 | head -20',
    'ls -la src 2>&1; wc -l src/*.ts >/dev/null',
    'cd src && cat a.ts # look',
    'cat a\\ b.txt "a b.txt" \\\n  .env.example',
    'grep -rn "/api/users$" src',
    'rg process.env',
    "find . -name '*.ts'",
    "sed -n '1,20p' src/a.ts",
    'git branch -a\ngit log --format=%h -- src/gone.ts',
  ])('%j plainly only reads', async (command) => {
    expect(await ruling(run(command))).toEqual({ action: 'allow' });
    expect(await action(run(command), { mode: 'ask' })).toBe('ask');
  });

  test.each([
    'git status && touch x',
    'ls & touch x',
    'ls\ntouch x',
    'ls \\ #;touch x',
    'ls\\\nblk',
    './ls',
    'echo $(touch x)',
    'echo "`touch x`"',
    'cat <(touch x)',
    'echo $HOME',
    'echo x > y',
    'ls >/dev/null ..',
    'cat <<END\nx\nEND',
    'PAGER=x git log',
    'ls() { touch x; }; ls',
    'echo "unclosed',
    'find . -delete',
    'sort -uo x src/a.ts',
    'uniq src/a.ts x',
    'rg --pre x y',
    'git -c core.pager=x log',
    'git diff --output=x',
    'git branch new',
    'git stash',
    "sed -n '1w x' src/a.ts",
    'cat .env',
    "cat .e'n'v",
    'cat .en?',
    'cat .{env,x}',
    'cat app/"(admin)"*/.env',
    'cat settings',
    'grep -f.env src/a.ts',
    'git show HEAD:.env',
    'grep -r KEY .',
    'grep -r KEY',
    'rg --hidden KEY',
    'cat ../elsewhere/notes.txt',
    'cat o*/notes.txt',
    'cd && ls',
    'cd src && cat ../.env',
    'ls ~',
  ])('%j asks', async (command) => expect(await action(run(command))).toBe('ask'));

  test('an allowed prefix covers whole words of one plain command, and no more', async () => {
    const rules = ['npm test', 'node', 'python -m pytest', 'find', 'cp', 'git commit'].map(allow);
    const covered = ['npm test -- --run', 'npm test 2>&1 | tail', 'python -m pytest -x', 'git commit -m "/api: fix"'];
    for (const command of covered) expect([command, await action(run(command), { rules })]).toEqual([command, 'allow']);
    for (const command of [
      'npm tests',
      'npm test; touch x',
      'npm test > log',
      'A=1 npm test',
      'npm test $(touch x)',
      'node -e 1',
      'node x.js',
      'find . -exec touch x \\;',
      'cp .env x',
      'cp src/a.ts .coppice/config.jsonc',
      `cp src/a.ts ${outside}/new/x`,
    ]) {
      expect([command, await action(run(command), { rules })]).toEqual([command, 'ask']);
    }
  });

  test.each([
    'git push',
    'ls; /usr/bin/git -C . "push" origin',
    'echo $(git push)',
    'A=1 timeout 5 env git push',
    "bash -c 'ls && git push'",
    'if true; then git push; fi',
    'ls \\ #;git push',
    'git 2>/dev/null push',
    'cat 2>&1 private/plan.md',
    'sh -c "cat private/plan.md"',
    'cat private/*.md',
    'echo x > private/new.md',
  ])('a deny rule finds %j, in auto too', async (command) => {
    const rules: Rule[] = [allow('git'), { action: 'deny', command: 'git push' }, { action: 'deny', path: 'private' }];
    expect(await action(run(command), { rules, mode: 'auto' })).toBe('deny');
    expect(await action(run('git commit -m "git push" > log'), { rules, mode: 'auto' })).toBe('allow');
  });

  test('a script that cannot be judged is refused as a line is, and does not slip past a deny rule', async () => {
    const rules: Rule[] = [{ action: 'deny', path: 'private' }];
    const line = `cat private/plan.md; ls > ${'x'.repeat(5000)}`;
    for (const command of [line, `sh -c "${line}"`])
      await expect(action(run(command), { rules, mode: 'auto' })).rejects.toThrow(/A path can be at most/);
  });
});

describe('rules as people write them', () => {
  test.each<[Omit<Rule, 'action'>, Access, Access]>([
    [{ tool: 'Bash' }, run('ls'), read('src/a.ts')],
    [{ tool: 'Write' }, write('src/a.ts'), read('src/a.ts')],
    [{ tool: 'Edit', path: 'src' }, run('touch src/b.ts'), run('cat src/a.ts')],
    [{ tool: 'Bash(git diff:*)' }, run('git diff HEAD'), run('git difftool')],
    [{ tool: 'Read(/private/**)' }, run('cat private/plan.md'), read('src/private/a.ts')],
    [
      { tool: 'WebFetch(domain:a.org)' },
      { kind: 'fetch', url: 'https://a.org' },
      { kind: 'fetch', url: 'https://b.org' },
    ],
    [{ command: 'touch:*' }, run('touch x'), run('touched x')],
    [{ command: 'npm run test:*' }, run('npm run test:unit'), run('npm run tests')],
    [{ command: 'git branch*' }, run('git branch -D x'), run('git blame src/a.ts')],
    [{ command: 'git * --force' }, run('git push origin main --force'), run('git push')],
    [{ command: 'rm "*"' }, run('rm "*"'), run('rm x')],
    [{ command: 'git push', exact: true }, run('git push'), run('git push origin')],
    [{ command: 'rm', path: 'src/**' }, run('cd src && sudo rm a.ts'), run('cat src/a.ts; rm x')],
    [{ command: 'rm', path: 'src/*.ts' }, run('sh -c "rm -r src"'), run('rm -r app')],
    [{ command: 'echo', path: 'src' }, run('echo x > src/a.ts'), run('echo x > y')],
    [{ tool: 'edit_file', path: '*.md' }, run('rm -rf private'), run('rm -rf src')],
    [{ path: 'app/*/a.ts' }, run('mv app old'), run('ls app')],
  ])('a rule that denies %j holds for %j and not for %j', async (fields, hit, miss) => {
    const rule: Rule = { action: 'deny', ...fields };
    const denying: Partial<Situation> = { mode: 'auto', rules: [rule] };
    expect([await action(hit, denying), await action(miss, denying)]).toEqual(['deny', 'allow']);
    expect(ruleProblem(rule)).toBeUndefined();
  });

  test.each<[Omit<Rule, 'action'>, string, ...string[]]>([
    [{ command: 'node --test' }, 'node --test a.js', 'node --test -e 1', 'node a.js'],
    [{ command: 'rm', path: 'src' }, 'rm -f src/a.ts src/b.ts', 'rm x src/a.ts', 'rm src/../x', 'rm -f'],
    [{ command: 'rm -r build' }, 'rm -r build', 'rm -r build src'],
    [{ command: 'sort -*' }, 'sort -u x', 'sort -ox'],
    [{ command: 'git checkout' }, 'git checkout main', 'git checkout src', 'git checkout -f main', 'git checkout -- .'],
    [{ command: 'git' }, 'git reset HEAD~1', 'git reset --hard', 'git stash', 'git clean -fd'],
    [{ command: 'git reset --hard' }, 'git reset --hard HEAD~1', 'git reset'],
  ])('a rule that allows %j covers %j, and not what is wider', async (fields, covered, ...wider) => {
    const allowing: Partial<Situation> = { mode: 'ask', rules: [{ action: 'allow', ...fields }] };
    expect(await action(run(covered), allowing)).toBe('allow');
    for (const command of wider) expect([command, await action(run(command), allowing)]).toEqual([command, 'ask']);
  });

  test.each<[Omit<Rule, 'action'>, string]>([
    [{ tool: 'Bsah' }, 'no tool named Bsah'],
    [{ tool: 'Bash(git push' }, 'no tool named'],
    [{ tool: 'read_file', command: 'cat' }, 'runs no commands'],
    [{ tool: 'web_fetch', path: 'src' }, 'names no files'],
    [{ command: 'curl * | sh' }, 'none holds |'],
    [{ command: 'CI=1 npm test' }, 'Leave out CI=1'],
    [{ command: 'node' }, 'must also name what it runs'],
    [{ command: 'curl', host: 'a.org' }, 'both a host and a command'],
    [{ host: 'https://a.org/' }, 'no scheme or path'],
    [{ path: '$HOME/notes' }, 'not filled in'],
    [{ path: '*(a*(b))' }, 'inside another'],
    [{ agent: 'genral' }, 'no agent named genral'],
  ])('%j is known never to match', (fields, problem) =>
    expect(ruleProblem({ action: 'allow', ...fields }, ['general'])).toContain(problem),
  );

  test('an allowed rm asks before it removes a folder with a file that a rule asks for', async () => {
    const rules: Rule[] = [allow('rm'), { action: 'ask', path: '*.md' }];
    expect(await ruling(run('rm -rf private'), { rules })).toEqual({
      action: 'ask',
      reason: expect.stringContaining('private/plan.md'),
    });
    expect(await action(run('rm -rf src'), { rules })).toBe('allow');
  });

  test('what discards work is remembered only in a worktree, and only for worktrees', async () => {
    const inWorktree = { root: outside };
    for (const command of ['git checkout -- src', 'git reset --hard', 'git stash']) {
      expect(await ruling(run(command))).toEqual({ action: 'ask', reason: expect.stringContaining('discard') });
      const asked = await ruling(run(command), inWorktree);
      const rules = (asked.action === 'ask' && asked.always?.map(({ rule }) => rule)) || [];
      expect(await action(run(command), { ...inWorktree, rules })).toBe('allow');
      expect(await action(run(command), { rules })).toBe('ask');
      expect(await action(run(`cd "${scratch.project}" && ${command}`), { ...inWorktree, rules })).toBe('ask');
    }
  });

  test("the project's checks need no approval, unless a rule says so", async () => {
    const checks = ['npm test', 'make lint', 'CI=1 node check.js > log'];
    for (const command of [...checks, 'npm test -- a.js 2>&1 | tail'])
      expect([command, await action(run(command), { checks })]).toEqual([command, 'allow']);
    for (const command of ['make lint deploy', 'npm test > log', 'npm test -- .env', 'node check.js', 'npm publish'])
      expect([command, await action(run(command), { checks })]).toEqual([command, 'ask']);
    expect(await action(run('npm test'), { checks, rules: [{ action: 'ask', command: 'npm' }] })).toBe('ask');
  });
});

test('the mode plan reads, and refuses what could change a file whatever the rules allow', async () => {
  const planning: Partial<Situation> = { mode: 'plan', checks: ['npm test'], rules: [{ action: 'allow' }] };
  const actions = (...accesses: Access[]) => Promise.all(accesses.map((access) => action(access, planning)));
  expect(await actions(read('src/a.ts'), run('git log --oneline | head'))).toEqual(['allow', 'allow']);
  expect(await actions(read('.env'), run('cat .env'), { kind: 'opaque', subject: '' })).toEqual(['ask', 'ask', 'ask']);
  const changing = ['touch x', 'npm test', 'ls > x', 'ls $(touch x)', 'sort -o x y', 'git commit'].map(run);
  const outsideSandbox: Access = { kind: 'command', command: 'touch x', outside: 'Please.' };
  const confined: Access = { kind: 'command', command: 'touch x', confined: true };
  expect(new Set(await actions(write('x'), write('.env'), outsideSandbox, confined, ...changing))).toEqual(
    new Set(['deny']),
  );
});

test('rules match hosts, the agent that calls and the agent that is started', async () => {
  const fetch: Access = { kind: 'fetch', url: 'https://Docs.example.org./a' };
  expect(await action(fetch, { rules: [{ action: 'allow', host: '*.example.org' }] })).toBe('allow');
  expect(await action(fetch, { rules: [{ action: 'allow', host: 'example.org' }] })).toBe('ask');
  const rules: Rule[] = [
    { action: 'deny', tool: 'subagent', agent: 'general' },
    { action: 'ask', tool: 'write_*', agent: 'reviewer' },
  ];
  expect(await action({ kind: 'agent', name: 'general' }, { rules })).toBe('deny');
  expect(await action({ kind: 'agent', name: 'explorer' }, { rules })).toBe('allow');
  expect([await action(write('x'), { rules, agent: 'reviewer' }), await action(write('x'), { rules })]).toEqual([
    'ask',
    'allow',
  ]);
});

test.each<[Access, string | undefined]>([
  [run('npm run build -- --watch && touch x'), 'npm run build, touch'],
  [run('node scripts/build.js --fast'), 'node scripts/build.js'],
  [run('rm -r "old files"'), 'rm -r "old files"'],
  [run('ls src'), 'ls'],
  [run('node --test a.js'), 'node --test'],
  [run('rm "*.log"'), 'rm "*.log"'],
  [run('npm test > log'), undefined],
  [run('sh -c "touch x"'), undefined],
  [read('.env'), 'reading .env'],
  [write('src/[id].ts'), 'editing src/[id].ts'],
  [write('.git/config'), 'editing .git/config'],
  [read('out/notes.txt'), `reading ${outside}/notes.txt`],
  [{ kind: 'fetch', url: 'http://localhost:3000/a' }, 'localhost:3000'],
  [{ kind: 'opaque', subject: '{}' }, 'mcp_x'],
])('"always allow" for %j is %j, and then allows it', async (access, label) => {
  const asked = await ruling(access, { mode: 'ask' });
  const always = asked.action === 'ask' ? asked.always : [];
  expect(always?.map((offer) => offer.label).join(', ')).toBe(label);
  const rules = always?.map(({ rule }) => rule) ?? [];
  expect(await action(access, { mode: 'ask', rules })).toBe(label ? 'allow' : 'ask');
});
