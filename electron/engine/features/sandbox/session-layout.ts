import { createHash } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import type { Session } from '#shared/session.ts';
import type { Host } from '../../base/host.ts';
import { absolutePath, isWithin, realPath } from '../../base/paths.ts';
import type { Permissions } from '../../calls/permissions/permissions.ts';
import type { Config } from '../../config/config.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import { outputFolder } from '../../workspace/command-files.ts';
import { DeniedFiles } from '../../workspace/sandbox/denied-files.ts';
import { layOutRepository } from '../../workspace/sandbox/git-layout.ts';
import { hideKeys } from '../../workspace/sandbox/home-layout.ts';
import type { Layout } from '../../workspace/sandbox/layout.ts';
import type { Worktrees } from '../worktrees/worktrees.ts';

const MAX_SEARCHES = 50;

export interface LayoutDeps {
  host: Pick<Host, 'folders'>;
  config: Config;
  permissions: Permissions;
  checkouts: Checkouts;
  worktrees: Worktrees;
}

/** Holds the session's temp folder. */
export function sandboxFolder(data: string, sessionId: string): string {
  return join(realPath(data), 'sandbox', sessionId);
}

/** Shared by a project's confined commands, and by nothing that runs outside the sandbox. */
export function cacheFolder(data: string, project: string): string {
  return join(realPath(data), 'sandbox', 'caches', createHash('sha256').update(project).digest('hex').slice(0, 16));
}

/** Says which files a session's commands see and change. */
export class SessionLayouts {
  readonly #deps: LayoutDeps;
  readonly #searches = new Map<string, DeniedFiles>();

  constructor(deps: LayoutDeps) {
    this.#deps = deps;
  }

  async fill(layout: Layout, session: Session, env: NodeJS.ProcessEnv): Promise<void> {
    const { host, checkouts, worktrees } = this.#deps;
    const { config, data, user } = host.folders;
    const worktree = worktrees.around(session);
    const folder = worktree?.path ?? session.cwd;
    const [checkout, own] = await Promise.all([folder, session.project].map((at) => checkouts.findRepository(at)));

    layout.set(folder, 'write');
    this.#addWritable(layout, session);
    // Any of these can lie in a temp folder, which the system hides.
    const programs = (env.PATH ?? '').split(delimiter).filter(isAbsolute);
    const tools = programs.filter((at) => ![session.project, data].some((writable) => isWithin(writable, at)));
    for (const path of [user, own?.root ?? session.project, ...tools, '/run/current-system']) layout.show(path);

    hideKeys(layout, user, env);
    for (const path of [config, data]) layout.hide(path);
    // These matter when the session's folder is the home folder.
    for (const path of [config, join(user, '.config/git')]) layout.protect(path, {});
    layout.protect(join(user, '.gitconfig'), { text: '' });
    layout.show(join(config, 'skills'));
    layout.show(outputFolder(data, session.id));
    const cache = cacheFolder(data, session.project);
    mkdirSync(cache, { recursive: true, mode: 0o700 });
    layout.set(cache, 'write');

    if (checkout) await layOutRepository(layout, checkout, user, worktree);
    // A repository that a command made would bring its own settings to the git that Coppice runs here.
    if (checkout?.root !== realPath(session.cwd)) layout.protect(join(session.cwd, '.git'), {});
    for (const name of ['.coppice', '.claude', '.mcp.json']) layout.protect(join(session.cwd, name), {});
    this.#applyRules(layout, session);
  }

  #addWritable(layout: Layout, { project }: Session): void {
    const { config, host } = this.#deps;
    const named = config
      .settings(project)
      .sandbox.write.map((path) => resolve(absolutePath(path, project, host.folders.user)));
    for (const path of named) {
      // Where commands write, one of them could have put a link to anywhere.
      const around = [project, ...named].filter((other) => other !== path && isWithin(other, path));
      if (!around.every((other) => isWithin(realPath(other), realPath(path)))) continue;
      if (!existsSync(path)) mkdirSync(path, { recursive: true });
      layout.set(path, 'write');
    }
  }

  #applyRules(layout: Layout, session: Session): void {
    const { config, permissions } = this.#deps;
    const { starts, denies } = permissions.deniedFiles(session);
    const key = JSON.stringify([session.cwd, session.agent, config.settings(session.project).permissions.rules]);
    if (this.#searches.size > MAX_SEARCHES) this.#searches.clear();
    const search = this.#searches.get(key) ?? new DeniedFiles();
    this.#searches.set(key, search);
    for (const [path, use] of starts.flatMap((start) => search.under(start, denies))) {
      if (use === 'read') layout.hide(path, 'denied');
      else layout.protect(path);
    }
  }
}
