// Installed packages know where they were installed. Copied as they are, they would run the original checkout's code,
// and install into it.
import { readdir, readFile, readlink, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { isDirectory, isWithin, pathWithin, realPath } from '../../base/paths.ts';

/** A folder and the one that takes its place. */
export interface Move {
  from: string;
  to: string;
}

/** Where installers write absolute paths: launchers, editable installs and their own records. */
const NAMES_ITS_PLACE =
  /(^|\/)(\.bin\/[^/]+|pyvenv\.cfg|\.modules\.yaml|\.pnpm-workspace-state[^/]*|direct_url\.json)$|^(bin|Scripts)\/[^/]+$|site-packages\/([^/]+\.(pth|egg-link)|_[^/]+\.py)$/;
const MAX_SCRIPT_BYTES = 1_000_000;

/** Where a path is after the first of the moves that concerns it. */
export function moved(path: string, moves: readonly Move[]): string | undefined {
  const move = moves.find(({ from }) => isWithin(from, path));
  return move && join(move.to, pathWithin(move.from, path) ?? '');
}

/** Finds a folder's path in text, but not inside a longer name such as `/app-old` or `/mnt/app`. */
export function pathPattern(folders: readonly string[]): RegExp {
  const any = folders.map((folder) => folder.replace(/[^\w/]/g, (sign) => (sign < '\x7f' ? `\\${sign}` : sign)));
  return new RegExp(`(?<![\\w.-])(${any.join('|')})(?=$|[\\\\/'":;\\r\\n])`, 'g');
}

/** A `#!` line cannot hold a space or be long, so the script starts as one for `sh` that Python reads as a string. */
function withSafeLauncher(text: string, to: string): string {
  const [line, python = '', flags = ''] = /^#!(.*\/(?:python|pypy)[\d.]*)( -\S+)?\n/.exec(text) ?? [];
  if (!line || !isWithin(to, python)) return text;
  return `#!/bin/sh\n'''exec' "${python}"${flags} "$0" "$@"\n' '''\n${text.slice(line.length)}`;
}

async function rewrite(file: string, moves: readonly Move[]): Promise<void> {
  const { size, mode } = await stat(file);
  const text = size > MAX_SCRIPT_BYTES ? '' : await readFile(file, 'utf8');
  const next = text.replace(pathPattern(moves.map(({ from }) => from)), (path) => moved(path, moves) ?? path);
  if (next === text || /[\0\ufffd]/.test(text)) return;
  const quoted = next.replace(/^(\s*(?:export )?VIRTUAL_ENV=)(\/.*)$/gm, '$1"$2"');
  // It may be read-only.
  await rm(file);
  await writeFile(file, withSafeLauncher(quoted, moves.at(-1)?.to ?? ''), { mode });
}

/** Points a copied link at the copy of what it led to, or at the same place if that has no copy. */
export async function repoint(link: Move, moves: readonly Move[]): Promise<void> {
  const written = await readlink(link.to);
  const target = resolve(dirname(link.from), written);
  const wanted = moved(target, moves) ?? moved(isAbsolute(written) ? realPath(target) : target, moves) ?? target;
  if (resolve(dirname(link.to), written) === wanted) return;
  await rm(link.to);
  await symlink(wanted, link.to, isDirectory(target) ? 'junction' : 'file');
}

/** Makes a copied folder refer to the checkout that it is now in. */
export async function relocate(copy: Move, checkout: Move): Promise<void> {
  const moves = [copy, checkout];
  async function visit(folder: string): Promise<void> {
    const entries = await readdir(join(copy.to, folder), { withFileTypes: true });
    await Promise.all(
      entries.map(async (entry) => {
        const path = folder ? `${folder}/${entry.name}` : entry.name;
        if (entry.isDirectory()) await visit(path);
        else if (entry.isSymbolicLink()) await repoint({ from: join(copy.from, path), to: join(copy.to, path) }, moves);
        else if (entry.isFile() && NAMES_ITS_PLACE.test(path)) await rewrite(join(copy.to, path), moves);
      }),
    );
  }
  await visit('');
}
