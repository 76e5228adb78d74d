// Installed packages never land. So work that adds one passes its checks in a worktree, and fails in the person's folder.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import type { DueInstall } from '#shared/api/proposals.ts';
import { Fault } from '#shared/errors.ts';
import { isObject } from '#shared/json.ts';
import type { CheckRun } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { Chores } from '../../sessions/chores.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import type { Workdir } from '../../workspace/git/git.ts';
import { readBlob } from '../../workspace/git/merge.ts';
import { type Change, changeSchema, type Entry, isRegular } from '../../workspace/git/trees.ts';
import { type CheckQueue, failureOf } from '../checks/check-queue.ts';
import type { Step } from '../undo/history.ts';

interface Deps {
  store: Store;
  checkouts: Checkouts;
  checkQueue: CheckQueue;
  /** The command that installs a project's packages, if one is known. */
  commandFor(project: string): Promise<string | undefined>;
  announce(): void;
}

const NAMES_PACKAGES = /(^|\/)(package(-lock)?\.json|pnpm-lock\.yaml|(yarn|bun|uv|poetry)\.lockb?)$/;
const PACKAGE_FIELDS = /dependencies$|^(workspaces|overrides|resolutions)$/i;

async function packagesIn(workdir: Workdir, manifest: Entry): Promise<Record<string, unknown>> {
  const fields: unknown = isRegular(manifest) ? parse((await readBlob(workdir, manifest)).toString()) : {};
  return Object.fromEntries(Object.entries(isObject(fields) ? fields : {}).filter(([key]) => PACKAGE_FIELDS.test(key)));
}

async function changesPackages(workdir: Workdir, { path, before, after }: Change): Promise<boolean> {
  if (posix.basename(path) !== 'package.json') return true;
  return !isDeepStrictEqual(await packagesIn(workdir, before), await packagesIn(workdir, after));
}

/** Offers to install the packages that landed work asks for. All is by the session that the work landed through. */
export class Installs {
  readonly #deps: Deps;
  readonly #landed: KeyValueTable<Change[]>;
  readonly #tries = new Map<string, 'running' | CheckRun>();
  readonly #chores = new Chores<void>();

  constructor(deps: Deps) {
    this.#deps = deps;
    this.#landed = deps.store.table('due-installs', z.array(changeSchema));
  }

  note({ id, cwd, project }: Session, { parts, changes }: Step): void {
    const named = parts && cwd === project ? changes.filter(({ path }) => NAMES_PACKAGES.test(path)) : [];
    if (named.length === 0) return;
    this.#landed.put(id, [...(this.#landed.get(id) ?? []), ...named], id);
    this.#deps.announce();
  }

  async due({ id, project }: Session): Promise<DueInstall | null> {
    const changes = this.#landed.get(id);
    const command = changes && (await this.#deps.commandFor(project));
    const checkout = command && (await this.#deps.checkouts.findRepository(project));
    if (!checkout) return null;
    const files = new Set<string>();
    for (const change of changes) if (await changesPackages(checkout, change)) files.add(change.path);
    const tried = this.#tries.get(id);
    const failure = tried === 'running' ? undefined : tried;
    return files.size > 0 ? { files: [...files], command, running: tried === 'running', failure } : null;
  }

  /** Runs the command in the project's folder, confined if the session is. */
  async install(session: Session): Promise<void> {
    const { checkQueue, commandFor, announce } = this.#deps;
    const { id, project } = session;
    const command = await commandFor(project);
    if (!command) throw new Fault('No command is known that installs this project’s packages.', 'usage');
    const count = this.#landed.get(id)?.length;
    if (!count || this.#tries.get(id) === 'running') return;
    this.#tries.set(id, 'running');
    announce();
    await this.#chores.run([id], async (signal) => {
      try {
        const runs = await checkQueue.inTurn({ ...session, cwd: project }, signal, (run) => run([command]));
        const failure = failureOf(runs);
        if (failure) this.#tries.set(id, failure);
        // What has landed meanwhile is still due.
        else if (this.#landed.get(id)?.length === count) this.#landed.delete(id);
      } catch (error) {
        if (!signal.aborted) throw error;
      } finally {
        if (this.#tries.get(id) === 'running') this.#tries.delete(id);
        announce();
      }
    });
  }

  /** Stops the install if it runs, and otherwise takes the offer away. */
  async dismiss(id: string): Promise<void> {
    if (this.#tries.get(id) === 'running') return this.stop(id);
    this.#tries.delete(id);
    this.#landed.delete(id);
    this.#deps.announce();
  }

  stop(id?: string): Promise<void> {
    return this.#chores.stop(id);
  }
}
