import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { LibraryEntry } from '#shared/api/library.ts';
import { messageOf } from '#shared/errors.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import type { Access, Call, Caller } from '../../calls/tool.ts';
import type { Core } from '../../core.ts';
import { firstLine } from './front-matter.ts';
import { instructionsTag, nestedInstructionsText } from './prompts.ts';
import { readMarkdown, type Source } from './sources.ts';

export interface Instructions {
  path: string;
  text: string;
}

function fileIn(folder: string): string | undefined {
  return ['AGENTS.md', 'CLAUDE.md'].map((name) => join(folder, name)).find(existsSync);
}

/** From `outer`, which holds `inner`, down to `inner`. */
function foldersBetween(outer: string, inner: string): string[] {
  return relative(outer, inner) === '' ? [inner] : [...foldersBetween(outer, dirname(inner)), inner];
}

function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

/** What every session of the project reads: the person's own file, then those from the repository's root down. */
export function standingInstructions(
  core: Core,
  project: string | undefined,
): { values: Instructions[]; entries: LibraryEntry[] } {
  const { config, user } = core.host.folders;
  const root = project && (repositoryOf(project) ?? project);
  const own = fileIn(config) ?? fileIn(join(user, '.claude'));
  const shared = root ? foldersBetween(root, project).flatMap((folder) => fileIn(folder) ?? []) : [];
  const sources = [
    ...(own ? [own] : []).map((path): Source => ({ path, scope: 'user' })),
    ...shared.map((path): Source => ({ path, scope: 'project' })),
  ];

  const values: Instructions[] = [];
  const entries = sources.map(({ path, scope }): LibraryEntry => {
    const entry = { name: basename(path), path, scope, description: '', facts: [], problems: [] };
    try {
      const confined = scope === 'project' && project && !core.config.trusted(project);
      // Not to the repository's root: that can be the person's home folder.
      const text = readMarkdown(path, confined ? dirname(path) : undefined).trim();
      if (text) values.push({ path, text });
      return { ...entry, state: 'active', description: firstLine(text) };
    } catch (error) {
      return { ...entry, state: 'skipped', problems: [messageOf(error)] };
    }
  });
  return { values, entries };
}

/** The reply whose call last dealt with each file. Calls of one reply overlap before any result is in the history. */
const handled = new WeakMap<Caller, Map<string, string>>();
const FAILED = 'failed';

/** The instructions of the folders that a call touched, unless the session's history still holds them. */
export function nestedInstructions({ run, core, replyId }: Call, access: Access[]): string | undefined {
  const touched = access.flatMap((item) => (item.kind === 'read' || item.kind === 'write' ? [item.path] : []));
  if (touched.length === 0) return undefined;
  const { cwd, project } = run.session;
  const folders = touched
    .map((path) => resolve(cwd, path))
    .map((path) => (isWithin(cwd, path) ? path : realPath(path)))
    .flatMap((path) => (isWithin(cwd, path) ? foldersBetween(cwd, path).slice(1) : []))
    .filter((folder) => !/(^|[\\/])node_modules($|[\\/])/.test(relative(cwd, folder)));

  const seen = handled.get(run) ?? new Map<string, string>();
  handled.set(run, seen);
  const found: Instructions[] = [];
  for (const file of [...new Set(folders)].flatMap((folder) => fileIn(folder) ?? [])) {
    const path = relative(cwd, file);
    if (seen.get(path) === replyId || seen.get(path) === FAILED || inHistory(run, path)) continue;
    seen.set(path, replyId);
    try {
      found.push({ path, text: readMarkdown(file, core.config.trusted(project) ? undefined : cwd).trim() });
    } catch (error) {
      seen.set(path, FAILED);
      run.record({ type: 'notice', level: 'warning', text: `${path} was skipped. ${messageOf(error)}` });
    }
  }
  return found.length > 0 ? nestedInstructionsText(found) : undefined;
}

function inHistory(run: Caller, path: string): boolean {
  const tag = instructionsTag(path);
  return run.conversation.some((event) => event.type === 'result' && event.result.output.includes(tag));
}
