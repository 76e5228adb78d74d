// The person's variables lead to their checkout. In a worktree they must lead to the worktree.
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { rethrowBug } from '#shared/errors.ts';
import { isWithin, pathWithin, realPath } from '../../base/paths.ts';
import { nearestRepository } from '../../workspace/git/checkout.ts';
import { moved } from './relocate.ts';
import { PORTS_EACH, type Worktree } from './worktree.ts';

const FOLDER_LISTS = ['PATH', 'VIRTUAL_ENV', 'CONDA_PREFIX', 'UV_PROJECT_ENVIRONMENT', 'PYTHONPATH', 'NODE_PATH'];

async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(rethrowBug)) ?? [];
}

/** The folders of the checkout that Python imports from, by editable installs in an active environment outside it. */
export async function editableFolders({ root, env }: { root: string; env: NodeJS.ProcessEnv }): Promise<string[]> {
  const prefix = env.VIRTUAL_ENV ?? env.CONDA_PREFIX;
  if (!prefix || isWithin(root, realPath(prefix))) return [];
  const libraries = (await namesIn(join(prefix, 'lib'))).filter((name) => /^(python|pypy)/.test(name));
  const found: string[] = [];
  for (const library of ['Lib', ...libraries.map((name) => join('lib', name))]) {
    const site = join(prefix, library, 'site-packages');
    for (const name of await namesIn(site)) {
      if (!/\.pth$|^__editable__.*\.py$/.test(name)) continue;
      const text = (await readFile(join(site, name), 'utf8').catch(rethrowBug)) ?? '';
      // A `.pth` file lists folders to import from, and the finder that setuptools writes lists the packages in them.
      if (name.endsWith('.pth')) found.push(...text.split(/\r?\n/));
      else
        for (const [, path = ''] of (/^MAPPING.*/m.exec(text)?.[0] ?? '').matchAll(/: '([^']+)'/g))
          found.push(dirname(path));
    }
  }
  return [...new Set(found.filter(isAbsolute).flatMap((path) => pathWithin(root, realPath(path)) ?? []))];
}

/** The variables that differ for a command in this worktree. */
export function worktreeEnv(worktree: Worktree, env: NodeJS.ProcessEnv): Record<string, string> {
  const { project, path, port, pythonPath = [] } = worktree;
  const moves = [{ from: nearestRepository(project) ?? project, to: path }];
  const inWorktree = (folder: string): string => {
    const own = isAbsolute(folder) ? moved(realPath(folder), moves) : undefined;
    return own && existsSync(own) ? own : folder;
  };
  const changed: Record<string, string> = {
    COPPICE_PORT: String(port),
    COPPICE_PORT_LAST: String(port + PORTS_EACH - 1),
  };
  for (const name of FOLDER_LISTS) {
    const own = env[name]?.split(delimiter).map(inWorktree).join(delimiter);
    if (own && own !== env[name]) changed[name] = own;
  }
  if (pythonPath.length > 0) {
    const folders = [...pythonPath.map((folder) => join(path, folder)), changed.PYTHONPATH ?? env.PYTHONPATH];
    changed.PYTHONPATH = folders.filter(Boolean).join(delimiter);
  }
  return changed;
}
