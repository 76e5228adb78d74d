import { join } from 'node:path';
import { SYSTEM, withGitSettings } from '../../base/system.ts';
import { CREDENTIAL_NAME } from '../../config/credentials.ts';

/** Keys that `CREDENTIAL_NAME` misses, and the ways to the person's agents, desktop and proxy. */
const WITHHELD =
  /_(PAT|PASS|PASSWD|AUTH|CREDENTIALS|KEY_ID|PROXY)$|^(SSH_|GPG_|DBUS_|(WAYLAND_)?DISPLAY$|XDG_RUNTIME_DIR$)/i;
const URL_WITH_PASSWORD = /:\/\/[^/\s:@]*:[^/\s@]+@/;

/** By variable: the folder in the sandbox's own cache that it names. */
const CACHES = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  PNPM_HOME: 'pnpm',
  YARN_GLOBAL_FOLDER: 'yarn',
  YARN_CACHE_FOLDER: 'yarn/cache',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  CONDA_PKGS_DIRS: 'conda',
  CARGO_HOME: 'cargo',
  GOCACHE: 'go-build',
  GOMODCACHE: 'go-mod',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget',
  COMPOSER_CACHE_DIR: 'composer',
};

interface Places {
  home: string;
  temp: string;
  cache: string;
  npmSettings: string;
  proxyPort: number;
}

/** Tidying up would outlive the command and needs files that it may not write, and signing needs the person's keys. */
const GIT_SETTINGS = { 'maintenance.auto': 'false', 'commit.gpgSign': 'false', 'tag.gpgSign': 'false' };

export function confinedEnv(
  env: NodeJS.ProcessEnv,
  { home, temp, cache, npmSettings, proxyPort }: Places,
): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(
    ([name, value = '']) => !CREDENTIAL_NAME.test(name) && !WITHHELD.test(name) && !URL_WITH_PASSWORD.test(value),
  );
  const caches = Object.entries(CACHES).map(([name, folder]) => [name, join(cache, folder)]);
  const proxy = `http://127.0.0.1:${proxyPort}`;
  const proxies = Object.entries({
    http_proxy: proxy,
    https_proxy: proxy,
    no_proxy: 'localhost,127.0.0.1,::1',
  }).flatMap(([name, value]) => [
    [name, value],
    [name.toUpperCase(), value],
  ]);
  const ownCache = env.XDG_CACHE_HOME ?? join(home, SYSTEM.caches);
  return {
    ...withGitSettings(Object.fromEntries([...kept, ...caches, ...proxies]), GIT_SETTINGS),
    TMPDIR: temp,
    npm_config_userconfig: npmSettings,
    // Otherwise npm would ask for its registry on its own, in the middle of any script.
    npm_config_update_notifier: 'false',
    NODE_USE_ENV_PROXY: '1',
    YARN_HTTP_PROXY: proxy,
    YARN_HTTPS_PROXY: proxy,
    MAVEN_ARGS: `${env.MAVEN_ARGS ?? ''} -Dmaven.repo.local=${join(cache, 'maven')}`.trim(),
    // The browsers that the person has installed are too large to fetch again.
    PLAYWRIGHT_BROWSERS_PATH: env.PLAYWRIGHT_BROWSERS_PATH ?? join(ownCache, 'ms-playwright'),
  };
}
