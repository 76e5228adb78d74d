import { accessSync, constants, existsSync, type Stats } from 'node:fs';
import { chmod, chown, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { CallResult, FileDiff } from '#shared/calls.ts';
import { Fault, systemCode } from '#shared/errors.ts';
import type { Host } from '../../base/host.ts';
import type { ResolvedPath } from '../../base/paths.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Access, Call } from '../../calls/tool.ts';
import { diffOf } from '../../workspace/file-diff.ts';
import { withPlainEnds } from '../../workspace/splice.ts';
import { ABSENT, type Replacement, stampOf } from '../../workspace/swap.ts';
import { encodeLike, fileFault, type TextFile } from '../../workspace/text-file.ts';
import type { Writer } from '../../workspace/writer.ts';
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
  writer: Writer;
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

async function writeDraft(path: string, draft: string, bytes: Buffer, like: Stats | undefined): Promise<void> {
  await writeFile(draft, bytes, { flag: 'wx', mode: like?.mode });
  if (!like) return;
  await chown(draft, like.uid, like.gid).catch((error: unknown) => {
    // A file that stays where it is keeps its owner by being written in place. One that moves may get a new one.
    if (existsSync(path) || systemCode(error) !== 'EPERM') throw error;
  });
  await chmod(draft, like.mode);
}

function replacementOf({ place, before, origin }: FileChange, bytes: Buffer | undefined, stamp: string): Replacement {
  const { real: path, shown } = place;
  let folder = dirname(path);
  while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
  const removal = { path, shown, stamp, folder, workFolder: folder };
  if (!bytes) return removal;
  try {
    // A rename would replace a read-only file without complaint.
    if (before) accessSync(path, constants.W_OK);
  } catch (error) {
    throw fileFault('write', place, error);
  }
  return {
    ...removal,
    draft: (draft) => writeDraft(path, draft, bytes, (before ?? origin)?.stats),
    bytes: before && { before: before.bytes, after: bytes },
  };
}

function refuseFileAsFolder(changes: FileChange[]): void {
  const folders = new Set(changes.map(({ place }) => dirname(place.real)));
  for (const folder of folders) folders.add(dirname(folder));
  const clash = changes.find(({ place }) => folders.has(place.real));
  if (clash) throw new Fault(`Cannot write ${clash.place.shown}: another file needs a folder of that name.`);
}

/** Plans afresh under the write lock, so that parallel edits all survive, and makes all of the changes or none. */
export function makeChanges(
  { seen, writer }: EditDeps,
  call: Call,
  paths: string[],
  plan: Planner,
): Promise<CallResult> {
  const { run } = call;
  const sessionId = run.session.id;
  const locked = paths.map((path) => call.locate(path).real);
  const planAndWrite = async (write: (replacements: Replacement[]) => Promise<void>): Promise<CallResult> => {
    const stamps = new Map(locked.map((path) => [path, stampOf(path)]));
    const changes = (await plan()).map((change) => {
      const { place, before, origin, after } = change;
      return { ...change, bytes: after === undefined ? undefined : encodeLike(before ?? origin, after, place) };
    });
    refuseFileAsFolder(changes);
    run.signal.throwIfAborted();
    await write(changes.map((change) => replacementOf(change, change.bytes, stamps.get(change.place.real) ?? ABSENT)));
    for (const { place, before, bytes } of changes) {
      // Editing one part of a file does not show the agent what others did to the rest.
      const unseen = before && seen.hasUnseenChange(sessionId, place.real, before);
      if (bytes && !unseen) seen.mark(sessionId, place.real, bytes);
    }
    const diffs = changes.map(diffOfChange);
    return { outcome: 'ok', output: summarize(diffs), detail: { kind: 'diffs', diffs } };
  };
  return writer.holdPaths(locked, planAndWrite, run.signal);
}

const VERBS: Record<FileDiff['change'], string> = { added: 'Created', modified: 'Changed', deleted: 'Deleted' };

function summarize(diffs: FileDiff[]): string {
  return diffs
    .map(({ path, change, added, removed }) => `${VERBS[change]} ${path} (+${added} -${removed}).`)
    .join('\n');
}
