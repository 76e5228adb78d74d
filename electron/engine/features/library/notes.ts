import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Note } from '#shared/api/library.ts';
import { Fault, messageOf, rethrowBug } from '#shared/errors.ts';
import type { Publish } from '#shared/push.ts';
import type { Host } from '../../base/host.ts';
import { realPath } from '../../base/paths.ts';
import type { Secrets } from '../../base/secrets.ts';
import { decodeText } from '../../base/text.ts';
import { readSmallFile, replaceFile } from '../../config/text-file.ts';
import type { Store } from '../../store/store.ts';
import { filesUnder } from './sources.ts';

const MAX_NOTE_BYTES = 16 * 1024;
const MAX_NOTES = 100;

export interface NoteDeps {
  host: Pick<Host, 'folders'>;
  publish: Publish;
  secrets: Secrets;
  store: Store;
}

/** Outside the project, so that notes never show in its diffs and all its worktrees share them. */
function folderOf(deps: NoteDeps, project: string): string {
  const real = realPath(project);
  const hash = createHash('sha256').update(real).digest('hex').slice(0, 12);
  return join(
    deps.host.folders.data,
    'memory',
    `${basename(real)
      .replace(/[^\w-]+/g, '-')
      .slice(0, 40)}-${hash}`,
  );
}

function pathOf(deps: NoteDeps, project: string, name: string): string {
  return join(folderOf(deps, project), `${name.replace(/\.md$/, '')}.md`);
}

function textAt(path: string): string | undefined {
  const bytes = readSmallFile(path, MAX_NOTE_BYTES);
  return bytes && decodeText(bytes).text;
}

export function listNotes(deps: NoteDeps, project: string): Note[] {
  const folder = folderOf(deps, project);
  return filesUnder(folder, /\.md$/, 1).map(([file = '']) => {
    const note = { name: basename(file, '.md'), path: join(folder, file) };
    try {
      return { ...note, text: textAt(note.path) ?? '' };
    } catch (error) {
      rethrowBug(error);
      return { ...note, text: '', problem: messageOf(error) };
    }
  });
}

export function readNote(deps: NoteDeps, project: string, name: string): string | undefined {
  return textAt(pathOf(deps, project, name));
}

/** `change` gets the note as it is now, under a lock that other processes honour. No text deletes the note. */
export function changeNote(
  deps: NoteDeps,
  project: string,
  name: string,
  change: (text: string | undefined) => string | undefined,
): void {
  const path = pathOf(deps, project, name);
  deps.store.transact(() => {
    const before = textAt(path);
    const text = change(before);
    if (text === undefined) return rmSync(path, { force: true });
    if (Buffer.byteLength(text) > MAX_NOTE_BYTES) {
      throw new Fault(`A note can be at most ${MAX_NOTE_BYTES / 1024} KB. Shorten it, or split it in two.`);
    }
    if (before === undefined && listNotes(deps, project).length >= MAX_NOTES) {
      throw new Fault(`A project can have at most ${MAX_NOTES} notes. Merge or delete some first.`);
    }
    replaceFile(path, deps.secrets.redact(text));
  });
  deps.publish({ type: 'stale', topic: 'memory' });
}
