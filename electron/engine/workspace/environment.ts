import { delimiter } from 'node:path';
import type { Session } from '#shared/session.ts';
import type { Core } from '../core.ts';
import { loginPath } from './login-path.ts';

/** Set by Electron or by the `npm start` that launched it, and wrong for anybody else's program. */
const OURS =
  /^(OPENAI_API_KEY|ELECTRON_.*|CHROME_DESKTOP|ORIGINAL_XDG_CURRENT_DESKTOP|npm_(package_.*|lifecycle_.*|config_local_prefix))$/i;

const loginPaths = new WeakMap<Core, Promise<string[]>>();

function inheritedEnv(core: Core, project: string | undefined): NodeJS.ProcessEnv {
  const { env } = core.host;
  for (const feature of core.features) feature.hideKeys?.(project);
  const keyNames = Object.values(core.config.settings(project).providers).map(({ apiKeyEnv }) => apiKeyEnv);
  const kept = Object.entries(env).filter(
    ([name, value = '']) => !OURS.test(name) && !keyNames.includes(name) && core.secrets.redact(value) === value,
  );
  const desktop = env.ORIGINAL_XDG_CURRENT_DESKTOP;
  return { ...Object.fromEntries(kept), ...(desktop ? { XDG_CURRENT_DESKTOP: desktop } : {}) };
}

/** The environment of any program that Coppice starts: the login shell's `PATH`, and none of our keys. */
export async function commandEnv(core: Core, session?: Session): Promise<NodeJS.ProcessEnv> {
  const env = inheritedEnv(core, session?.project);
  if (process.platform !== 'win32') {
    const asked = loginPaths.get(core) ?? loginPath({ ...env });
    loginPaths.set(core, asked);
    const login = await asked;
    // What only the launching terminal had, such as an active virtualenv, was put there to come first.
    const extra = (env.PATH ?? '').split(delimiter).filter((folder) => folder && !login.includes(folder));
    env.PATH = [...new Set([...extra, ...login])].join(delimiter);
  }
  if (session) for (const feature of core.features) Object.assign(env, feature.env?.(session));
  return env;
}
