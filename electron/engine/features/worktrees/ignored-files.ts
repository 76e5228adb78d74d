// Git gives a new worktree nothing that it ignores. This brings in what work there needs.
import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf, rethrowBug } from '#shared/errors.ts';
import type { Settings } from '#shared/settings.ts';
import { isDirectory, pathWithin, realPath } from '../../base/paths.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { askGit, git, splitNul, type Workdir } from '../../workspace/git/git.ts';
import { firstNonFolder } from '../../workspace/git/snapshot.ts';
import { copyFile, copyFolder, removeFolder } from '../../workspace/whole-folders.ts';
import { type Move, relocate, repoint } from './relocate.ts';

const INCLUDE_FILE = '.worktreeinclude';
const INSTALLED =
  /(^|\/)(node_modules|bower_components|vendor|vendor\/bundle|\.bundle|Pods|__pypackages__|[^/]+\.egg-info|\.pnp\.[\w.]+|\.yarn(\/(cache|unplugged|install-state\.gz))?)$/;

export function isPythonEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((name) => existsSync(join(folder, name)));
}

function isInstalled(path: string): boolean {
  return INSTALLED.test(path.replaceAll('\\', '/')) || isPythonEnvironment(path);
}

function isUnder(folders: ReadonlySet<string>, path: string): boolean {
  return folders.has(path) || (dirname(path) !== path && isUnder(folders, dirname(path)));
}

function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => !isUnder(all, dirname(path)));
}

async function listOthers(source: Workdir, args: string[]): Promise<string[]> {
  const env = { GIT_LITERAL_PATHSPECS: '0' };
  const listed = await git(source, ['ls-files', '-z', '--others', '--ignored', ...args], { env });
  return splitNul(listed).map((path) => path.replace(/\/$/, ''));
}

/** What git ignores, with a folder standing for all that is in it. */
export function ignoredPaths(source: Workdir): Promise<string[]> {
  return listOthers(source, ['--exclude-standard', '--directory']);
}

/** A set-up command that makes the folder itself would throw a copy away, or trip over it. */
function isMadeBy(setup: string, path: string): boolean {
  const name = basename(path);
  const words = setup.split(/[\s;&|'"]+/).map((word) => basename(word));
  return words.includes(name) || (name === 'node_modules' && /\bnpm ci\b/.test(setup));
}

/** Hook managers such as Husky keep the scripts that git runs in an ignored folder of the checkout. */
async function hookFiles(source: Checkout, ignored: string[]): Promise<string[]> {
  // The last value is Coppice's own, which turns hooks off.
  const named = (await askGit(source, ['config', '--get-all', 'core.hooksPath']))?.split('\n').at(-2);
  const folder = named && pathWithin(source.root, resolve(source.root, named));
  if (!folder || !isDirectory(join(source.root, folder))) return [];
  return isUnder(new Set(ignored), folder) ? [folder] : ignored.filter((path) => path.startsWith(`${folder}/`));
}

/** The ignored files that `.worktreeinclude` or the setting `worktrees.copy` names. */
async function namedFiles(source: Checkout, ignored: string[], globs: readonly string[]): Promise<string[]> {
  const specs = globs.flatMap((glob) => [`:(glob)${glob}`, `:(glob)${glob.replace(/\/$/, '')}/**`]);
  const inProject = { root: source.folder, env: source.env };
  const named =
    specs.length > 0 ? await listOthers(inProject, ['--exclude-standard', '--full-name', '--', ...specs]) : [];
  const all = new Set(ignored);
  for (const root of new Set([source.root, source.folder])) {
    if (!existsSync(join(root, INCLUDE_FILE))) continue;
    const matching = await listOthers({ root, env: source.env }, [
      '--full-name',
      `--exclude-from=${join(root, INCLUDE_FILE)}`,
    ]);
    for (const path of matching) if (isUnder(all, path)) named.push(path);
  }
  return named;
}

async function copyPath(path: string, checkout: Move, signal?: AbortSignal): Promise<void> {
  const copy = { from: join(checkout.from, path), to: join(checkout.to, path) };
  const real = realPath(copy.from);
  // Through a link to installed packages, every install would reach all who share them.
  const isFolder = lstatSync(copy.from).isDirectory() || (isDirectory(real) && isInstalled(real));
  if (isFolder) {
    await copyFolder(real, copy.to, signal);
    return relocate({ from: real, to: copy.to }, checkout);
  }
  await copyFile(copy.from, copy.to);
  if (lstatSync(copy.to).isSymbolicLink()) await repoint(copy, [checkout]);
}

/** Copies the installed dependencies, git's hooks and the files that the project names. Paths are from the checkout's root. */
export async function copyIgnored(
  source: Checkout,
  ignored: string[],
  to: string,
  { copy, dependencies, setup = '' }: Settings['worktrees'],
  signal?: AbortSignal,
): Promise<{ copied: string[]; missing: string[] }> {
  const [copied, missing]: [string[], string[]] = [[], []];
  if (ignored.length === 0) return { copied, missing };
  const installed = ignored.filter(
    (path) =>
      dependencies && (INSTALLED.test(path) || isPythonEnvironment(join(source.root, path))) && !isMadeBy(setup, path),
  );
  const others = await Promise.all([hookFiles(source, ignored), namedFiles(source, ignored, copy)]);
  for (const path of outermost([...installed, ...others.flat()])) {
    // The worktree's own files may have put a link on the way, which could lead anywhere.
    if (firstNonFolder(to, path)) continue;
    try {
      await copyPath(path, { from: source.root, to }, signal);
      copied.push(path);
    } catch (error) {
      signal?.throwIfAborted();
      rethrowBug(error);
      await removeFolder(join(to, path));
      missing.push(`${path} could not be copied: ${messageOf(error)}`);
    }
  }
  return { copied, missing };
}
