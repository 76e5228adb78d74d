// Reads a project's files, and runs nothing of it. Commands are built from our own words, never from the project's.
import type { Proposal } from '#shared/api/proposals.ts';
import { proposeForNode } from './node-project.ts';
import { type HasProgram, ProjectFiles } from './project-files.ts';

const PYTHON_FILES = [
  'pyproject.toml',
  'setup.cfg',
  'setup.py',
  'tox.ini',
  'pytest.ini',
  'requirements.txt',
  'requirements-dev.txt',
];
const PYTHON_MANAGERS = [
  // Without `--inexact` it would uninstall the extras that the person has chosen.
  { program: 'uv', lock: 'uv.lock', setup: 'uv sync --frozen --inexact' },
  { program: 'poetry', lock: 'poetry.lock', setup: 'poetry install' },
];
const INTERPRETERS = ['.venv', 'venv'].flatMap((folder) => [`${folder}/bin/python`, `${folder}/Scripts/python.exe`]);

function proposeForPython(files: ProjectFiles, hasProgram: HasProgram): Proposal | undefined {
  const from = PYTHON_FILES.filter((name) => files.has(name));
  if (from.length === 0) return undefined;
  const settings = from.map((name) => files.text(name)).join('\n');
  const own = INTERPRETERS.find((path) => files.has(path));
  const hasEnvironment = own !== undefined || hasProgram('pytest');
  const manager = PYTHON_MANAGERS.find(
    ({ program, lock }) => files.has(lock) && (hasProgram(program) || !hasEnvironment),
  );
  const run = manager ? `${manager.program} run` : `${own ?? 'python3'} -m`;
  const tests = ['tests', 'test'].find((name) => files.has(name));
  const checks: string[] = [];
  const hasRuff = manager
    ? /^name = "ruff"/m.test(files.text(manager.lock))
    : own && files.has(own.replace('python', 'ruff'));
  if (hasRuff) checks.push(`${run} ruff check --no-fix`);
  if (
    /\bpytest\b/.test(settings) ||
    ['pytest.ini', 'conftest.py', `${tests}/conftest.py`].some((name) => files.has(name))
  ) {
    checks.push(`${run} pytest`);
  } else if (tests) {
    const start = files.has(`${tests}/__init__.py`) ? '' : ` discover -s ${tests}`;
    checks.push(`${run}${manager ? ' python -m' : ''} unittest${start}`);
  }
  return { checks, setup: manager?.setup, from: from.slice(0, 1) };
}

function proposeForRust(files: ProjectFiles): Proposal | undefined {
  const all = /^\[workspace\]/m.test(files.text('Cargo.toml')) ? ' --workspace' : '';
  return files.has('Cargo.toml') ? { checks: [`cargo test${all}`], from: ['Cargo.toml'] } : undefined;
}

function proposeForGo(files: ProjectFiles): Proposal | undefined {
  return files.has('go.mod') ? { checks: ['go vet ./...', 'go test ./...'], from: ['go.mod'] } : undefined;
}

function proposeForMake(files: ProjectFiles): Proposal {
  const name = ['GNUmakefile', 'makefile', 'Makefile'].find((one) => files.has(one)) ?? '';
  const rules = [...files.text(name).matchAll(/^(\w[^:=#\n]*)::?(?![:=])/gm)];
  const targets = rules.flatMap(([, names = '']) => names.split(/\s+/));
  const chosen = [['lint'], ['test', 'check']].flatMap((kind) => kind.find((one) => targets.includes(one)) ?? []);
  return { checks: chosen.map((target) => `make ${target}`), from: [name] };
}

/** A project in several languages gets the checks of each. Make is for those that none of them covers. */
export function propose(project: string, hasProgram: HasProgram): Proposal {
  const files = new ProjectFiles(project);
  const found = [proposeForNode, proposeForPython, proposeForRust, proposeForGo].flatMap(
    (read) => read(files, hasProgram) ?? [],
  );
  const checking = found.filter(({ checks }) => checks.length > 0);
  const all = checking.length > 0 ? checking : [...found, proposeForMake(files)];
  return {
    checks: all.flatMap(({ checks }) => checks),
    setup: all.flatMap(({ setup }) => setup ?? []).join(' && ') || undefined,
    from: all.flatMap(({ checks, from }) => (checks.length > 0 ? from : [])),
  };
}
