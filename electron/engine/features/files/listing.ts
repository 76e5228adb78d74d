import { stat } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { Fault, systemCode } from '#shared/errors.ts';
import { globMatcher } from '../../base/globs.ts';
import type { ResolvedPath } from '../../base/paths.ts';
import type { Call } from '../../calls/tool.ts';
import { listFiles } from '../../workspace/ripgrep.ts';
import { fileFault } from '../../workspace/text-file.ts';

/** What other agents call the `path` of a file, and of a folder. */
export const FILE_ALIASES = ['file_path', 'absolute_path', 'target_file', 'file', 'file_name', 'relative_path'];
export const FOLDER_ALIASES = ['dir_path', 'directory', 'dir', 'folder', 'target_directory', 'directory_path'];

/** A path under a folder, as the model would name it. */
export function shownUnder(folder: ResolvedPath, path: string): string {
  return folder.shown === '.' ? path : `${folder.shown}/${path}`;
}

/** Tests paths under a folder. A glob with a slash may start from that folder, from the session's or from the root. */
export function matcherUnder(folder: ResolvedPath, glob: string | null | undefined): (path: string) => boolean {
  if (glob?.startsWith('!')) {
    const excluded = matcherUnder(folder, glob.slice(1));
    return (path) => !excluded(path);
  }
  const matches = globMatcher(glob);
  if (!glob?.includes('/')) return matches;
  const fromRoot = (path: string): boolean => isAbsolute(glob) && matches(join(folder.real, path).replace(/^\//, ''));
  return (path) => matches(path) || matches(shownUnder(folder, path)) || fromRoot(path);
}

export async function isFolder({ real, shown }: ResolvedPath): Promise<boolean> {
  const stats = await stat(real).catch((error: unknown) => {
    if (systemCode(error) !== 'ENOENT') throw fileFault('open', { shown }, error);
  });
  if (!stats) throw new Fault(`${shown} does not exist.`);
  if (!stats.isFile() && !stats.isDirectory()) throw new Fault(`${shown} is neither a file nor a folder.`);
  return stats.isDirectory();
}

/** The files under a folder, without those that are ignored or that a rule denies. */
export async function visibleFiles(call: Call, folder: ResolvedPath): Promise<{ files: string[]; whole: boolean }> {
  if (!(await isFolder(folder))) throw new Fault(`${folder.shown} is a file, not a folder. Use read_file.`);
  const { files, whole } = await listFiles(folder.real, { signal: call.run.signal });
  if (!call.run.settings.permissions.rules.some(({ action, path }) => action === 'deny' && path))
    return { files, whole };
  const actionFor = call.readingRule();
  return { files: files.filter((file) => actionFor(join(folder.real, file)) !== 'deny'), whole };
}

/** As many of the lines as fit in a result. */
export function fitting(lines: string[], most: number): string[] {
  let chars = 0;
  return lines.slice(0, most).filter((line) => {
    chars += line.length + 1;
    return chars < 40_000;
  });
}
