import { dirname, join, relative, resolve } from 'node:path';
import { globMatcher } from '../../base/globs.ts';
import { isDirectory, isWithin, pathWithin, realPath } from '../../base/paths.ts';
import { namesTool, spelledOut } from '../../calls/permissions/rule-forms.ts';
import { matchesPath } from '../../calls/permissions/rule-paths.ts';
import type { Access, Call, Caller } from '../../calls/tool.ts';
import { nearestRepository } from '../../workspace/git/checkout.ts';
import { InstructionReader, type Instructions } from './instruction-files.ts';
import { instructionsTag, nestedInstructionsText } from './prompts.ts';
import type { SourceDeps } from './sources.ts';

/** From `outer`, which holds `inner`, down to `inner`. */
function foldersBetween(outer: string, inner: string): string[] {
  return relative(outer, inner) === '' ? [inner] : [...foldersBetween(outer, dirname(inner)), inner];
}

function readerFor({ host, config }: SourceDeps, project: string | undefined, cwd = project): InstructionReader {
  const home = realPath(host.folders.user);
  const bases = { home, project: realPath(project ?? home), root: realPath(cwd ?? home) };
  const rules = config
    .view(project)
    .settings.permissions.rules.map(spelledOut)
    .filter(({ action, path, tool }) => action !== 'allow' && path && namesTool(tool ?? '*', 'read_file'));
  return new InstructionReader(home, (real) => rules.some((rule) => matchesPath(rule, bases, real)));
}

/** What every session of the project reads: the person's own files, then those from the repository's root down. */
export async function standingInstructions(deps: SourceDeps, project: string | undefined): Promise<InstructionReader> {
  const { config, user } = deps.host.folders;
  const reader = readerFor(deps, project);
  await reader.readOwn([config, join(user, '.claude')]);
  for (const folder of project ? foldersBetween(nearestRepository(project) ?? project, project) : []) {
    // Not within the repository's root: that can be the person's home folder.
    await reader.readFolder(folder, folder, project !== undefined && deps.config.trusted(project));
  }
  return reader;
}

/**
 * The instructions for the files and folders that a call touched, unless the session's history still holds them. Calls of one
 * reply overlap before any result is in the history, so `givenIn` holds the reply that was last given each session's file.
 */
export async function nestedInstructions(
  deps: SourceDeps,
  standing: Instructions[],
  givenIn: Map<string, string>,
  { run, replyId }: Call,
  access: Access[],
): Promise<string | undefined> {
  const { cwd, project } = run.session;
  const touched = access
    .flatMap((item) => (item.kind === 'read' || item.kind === 'write' ? [resolve(cwd, item.path)] : []))
    .map((path) => (isWithin(cwd, path) ? path : realPath(path)))
    .filter((path) => isWithin(cwd, path));
  const folders = touched
    .flatMap((path) => foldersBetween(cwd, path).slice(1))
    .filter(
      (folder) => isDirectory(folder) && !/(^|[\\/])(node_modules|\.claude)($|[\\/])/.test(relative(cwd, folder)),
    );
  if (folders.length === 0 && !standing.some(({ globs }) => globs)) return undefined;

  const reader = readerFor(deps, project, cwd);
  for (const folder of new Set(folders)) await reader.readFolder(folder, cwd, deps.config.trusted(project));
  for (const { path, state, problems } of reader.entries) {
    if (state !== 'active') run.warnOnce(path, `${relative(cwd, path)} was skipped. ${problems[0]}`);
  }
  const applies = ({ path, globs }: Instructions): boolean => {
    // A rule's globs start at the folder that holds its `.claude`.
    const owner = path.replace(/[\\/]\.claude[\\/]rules[\\/].*/, '');
    const base = owner !== path && isWithin(cwd, owner) ? owner : cwd;
    const paths = touched.flatMap((file) => pathWithin(base, file) ?? []);
    return globs?.some((glob) => paths.some(globMatcher(glob))) ?? true;
  };
  const inPrompt = new Set(standing.filter(({ globs }) => !globs).map(({ path }) => pathWithin(project, path) ?? path));

  const found: Instructions[] = [];
  for (const { path: file, text, globs } of [...standing.filter(({ globs }) => globs), ...reader.values].filter(
    applies,
  )) {
    const path = pathWithin(cwd, file) ?? pathWithin(project, file) ?? file;
    const key = `${run.session.id} ${path}`;
    if (givenIn.get(key) === replyId || inPrompt.has(path) || inHistory(run, path)) continue;
    givenIn.set(key, replyId);
    found.push({ path, text: globs ? `For ${globs.join(', ')}:\n${text}` : text });
  }
  return found.length > 0 ? nestedInstructionsText(found) : undefined;
}

function inHistory(run: Caller, path: string): boolean {
  const tag = instructionsTag(path);
  return run.conversation.some((event) => event.type === 'result' && event.result.output.includes(tag));
}
