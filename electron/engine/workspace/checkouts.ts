import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import type { Host } from '../base/host.ts';
import { isWithin, pathWithin } from '../base/paths.ts';
import { type Checkout, gitEnv, isIgnored, isRecentGit, nearestRepository, openCheckout } from './git/checkout.ts';
import { plainFolder } from './git/plain-folder.ts';
import type { Programs } from './programs.ts';

interface Deps {
  host: Pick<Host, 'folders'>;
  programs: Programs;
}

/** Finds the repository that a folder belongs to, and remembers it. */
export class Checkouts {
  readonly #deps: Deps;
  readonly #known = new Map<string, { top: string; checkout: Promise<Checkout> }>();
  #hasRecentGit = false;

  constructor(deps: Deps) {
    this.#deps = deps;
  }

  /** Throws a `Fault` that says why the folder has no usable repository. */
  async repository(folder: string): Promise<Checkout> {
    const real = realpathSync.native(folder);
    const top = nearestRepository(real);
    // A repository of dotfiles does not make a project of all that is in the home folder.
    if (!top || (top === this.#deps.host.folders.user && top !== real)) {
      throw new Fault(`${folder} is not in a git repository.`, 'usage');
    }
    const known = this.#known.get(folder);
    if (known?.top === top) return known.checkout;
    const checkout = this.#open(real);
    this.#known.set(folder, { top, checkout });
    return checkout;
  }

  findRepository(folder: string): Promise<Checkout | undefined> {
    return this.repository(folder).catch(rethrowBug);
  }

  /** The checkout that the session works in. */
  async of(session: Session): Promise<Checkout> {
    return (await this.findRepository(session.cwd)) ?? this.plain(session, gitEnv(await this.#deps.programs.env()));
  }

  /** Without `env` it can store files, which needs no git. */
  plain({ cwd, treeId }: Session, env: NodeJS.ProcessEnv = {}): Checkout {
    return plainFolder(realpathSync.native(cwd), this.plainStore(treeId), env);
  }

  plainStore(treeId: string): string {
    return join(this.#deps.host.folders.data, 'undo', treeId);
  }

  /** Looks again, next time, at the repository of this folder, and those in it. */
  forget(folder: string): void {
    for (const [key, { top }] of this.#known) if (isWithin(folder, top) || key === folder) this.#known.delete(key);
  }

  async #open(folder: string): Promise<Checkout> {
    const env = gitEnv(await this.#deps.programs.env());
    try {
      this.#hasRecentGit ||= await isRecentGit({ root: folder, env });
      if (!this.#hasRecentGit) throw new Fault('git 2.38 or newer is needed.');
      const checkout = await openCheckout(folder, env);
      const inside = pathWithin(checkout.root, folder);
      if (inside && (await isIgnored(checkout, inside))) throw new Fault(`${checkout.root} ignores that folder.`);
      return checkout;
    } catch (error) {
      throw new Fault(`The git repository at ${folder} cannot be used: ${messageOf(error)}`, 'usage');
    }
  }
}
