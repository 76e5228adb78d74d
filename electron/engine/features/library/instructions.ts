import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { LibraryEntry } from '#shared/api/library.ts';
import { messageOf, rethrowBug } from '#shared/errors.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import type { Access, Call, Caller } from '../../calls/tool.ts';
import type { Config } from '../../config/config.ts';
import { firstLine } from './front-matter.ts';
import { instructionsTag, nestedInstructionsText } from './prompts.ts';
import { readMarkdown, type Source, type SourceDeps } from './sources.ts';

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
  deps: SourceDeps,
  project: string | undefined,
): { values: Instructions[]; entries: LibraryEntry[] } {
  const { config, user } = deps.host.folders;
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
      const confined = scope === 'project' && project && !deps.config.trusted(project);
      // Not to the repository's root: that can be the person's home folder.
      const text = readMarkdown(path, confined ? dirname(path) : undefined).trim();
      if (text) values.push({ path, text });
      return { ...entry, state: 'active', description: firstLine(text) };
    } catch (error) {
      rethrowBug(error);
      return { ...entry, state: 'skipped', problems: [messageOf(error)] };
    }
  });
  return { values, entries };
}

/**
 * The instructions of the folders that a call touched, unless the session's history still holds them. Calls of one reply
 * overlap before any result is in the history, so `givenIn` holds the reply that was last given each session's file.
 */
export function nestedInstructions(
  config: Config,
  givenIn: Map<string, string>,
  { run, replyId }: Call,
  access: Access[],
): string | undefined {
  const touched = access.flatMap((item) => (item.kind === 'read' || item.kind === 'write' ? [item.path] : []));
  if (touched.length === 0) return undefined;
  const { cwd, project } = run.session;
  const folders = touched
    .map((path) => resolve(cwd, path))
    .map((path) => (isWithin(cwd, path) ? path : realPath(path)))
    .flatMap((path) => (isWithin(cwd, path) ? foldersBetween(cwd, path).slice(1) : []))
    .filter((folder) => !/(^|[\\/])node_modules($|[\\/])/.test(relative(cwd, folder)));

  const found: Instructions[] = [];
  for (const file of [...new Set(folders)].flatMap((folder) => fileIn(folder) ?? [])) {
    const path = relative(cwd, file);
    const key = `${run.session.id} ${path}`;
    if (givenIn.get(key) === replyId || inHistory(run, path)) continue;
    givenIn.set(key, replyId);
    try {
      found.push({ path, text: readMarkdown(file, config.trusted(project) ? undefined : cwd).trim() });
    } catch (error) {
      rethrowBug(error);
      run.warnOnce(file, `${path} was skipped. ${messageOf(error)}`);
    }
  }
  return found.length > 0 ? nestedInstructionsText(found) : undefined;
}

function inHistory(run: Caller, path: string): boolean {
  const tag = instructionsTag(path);
  return run.conversation.some((event) => event.type === 'result' && event.result.output.includes(tag));
}
