import { existsSync } from 'node:fs';
import { Fault } from '#shared/errors.ts';
import { isWithin, locate, realPath } from '../../base/paths.ts';
import type { Core } from '../../core.ts';
import { listFiles } from '../../workspace/ripgrep.ts';
import { countLines, withPlainEnds } from '../../workspace/splice.ts';
import { readTextFile } from '../../workspace/text-file.ts';
import type { ServingFeature } from '../feature.ts';
import { applyPatch } from './apply-patch.ts';
import { directoryTree } from './directory-tree.ts';
import { editFile } from './edit-file.ts';
import { listFiles as listFilesTool } from './list-files.ts';
import { readFile } from './read-file.ts';
import { searchCode } from './search-code.ts';
import { suggestFiles } from './suggest-files.ts';
import { writeFile } from './write-file.ts';

/** One listing serves the keystrokes of one mention. */
const LISTING_MS = 3000;

/** The paths come from a model's answer, so they reach no further than the session's own folders. */
async function readCited(core: Core, sessionId: string, path: string): Promise<{ path: string; text: string }> {
  const { cwd, project } = core.store.get(sessionId);
  // A worktree goes away once its work has landed in the project.
  const folder = existsSync(cwd) ? cwd : project;
  const place = locate(path, folder, core.host.folders.user);
  if (![folder, project].some((each) => isWithin(realPath(each), place.real))) {
    throw new Fault(`${path} is outside the session's folder.`);
  }
  const file = await readTextFile(place);
  if (!file) throw new Fault(`${place.shown} does not exist.`);
  return { path: place.shown, text: withPlainEnds(file.text) };
}

export function fileFeature(core: Core): ServingFeature<'files'> {
  const tools = [readFile, listFilesTool, searchCode, directoryTree, writeFile, editFile, applyPatch];
  let listing: { folder: string; at: number; listed: ReturnType<typeof listFiles> } | undefined;
  return {
    tools: () => tools,
    handlers: {
      'files.suggest': async ({ folder, query }) => {
        if (!existsSync(folder)) return [];
        if (listing?.folder !== folder || Date.now() - listing.at > LISTING_MS) {
          listing = { folder, at: Date.now(), listed: listFiles(folder) };
        }
        return suggestFiles((await listing.listed).files, query);
      },
      'files.hasLine': ({ sessionId, path, line }) =>
        readCited(core, sessionId, path).then(
          ({ text }) => line >= 1 && line <= countLines(text.replace(/\n$/, '')) + 1,
          () => false,
        ),
      'files.read': ({ sessionId, path }) => readCited(core, sessionId, path),
    },
  };
}
