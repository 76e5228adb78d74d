import { delimiter } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import type { Host } from '../base/host.ts';
import type { Secrets } from '../base/secrets.ts';
import { SYSTEM, withGitSettings } from '../base/system.ts';
import type { Config } from '../config/config.ts';
import { loginEnv } from './login-env.ts';

/** Set by Electron or by the `npm start` that launched it, and wrong for anybody else's program. */
const OURS =
  /^(OPENAI_API_KEY|ELECTRON_.*|CHROME_DESKTOP|ORIGINAL_XDG_CURRENT_DESKTOP|npm_(package_.*|lifecycle_.*|config_local_prefix))$/i;

/** From a dock the keys depend on the answer, and the app may be starting along with the whole machine. */
const LOGIN_TIMEOUT_MS = { dock: 10_000, terminal: 5000 };

type Addition = (session: Session, env: NodeJS.ProcessEnv) => Record<string, string>;

interface Deps {
  host: Pick<Host, 'env' | 'fromDock'>;
  secrets: Secrets;
  config: Config;
}

/** Gives every program that Coppice starts its environment. */
export class Programs {
  readonly #deps: Deps;
  readonly #additions: Addition[] = [];
  #login: Promise<string[]> | undefined;

  constructor(deps: Deps) {
    this.#deps = deps;
  }

  /** Adds variables to every command and terminal of a session. */
  addEnv(variablesOf: Addition): void {
    this.#additions.push(variablesOf);
  }

  /** The login shell's `PATH`, and none of our keys. */
  async env(session?: Session): Promise<NodeJS.ProcessEnv> {
    const login = await this.readLoginShell(session?.project);
    const env = withGitSettings(this.#inherited(session?.project), SYSTEM.gitSettings);
    if (login.length > 0) {
      // What only the launching terminal had, such as an active virtualenv, was put there to come first.
      const extra = (env.PATH ?? '').split(delimiter).filter((folder) => folder && !login.includes(folder));
      env.PATH = [...new Set([...extra, ...login])].join(delimiter);
    }
    if (session) for (const variablesOf of this.#additions) Object.assign(env, variablesOf(session, env));
    return env;
  }

  /** Asks it once, and resolves to the folders of its `PATH`. From a dock, its other variables become the host's. */
  readLoginShell(project?: string): Promise<string[]> {
    this.#login ??= SYSTEM.posix ? this.#askLoginShell(project) : Promise.resolve([]);
    return this.#login;
  }

  async #askLoginShell(project: string | undefined): Promise<string[]> {
    const { host, secrets } = this.#deps;
    let env: NodeJS.ProcessEnv;
    try {
      env = this.#inherited(project);
    } catch (error) {
      // Broken settings cannot say which variables are keys, so the shell gets only what it needs.
      rethrowBug(error);
      const { HOME, LOGNAME, PATH, SHELL, USER } = host.env;
      env = { HOME, LOGNAME, PATH, SHELL, USER };
    }
    const answer = await loginEnv(env, LOGIN_TIMEOUT_MS[host.fromDock ? 'dock' : 'terminal']);
    const { PATH = '', ...variables } = answer ?? {};
    if (host.fromDock) {
      Object.assign(host.env, variables);
      secrets.add(variables.OPENAI_API_KEY?.trim());
    }
    return PATH.split(delimiter).filter(Boolean);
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
