import { existsSync, lstatSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { messageOf, rethrowBug } from '#shared/errors.ts';
import { listOf } from '#shared/landing.ts';
import type { Settings } from '#shared/settings.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import { type Checkout, openCheckout } from '../../workspace/git/checkout.ts';
import { dirtySubmodules } from '../../workspace/git/nested.ts';
import { fillSubmodule } from '../../workspace/git/submodule.ts';
import { submodulesOf } from '../../workspace/git/worktree.ts';
import { copyIgnored, ignoredPaths } from './ignored-files.ts';
import type { Worktree } from './worktree.ts';

export type Furnishings = Required<Pick<Worktree, 'copied' | 'submodules' | 'missing'>>;

interface Job {
  settings: Settings['worktrees'];
  /** What git ignores in the source. */
  ignored: string[];
  signal?: AbortSignal;
}

/** Gives a new worktree, which holds `tree`, what its source has beyond that: submodules, and ignored files that it needs. */
export async function furnish(source: Checkout, worktree: Checkout, tree: string, job: Job): Promise<Furnishings> {
  const [own, paths] = await Promise.all([
    copyIgnored(source, job.ignored, worktree.root, job.settings, job.signal),
    submodulesOf(worktree, tree),
  ]);
  const all: Furnishings = { ...own, submodules: [] };
  for (const path of paths) {
    job.signal?.throwIfAborted();
    const folder = join(source.root, path);
    if (!existsSync(join(folder, '.git')) || !existsSync(join(worktree.root, path))) {
      all.missing.push(`The submodule ${path} is empty, since it is not checked out in ${source.root}.`);
      continue;
    }
    try {
      const theirs = await openCheckout(folder, source.env);
      const ours = await fillSubmodule(theirs, worktree, tree, path);
      const inner = await furnish(theirs, ours, 'HEAD', {
        ...job,
        ignored: await ignoredPaths(theirs),
        settings: { ...job.settings, copy: [] },
      });
      all.submodules.push(path, ...inner.submodules.map((name) => posix.join(path, name)));
      all.copied.push(...inner.copied.map((name) => posix.join(path, name)));
      all.missing.push(...inner.missing);
    } catch (error) {
      job.signal?.throwIfAborted();
      rethrowBug(error);
      all.missing.push(`The submodule ${path} could not be filled: ${messageOf(error)}`);
    }
  }
  const dirty = paths.length > 0 ? ((await dirtySubmodules(source).catch(rethrowBug)) ?? []) : [];
  if (dirty.length > 0) all.missing.push(`Uncommitted changes in the submodule ${listOf(dirty)} were not copied.`);
  return all;
}

/** Sentences on packages that the project in a worktree's folder lacks, or has only through a link. */
export async function missingPackages({ cwd, path }: Worktree, { setup }: Settings['worktrees']): Promise<string[]> {
  const modules = join(cwd, 'node_modules');
  if (lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink() && !isWithin(path, realPath(modules))) {
    return ['node_modules is a link that git does not ignore, so it is shared: do not install into it.'];
  }
  const manifest = (await readFile(join(cwd, 'package.json'), 'utf8').catch(rethrowBug)) ?? '';
  const installed = [cwd, path].some((folder) =>
    ['node_modules', '.pnp.cjs'].some((name) => existsSync(join(folder, name))),
  );
  const lacking = !setup && !installed && /"(devD|d)ependencies"\s*:\s*\{\s*"/.test(manifest);
  return lacking ? ['The packages of package.json are not installed, and no set-up command installs them.'] : [];
}
