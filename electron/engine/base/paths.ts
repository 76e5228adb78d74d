import { existsSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { Fault, rethrowBug } from '#shared/errors.ts';
import { SYSTEM } from './system.ts';

const MAX_LINKS = 40;
const MAX_PATH_CHARS = 4096;

/** Where the system would end up, through every link. What does not exist yet, a link's target too, is kept as written. */
export function realPath(path: string, links = 0): string {
  if (path.includes('\0')) throw new Fault('A path cannot contain a NUL character.');
  try {
    return realpathSync.native(path);
  } catch (error) {
    rethrowBug(error);
    if (links > MAX_LINKS) throw new Fault(`${path} is a loop of links.`);
    if (dirname(path) === path) return path;
  }
  const parent = realPath(dirname(path), links);
  const name = basename(path);
  // An accent can be one character or two, and a model cannot see which the file's name has.
  const spellings = [name, name.normalize('NFC'), name.normalize('NFD')].map((form) => join(parent, form));
  const whole = spellings.find(existsSync) ?? join(parent, name);
  const target = linkTarget(whole);
  return target === undefined ? whole : realPath(under(parent, target), links + 1);
}

export function isDirectory(path: string): boolean {
  if (path.includes('\0')) return false;
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    rethrowBug(error);
    return false;
  }
}

export function realFolder(path: string): string {
  if (!isDirectory(path)) throw new Fault(`There is no folder ${path}.`, 'usage');
  return realpathSync.native(path);
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch (error) {
    return rethrowBug(error);
  }
}

/** Unlike `resolve`, leaves `..` alone: after a link it does not undo the name before it. */
function under(folder: string, path: string): string {
  return isAbsolute(path) ? path : `${folder}${sep}${path}`;
}

/** Makes a path absolute as a shell would, without following its links. */
export function absolutePath(path: string, cwd: string, home: string): string {
  if (path.includes('\0')) throw new Fault('A path cannot contain a NUL character.');
  if (path.length > MAX_PATH_CHARS) throw new Fault(`A path can be at most ${MAX_PATH_CHARS} characters long.`);
  return under(cwd, /^~($|[\\/])/.test(path) ? home + path.slice(1) : SYSTEM.nativePath(path));
}

/** The way from `folder` to a path in it, with forward slashes: empty for the folder itself, undefined outside it. */
export function pathWithin(folder: string, path: string): string | undefined {
  const way = relative(folder, path);
  return way === '..' || way.startsWith(`..${sep}`) || isAbsolute(way) ? undefined : way.split(sep).join('/');
}

export function isWithin(folder: string, path: string): boolean {
  return pathWithin(folder, path) !== undefined;
}

export interface ResolvedPath {
  real: string;
  /** Relative when it is in the session's folder. */
  shown: string;
}

export function locate(path: string, cwd: string, home: string): ResolvedPath {
  const real = realPath(absolutePath(path, cwd, home));
  return { real, shown: (pathWithin(realPath(cwd), real) ?? real) || '.' };
}
