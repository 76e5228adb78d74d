import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { LibraryEntry } from '#shared/api/library.ts';
import { Fault, rethrowBug } from '#shared/errors.ts';
import type { Host } from '../../base/host.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import { decodeText } from '../../base/text.ts';
import type { Config } from '../../config/config.ts';
import { readSmallFile } from '../../config/text-file.ts';

const MAX_MARKDOWN_BYTES = 256 * 1024;
const MAX_DEPTH = 4;
const MAX_FILES = 1000;

export interface SourceDeps {
  host: Pick<Host, 'folders' | 'env' | 'log'>;
  config: Config;
}

export interface Source {
  path: string;
  scope: LibraryEntry['scope'];
}

type Kind = 'agents' | 'skills' | 'commands';

/** Other tools' folders, from the weakest claim on a name to the strongest. */
const FOREIGN: Record<Kind, string[]> = {
  agents: ['.opencode/agent', '.opencode/agents', '.claude/agents'],
  skills: ['.opencode/skill', '.opencode/skills', '.claude/skills', '.agents/skills'],
  commands: ['.opencode/command', '.opencode/commands', '.claude/commands'],
};

/** A later folder's file replaces an earlier one's of the same name. */
export function foldersOf(kind: Kind, { folders, env }: SourceDeps['host'], project: string | undefined): Source[] {
  const under = (base: string): string[] => [...FOREIGN[kind], `.coppice/${kind}`].map((name) => join(base, name));
  const xdg = env.XDG_CONFIG_HOME || join(folders.user, '.config');
  const openCode = FOREIGN[kind].filter((name) => name.startsWith('.opencode')).map((name) => join(xdg, name.slice(1)));
  const own = new Set([...openCode, ...under(folders.user), join(folders.config, kind)]);
  return [
    ...[...own].map((path): Source => ({ path, scope: 'user' })),
    ...(project ? under(project) : [])
      .filter((path) => !own.has(path))
      .map((path): Source => ({ path, scope: 'project' })),
  ];
}

/** Paths relative to `folder`, as lists of names and in a fixed order. Links are followed. */
export function filesUnder(folder: string, wanted: RegExp, depth = MAX_DEPTH): string[][] {
  const found: string[][] = [];
  const seen = new Set<string>();
  function walk(names: string[]): void {
    const path = join(folder, ...names);
    try {
      if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
        if (names.length > 0 && wanted.test(names.at(-1) ?? '')) found.push(names);
        return;
      }
      const real = realpathSync.native(path);
      if (names.length >= depth || seen.has(real) || seen.size + found.length >= MAX_FILES) return;
      seen.add(real);
      for (const name of readdirSync(path).sort()) {
        if (!name.startsWith('.') && name !== 'node_modules') walk([...names, name]);
      }
    } catch (error) {
      // One folder that cannot be listed must not hide its neighbours.
      rethrowBug(error);
    }
  }
  walk([]);
  return found;
}

/** With `confinedTo`, a link in a stranger's repository cannot put the person's other files into a prompt. */
export function readMarkdown(path: string, confinedTo?: string): string {
  const bytes = readSmallFile(path, MAX_MARKDOWN_BYTES);
  if (!bytes) throw new Fault('It is a link to a file that does not exist.');
  const real = confinedTo && realpathSync.native(path);
  if (real && !(isWithin(realPath(confinedTo), real) && /\.md$/i.test(real))) {
    throw new Fault(`It is a link to ${real}, which is followed only once you trust the project.`);
  }
  const { text } = decodeText(bytes);
  if (text.includes('\0')) throw new Fault('It is not a text file.');
  return text;
}
