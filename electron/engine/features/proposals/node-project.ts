import { parse } from 'jsonc-parser';
import { z } from 'zod';
import type { Proposal } from '#shared/api/proposals.ts';
import type { HasProgram, ProjectFiles } from './project-files.ts';

const manifestSchema = z.object({
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  packageManager: z.string().catch(''),
  workspaces: z.unknown().optional(),
  dependencies: z.looseObject({}).catch({}),
  devDependencies: z.looseObject({}).catch({}),
});
type Manifest = z.infer<typeof manifestSchema>;

interface Manager {
  program: string;
  locks: string[];
  /** Quick where the dependencies are there already, and leaves the lock file alone. */
  install: string;
  testAll: string;
}

const NPM: Manager = {
  program: 'npm',
  locks: ['package-lock.json', 'npm-shrinkwrap.json'],
  install: 'npm install --no-save --no-audit',
  testAll: 'npm test --workspaces --if-present',
};
const YARN: Manager = {
  program: 'yarn',
  locks: ['yarn.lock'],
  install: 'yarn install --frozen-lockfile',
  testAll: 'yarn workspaces run test',
};
const MODERN_YARN: Manager = {
  ...YARN,
  install: 'yarn install --immutable',
  testAll: 'yarn workspaces foreach --all run test',
};
const MANAGERS: Manager[] = [
  {
    program: 'pnpm',
    locks: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
    // With another store, as in the sandbox, it would ask before replacing node_modules.
    install: 'pnpm install --frozen-lockfile --config.confirmModulesPurge=false',
    testAll: 'pnpm --recursive test',
  },
  {
    program: 'bun',
    locks: ['bun.lock', 'bun.lockb'],
    install: 'bun install --frozen-lockfile',
    testAll: "bun run --filter '*' test",
  },
  YARN,
  NPM,
];

/** For each kind of check, the names that its script goes by. */
const SCRIPTS = [
  ['lint', 'lint:check'],
  ['typecheck', 'type-check', 'check-types'],
  ['test', 'test:ci', 'test:run', 'test:unit'],
];
/** A check must end, change no file, and be able to both pass and fail. */
const NO_CHECK =
  /no test specified|--(watch|watchAll|fix|write)(?![\w=-])|\bvitest (watch|dev)\b|^\s*(echo [^&;|]*|exit 0|true)?$/;

function manifestOf(files: ProjectFiles): Manifest | undefined {
  return manifestSchema.safeParse(parse(files.text('package.json'))).data;
}

function namedManager(files: ProjectFiles): Manager {
  for (const folder of files.upwards()) {
    const named = manifestOf(folder)?.packageManager ?? '';
    const manager =
      MANAGERS.find(({ program }) => named.startsWith(`${program}@`)) ??
      MANAGERS.find(({ locks }) => locks.some((lock) => folder.has(lock)));
    if (manager === YARN && (folder.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(named))) return MODERN_YARN;
    if (manager) return manager;
  }
  return NPM;
}

/** The project's manager, unless the person lacks it and has installed the packages with npm. */
function managerOf(files: ProjectFiles, hasProgram: HasProgram): Manager {
  const named = namedManager(files);
  const usedNpm = files.upwards().some((folder) => folder.has('node_modules/.package-lock.json'));
  return usedNpm && !hasProgram(named.program) ? NPM : named;
}

function isCheck(script = ''): boolean {
  return !NO_CHECK.test(script);
}

function hasTestedWorkspace(files: ProjectFiles, { workspaces }: Manifest): boolean {
  if (!workspaces && !files.has('pnpm-workspace.yaml')) return false;
  const folders = files.below().flatMap((folder) => [folder, ...folder.below()]);
  return folders.some((folder) => isCheck(manifestOf(folder)?.scripts.test));
}

export function proposeForNode(files: ProjectFiles, hasProgram: HasProgram): Proposal | undefined {
  const manifest = manifestOf(files);
  if (!manifest) return undefined;
  const { scripts, workspaces, dependencies, devDependencies } = manifest;
  const { program, install, testAll } = managerOf(files, hasProgram);
  const [lint, types, test] = SCRIPTS.map((names) => names.find((name) => isCheck(scripts[name])));
  const ofTest = test ? `${scripts[`pre${test}`]} ${scripts[test]} ${scripts[`post${test}`]}`.split(/[\s"'&;]+/) : [];
  const names = [lint, types].filter((name) => name && !ofTest.includes(name));
  const checks = names.map((name) => `${program} run ${name}`);
  // `bun test` is bun's own runner, whatever the script says.
  const runTest = test === 'test' && program !== 'bun' ? `${program} test` : `${program} run ${test}`;
  // That runner watches for changes unless it is told that nobody is there.
  if (test) checks.push(ofTest.includes('react-scripts') ? `CI=true ${runTest}` : runTest);
  else if (hasTestedWorkspace(files, manifest)) checks.push(testAll);
  const needsPackages = workspaces || Object.keys({ ...dependencies, ...devDependencies }).length > 0;
  return { checks, setup: needsPackages ? install : undefined, from: ['package.json'] };
}
