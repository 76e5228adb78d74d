import { delimiter } from 'node:path';
import type { Session } from '#shared/session.ts';
import type { Host } from '../base/host.ts';
import type { Secrets } from '../base/secrets.ts';
import type { Config } from '../config/config.ts';
import { loginPath } from './login-path.ts';

/** Set by Electron or by the `npm start` that launched it, and wrong for anybody else's program. */
const OURS =
  /^(OPENAI_API_KEY|ELECTRON_.*|CHROME_DESKTOP|ORIGINAL_XDG_CURRENT_DESKTOP|npm_(package_.*|lifecycle_.*|config_local_prefix))$/i;

interface Deps {
  host: Pick<Host, 'env'>;
  secrets: Secrets;
  config: Config;
}

/** Gives every program that Coppice starts its environment. */
export class Programs {
  readonly #deps: Deps;
  readonly #additions: ((session: Session) => Record<string, string>)[] = [];
  #loginPath: Promise<string[]> | undefined;

  constructor(deps: Deps) {
    this.#deps = deps;
  }

  /** Adds variables to every command and terminal of a session. */
  addEnv(variablesOf: (session: Session) => Record<string, string>): void {
    this.#additions.push(variablesOf);
  }

  /** The login shell's `PATH`, and none of our keys. */
  async env(session?: Session): Promise<NodeJS.ProcessEnv> {
    const env = this.#inherited(session?.project);
    if (process.platform !== 'win32') {
      this.#loginPath ??= loginPath({ ...env });
      const login = await this.#loginPath;
      // What only the launching terminal had, such as an active virtualenv, was put there to come first.
      const extra = (env.PATH ?? '').split(delimiter).filter((folder) => folder && !login.includes(folder));
      env.PATH = [...new Set([...extra, ...login])].join(delimiter);
    }
    if (session) for (const variablesOf of this.#additions) Object.assign(env, variablesOf(session));
    return env;
  }

  #inherited(project: string | undefined): NodeJS.ProcessEnv {
    const {
      host: { env },
      secrets,
      config,
    } = this.#deps;
    secrets.learn(project);
    const keyNames = Object.values(config.settings(project).providers).map(({ apiKeyEnv }) => apiKeyEnv);
    const kept = Object.entries(env).filter(
      ([name, value = '']) => !OURS.test(name) && !keyNames.includes(name) && secrets.redact(value) === value,
    );
    const desktop = env.ORIGINAL_XDG_CURRENT_DESKTOP;
    return { ...Object.fromEntries(kept), ...(desktop ? { XDG_CURRENT_DESKTOP: desktop } : {}) };
  }
}
