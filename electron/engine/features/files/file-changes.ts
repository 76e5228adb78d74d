import { rmSync } from 'node:fs';
import type { CallResult, FileDiff } from '#shared/calls.ts';
import type { Host } from '../../base/host.ts';
import type { ResolvedPath } from '../../base/paths.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Access, Call } from '../../calls/tool.ts';
import { diffOf } from '../../workspace/file-diff.ts';
import { withFileLocks } from '../../workspace/file-locks.ts';
import { type Staged, stageFile } from '../../workspace/save-file.ts';
import { withPlainEnds } from '../../workspace/splice.ts';
import { encodeLike, fileFault, type TextFile } from '../../workspace/text-file.ts';
import type { SeenFiles } from './seen-files.ts';

export interface FileChange {
  place: ResolvedPath;
  /** Undefined for a new file. */
  before: TextFile | undefined;
  /** Undefined deletes the file. */
  after: string | undefined;
  /** The file whose encoding and mode a new one takes, when it is moved. */
  origin?: TextFile;
}

/** What the editing tools use. */
export interface EditDeps {
  host: Pick<Host, 'folders'>;
  secrets: Secrets;
  seen: SeenFiles;
}

/** Works out changes from the files as they are now, and writes nothing. */
export type Planner = () => Promise<FileChange[]>;

function diffOfChange({ place, before, after }: FileChange): FileDiff {
  return diffOf(place.shown, before && withPlainEnds(before.text), after && withPlainEnds(after));
}

/** What an editing tool would touch, with diffs for whoever is asked. A change that cannot be made fails here. */
export async function accessFor(call: Call, paths: string[], plan: Planner): Promise<Access[]> {
  if (call.run.mode === 'auto') return paths.map((path) => ({ kind: 'write', path }));
  const actionFor = call.readingRule();
  const places = paths.map((path) => call.locate(path));
  const changes = await plan().catch((error: unknown) => {
    // The error may quote a file that the agent has yet to be allowed to read.
    if (places.some(({ real }) => actionFor(real) !== 'allow')) return [];
    throw error;
  });
  return paths.map((path, at) => {
    const change = changes.find(({ place }) => place.real === places[at]?.real);
    return { kind: 'write', path, diff: change && diffOfChange(change) };
  });
}

function stage({ real }: ResolvedPath, bytes: Buffer | undefined, like: TextFile | undefined): Promise<Staged> {
  if (bytes) return stageFile(real, bytes, like?.stats);
  return Promise.resolve({ commit: () => rmSync(real), discard: async () => {} });
}

/** All that takes time or room on the disk comes first, so that the files themselves change together or not at all. */
async function saveAll(changes: (FileChange & { bytes: Buffer | undefined })[]): Promise<void> {
  const ready: (FileChange & Staged)[] = [];
  const done: FileChange[] = [];
  let current: ResolvedPath | undefined;
  try {
    for (const change of changes) {
      current = change.place;
      ready.push({ ...change, ...(await stage(current, change.bytes, change.before ?? change.origin)) });
    }
    for (const change of ready) {
      current = change.place;
      change.commit();
      done.unshift(change);
    }
  } catch (error) {
    for (const { place, before } of done) (await stage(place, before?.bytes, before)).commit();
    for (const { discard } of ready.toReversed()) await discard();
    throw current ? fileFault('write', current, error) : error;
  }
}

/** Plans afresh under the files' locks, so that parallel edits all survive, and makes all of the changes or none. */
export function makeChanges({ seen }: EditDeps, call: Call, paths: string[], plan: Planner): Promise<CallResult> {
  const { run } = call;
  const sessionId = run.session.id;
  const locked = paths.map((path) => call.locate(path).real);
  return withFileLocks(locked, async () => {
    const changes = (await plan()).map((change) => {
      const { place, before, origin, after } = change;
      return { ...change, bytes: after === undefined ? undefined : encodeLike(before ?? origin, after, place) };
    });
    run.signal.throwIfAborted();
    await saveAll(changes);
    for (const { place, before, bytes } of changes) {
      // Editing one part of a file does not show the agent what others did to the rest.
      const unseen = before && seen.hasUnseenChange(sessionId, place.real, before);
      if (bytes && !unseen) seen.mark(sessionId, place.real, bytes);
    }
    const diffs = changes.map(diffOfChange);
    return { outcome: 'ok', output: summarize(diffs), detail: { kind: 'diffs', diffs } };
  });
}

const VERBS: Record<FileDiff['change'], string> = { added: 'Created', modified: 'Changed', deleted: 'Deleted' };

function summarize(diffs: FileDiff[]): string {
  return diffs
    .map(({ path, change, added, removed }) => `${VERBS[change]} ${path} (+${added} -${removed}).`)
    .join('\n');
}
