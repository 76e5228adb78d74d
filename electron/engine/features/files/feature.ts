import { existsSync } from 'node:fs';
import { Fault } from '#shared/errors.ts';
import type { Host } from '../../base/host.ts';
import { isWithin, locate, realPath } from '../../base/paths.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Store } from '../../store/store.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import { listFiles } from '../../workspace/ripgrep.ts';
import { countLines, withPlainEnds } from '../../workspace/splice.ts';
import { readTextFile } from '../../workspace/text-file.ts';
import type { Writer } from '../../workspace/writer.ts';
import type { ServingFeature } from '../feature.ts';
import { applyPatchTool } from './apply-patch.ts';
import { directoryTreeTool } from './directory-tree.ts';
import { editFileTool } from './edit-file.ts';
import { listFilesTool } from './list-files.ts';
import { readFileTool } from './read-file.ts';
import { searchCodeTool } from './search-code.ts';
import { SeenFiles } from './seen-files.ts';
import { suggestFiles } from './suggest-files.ts';
import { writeFileTool } from './write-file.ts';

interface Deps {
  host: Pick<Host, 'answers' | 'folders'>;
  secrets: Secrets;
  store: Store;
  writer: Writer;
  checkouts: Checkouts;
}

/** One listing serves the keystrokes of one mention. */
const LISTING_MS = 3000;

/** The paths come from a model's answer, so they reach no further than the session's own folders. */
async function readCited(
  { host, store }: Deps,
  sessionId: string,
  path: string,
): Promise<{ path: string; text: string }> {
  const { cwd, project } = store.get(sessionId);
  // A worktree goes away once its work has landed in the project.
  const folder = existsSync(cwd) ? cwd : project;
  const place = locate(path, folder, host.folders.user);
  if (![folder, project].some((each) => isWithin(realPath(each), place.real))) {
    throw new Fault(`${path} is outside the session's folder.`);
  }
  const file = await readTextFile(place);
  if (!file) throw new Fault(`${place.shown} does not exist.`);
  return { path: place.shown, text: withPlainEnds(file.text) };
}

export function filesFeature(deps: Deps): ServingFeature<'files'> {
  const editing = { ...deps, seen: new SeenFiles(deps.store) };
  const tools = [
    readFileTool(editing.seen, deps.checkouts),
    listFilesTool,
    searchCodeTool(deps.host),
    directoryTreeTool,
    writeFileTool(editing),
    editFileTool(editing),
    applyPatchTool(editing),
  ];
  let listing: { folder: string; at: number; listed: ReturnType<typeof listFiles> } | undefined;
  return {
    tools: () => tools,
    recover: () => deps.writer.recover(),
    handlers: {
      'files.suggest': async ({ folder, query }) => {
        if (!existsSync(folder)) return [];
        if (listing?.folder !== folder || Date.now() - listing.at > LISTING_MS) {
          listing = { folder, at: Date.now(), listed: listFiles(folder) };
        }
        return suggestFiles((await listing.listed).files, query);
      },
      'files.hasLine': ({ sessionId, path, line }) =>
        readCited(deps, sessionId, path).then(
          ({ text }) => line >= 1 && line <= countLines(text.replace(/\n$/, '')) + 1,
          (error: unknown) => {
            if (error instanceof Fault) return false;
            throw error;
          },
        ),
      'files.read': ({ sessionId, path }) => readCited(deps, sessionId, path),
    },
  };
}
