import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export function put(path: string, content: string | Uint8Array) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** The entries of a home's log at the level `error`, each with its indented lines. */
export function loggedErrors(home: string) {
  const path = join(home, 'logs', 'coppice.log');
  return existsSync(path) ? (readFileSync(path, 'utf8').match(/(?<=^\S+ \d+ error ).*(\n .*)*/gm) ?? []) : [];
}

/** A person's home, a Coppice home and a project, and an environment that points at nothing else. */
export function makeScratch() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'coppice-test-')));
  const [user, home, project] = [join(root, 'user'), join(root, 'home'), join(root, 'café project')];
  for (const folder of [home, project]) mkdirSync(folder);
  put(join(user, '.gitconfig'), '[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n');
  const { PATH, SystemRoot } = process.env;
  const env: NodeJS.ProcessEnv = {
    PATH,
    HOME: user,
    COPPICE_HOME: home,
    LANG: 'C.UTF-8',
    ...(process.platform === 'win32' ? { SystemRoot, USERPROFILE: user } : { SHELL: '/bin/bash' }),
  };
  const path = (name: string) => join(project, name);
  return {
    root,
    user,
    home,
    project,
    env,
    path,
    put: (name: string, content: string | Uint8Array) => put(path(name), content),
    has: (name: string) => existsSync(path(name)),
    read: (name: string) => readFileSync(path(name), 'utf8'),
    git: (...args: string[]) => execFileSync('git', args, { cwd: project, env, encoding: 'utf8' }).trim(),
    configure: (settings: object) => put(join(home, 'config.jsonc'), JSON.stringify(settings)),
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}
