// A nested repository has settings of its own, which a confined command can write, and a filter in them is a program.
// So git is never left to look into one by itself.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { askGit, git, splitNul, type Workdir } from './git.ts';

/** The paths at which the index names a submodule or nested repository. */
export async function nestedPaths(indexed: Workdir): Promise<string[]> {
  const entries = await git(indexed, ['ls-files', '-z', '--stage']);
  return [...new Set(entries.match(/(?<=(?:^|\0)160000 \w+ \d\t)[^\0]+/g))];
}

async function withoutOwnPrograms({ root, env }: Workdir): Promise<Workdir> {
  const workdir = {
    root,
    env: { ...env, GIT_DIR: join(root, '.git'), GIT_WORK_TREE: root, GIT_ALLOW_PROTOCOL: 'none' },
  };
  const listed = await askGit(workdir, ['config', '-z', '--show-scope', '--name-only', '--get-regexp', '^filter\\.']);
  const own = splitNul(listed ?? '').filter((_, at, all) => at % 2 === 1 && !/global|system/.test(all[at - 1] ?? ''));
  const emptied = own.flatMap((key, at) => [
    [`GIT_CONFIG_KEY_${at}`, key],
    [`GIT_CONFIG_VALUE_${at}`, ''],
  ]);
  return { root, env: { ...workdir.env, ...Object.fromEntries(emptied), GIT_CONFIG_COUNT: String(own.length) } };
}

/** Submodules with uncommitted changes, which no snapshot holds. */
export async function dirtySubmodules(workdir: Workdir): Promise<string[]> {
  const dirty: string[] = [];
  for (const path of await nestedPaths(workdir)) {
    const root = join(workdir.root, path);
    if (!existsSync(join(root, '.git')) || realpathSync.native(root) !== root) continue;
    const nested = await withoutOwnPrograms({ root, env: workdir.env });
    const status = await git(nested, [
      'status',
      '--porcelain',
      '--untracked-files=normal',
      '--ignore-submodules=dirty',
    ]);
    if (status || (await dirtySubmodules(nested)).length > 0) dirty.push(path);
  }
  return dirty;
}
