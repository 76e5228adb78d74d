import { expect, onTestFinished, test } from 'vitest';
import { makeScratch } from '#testing/scratch.ts';
import { propose } from './propose.ts';

const manifest = (scripts: object, more: object = {}) =>
  JSON.stringify({ scripts, devDependencies: { a: '1' }, ...more });
const TESTED = { 'package.json': manifest({ test: 'vitest' }) };
const NPM = 'npm install --no-save --no-audit';

function proposalFor(files: Record<string, string>, folder = '', programs = ['uv', 'poetry']) {
  const scratch = makeScratch();
  onTestFinished(scratch.remove);
  for (const [name, text] of Object.entries(files)) scratch.put(name, text);
  return propose(scratch.path(folder), (name) => programs.includes(name));
}

test.each<[string, Record<string, string>, string[], string?]>([
  [
    'npm',
    { 'package.json': manifest({ test: 'jest', lint: 'eslint', typecheck: 'tsc' }) },
    ['npm run lint', 'npm run typecheck', 'npm test'],
    NPM,
  ],
  ['a manifest with a byte order mark', { 'package.json': `\ufeff${TESTED['package.json']}` }, ['npm test'], NPM],
  ['no packages', { 'package.json': '{"scripts":{"test":"node --test"}}' }, ['npm test']],
  [
    'a test that lints',
    { 'package.json': manifest({ pretest: 'npm run lint', test: 'jest', lint: 'eslint' }) },
    ['npm test'],
    NPM,
  ],
  [
    'scripts that write or watch',
    { 'package.json': manifest({ lint: 'eslint --fix', test: 'jest --watch', 'test:ci': 'jest --watch=false' }) },
    ['npm run test:ci'],
    NPM,
  ],
  [
    'a runner that watches by itself',
    { 'package.json': manifest({ test: 'react-scripts test' }) },
    ['CI=true npm test'],
    NPM,
  ],
  ['npm’s placeholder', { 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }) }, [], NPM],
  ['a test that cannot fail', { 'package.json': manifest({ test: 'echo none yet' }) }, [], NPM],
  [
    'workspaces',
    { 'package.json': manifest({}, { workspaces: ['p/*'] }), 'p/a/package.json': TESTED['package.json'] },
    ['npm test --workspaces --if-present'],
    NPM,
  ],
  [
    'workspaces without tests',
    { 'package.json': manifest({}, { workspaces: ['p/*'] }), 'p/a/package.json': '{}' },
    [],
    NPM,
  ],
  [
    'pnpm',
    { ...TESTED, 'pnpm-lock.yaml': '' },
    ['pnpm test'],
    'pnpm install --frozen-lockfile --config.confirmModulesPurge=false',
  ],
  ['yarn 1', { ...TESTED, 'yarn.lock': '' }, ['yarn test'], 'yarn install --frozen-lockfile'],
  [
    'yarn 4, beside an old lock file',
    { 'package.json': manifest({ test: 'jest' }, { packageManager: 'yarn@4.1.0' }), 'package-lock.json': '' },
    ['yarn test'],
    'yarn install --immutable',
  ],
  ['bun', { ...TESTED, 'bun.lock': '' }, ['bun run test'], 'bun install --frozen-lockfile'],
  [
    'uv',
    { 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': 'name = "ruff"' },
    ['uv run ruff check --no-fix', 'uv run pytest'],
    'uv sync --frozen --inexact',
  ],
  [
    'Poetry',
    { 'pyproject.toml': '', 'poetry.lock': '', 'tests/__init__.py': '' },
    ['poetry run python -m unittest'],
    'poetry install',
  ],
  [
    'a virtual environment',
    { 'requirements.txt': 'pytest==8', '.venv/bin/python': '' },
    ['.venv/bin/python -m pytest'],
  ],
  ['plain Python', { 'setup.py': '', 'tests/test_a.py': '' }, ['python3 -m unittest discover -s tests']],
  ['Cargo', { 'Cargo.toml': '[workspace]\r\n' }, ['cargo test --workspace']],
  ['Go, whose Makefile is left alone', { 'go.mod': '', Makefile: 'test:\n' }, ['go vet ./...', 'go test ./...']],
  ['Make', { Makefile: '.PHONY: test\r\nlint := x\r\nall check: a\r\n\ttest: no\r\n' }, ['make check']],
  ['two languages', { ...TESTED, 'Cargo.toml': '' }, ['npm test', 'cargo test'], NPM],
  ['a broken manifest', { 'package.json': '[', Makefile: 'test:' }, ['make test']],
  ['nothing known', { 'README.md': '' }, []],
])('%s', (_, files, checks, setup) => {
  expect(proposalFor(files)).toMatchObject({ checks, setup });
});

test('a package of a workspace uses the manager whose lock file is above it', () => {
  const files = { '.git/HEAD': '', 'yarn.lock': '', 'p/a/package.json': TESTED['package.json'] };
  expect(proposalFor(files, 'p/a').checks).toEqual(['yarn test']);
});

test('a person who has an environment but not the project’s manager gets commands that they can run', () => {
  const files = { 'pyproject.toml': 'pytest', 'uv.lock': '', '.venv/bin/python': '' };
  expect(proposalFor(files, '', [])).toEqual({ checks: ['.venv/bin/python -m pytest'], from: ['pyproject.toml'] });
});

test('so does one whose environment is outside the project', () => {
  const files = { 'pyproject.toml': 'pytest', 'uv.lock': 'name = "ruff"' };
  expect(proposalFor(files, '', ['pytest'])).toEqual({ checks: ['python3 -m pytest'], from: ['pyproject.toml'] });
});

test('so does one who installed with npm for want of the project’s manager', () => {
  const files = { ...TESTED, 'bun.lockb': '', 'node_modules/.package-lock.json': '' };
  expect(proposalFor(files, '', [])).toMatchObject({ checks: ['npm test'], setup: NPM });
  expect(proposalFor(files, '', ['bun']).checks).toEqual(['bun run test']);
});
