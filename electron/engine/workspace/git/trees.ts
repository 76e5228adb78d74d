import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { hasRawBytes } from '../file-names.ts';
import { git, gitOnce, joinNul, splitNul, type Workdir } from './git.ts';

/** One version of a file, as `MODE OID`; `null` where there is no file. */
export type Entry = `${string} ${string}` | null;
export type Entries = Map<string, Entry>;

/** The path is relative to the checkout, with forward slashes. */
export interface Change {
  path: string;
  before: Entry;
  after: Entry;
}

export const entrySchema = z.templateLiteral([z.string(), ' ', z.string()]).nullable();
export const changeSchema = z.object({ path: z.string(), before: entrySchema, after: entrySchema });

export const LINK_MODE = '120000';

export function modeOf(entry: NonNullable<Entry>): string {
  return entry.slice(0, 6);
}

export function oidOf(entry: NonNullable<Entry>): string {
  return entry.slice(7);
}

export function isRegular(entry: Entry): entry is NonNullable<Entry> {
  return entry?.startsWith('100') ?? false;
}

/** A submodule or nested repository, of which a tree holds a commit id but no files. */
export function touchesRepository({ before, after }: Change): boolean {
  return [before, after].some((entry) => entry?.startsWith('160000'));
}

export function reversed(changes: readonly Change[]): Change[] {
  return changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
}

export function sideOf(changes: readonly Change[], side: 'before' | 'after'): Entries {
  return new Map(changes.map((change) => [change.path, change[side]]));
}

export async function changesBetween(workdir: Workdir, from: string, to: string): Promise<Change[]> {
  if (from === to) return [];
  const raw = await gitOnce(workdir, ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none'], [from, to]);
  const entry = (mode = '', oid = ''): Entry => (mode === '000000' ? null : `${mode} ${oid}`);
  return [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(([, was, is, old, now, path = '']) => ({
    path,
    before: entry(was, old),
    after: entry(is, now),
  }));
}

/** Runs `work` on an index of its own, which starts empty, so that the person's is never written. */
export async function withIndex<Value>(
  workdir: Workdir,
  work: (indexed: Workdir, file: string) => Promise<Value>,
): Promise<Value> {
  // This is done so often that the round trips of asynchronous calls would cost more than the calls.
  const folder = mkdtempSync(join(tmpdir(), 'coppice-git-'));
  const file = join(folder, 'index');
  try {
    return await work({ root: workdir.root, env: { ...workdir.env, GIT_INDEX_FILE: file } }, file);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function putEntries(indexed: Workdir, entries: Entries): Promise<void> {
  const gone = [...entries].flatMap(([path, entry]) => (entry ? [] : [path]));
  const there = [...entries].flatMap(([path, entry]) => (entry ? [`${entry}\t${path}`] : []));
  if (gone.length > 0)
    await git(indexed, ['update-index', '--force-remove', '-z', '--stdin'], { input: joinNul(gone) });
  if (there.length > 0) await git(indexed, ['update-index', '-z', '--index-info'], { input: joinNul(there) });
}

/** The tree that holds these entries, on top of `base` or of nothing. */
export function treeOf(workdir: Workdir, entries: Entries, base?: string): Promise<string> {
  return withIndex(workdir, async (indexed) => {
    if (base) await git(indexed, ['read-tree', base]);
    await putEntries(indexed, entries);
    return git(indexed, ['write-tree']);
  });
}

/** More paths than this could overflow a command line, so everything is listed instead. */
const MAX_NAMED = 50;

/** What the tree holds at these paths; without a tree, what the index holds. */
export async function readEntries(workdir: Workdir, paths: readonly string[], tree?: string): Promise<Entries> {
  const entries: Entries = new Map(paths.map((path) => [path, null]));
  if (paths.length === 0) return entries;
  const named = paths.length > MAX_NAMED || paths.some(hasRawBytes) ? [] : paths;
  const list = tree ? ['ls-tree', '-r', '-z', tree] : ['ls-files', '--stage', '-z'];
  for (const line of splitNul(await git(workdir, [...list, '--', ...named]))) {
    const [, mode, oid, path = ''] = /^(\d+) (?:blob |commit )?(\w+)[^\t]*\t(.*)$/s.exec(line) ?? [];
    if (entries.has(path)) entries.set(path, `${mode} ${oid}`);
  }
  return entries;
}

const COPPICE = {
  GIT_AUTHOR_NAME: 'Coppice',
  GIT_AUTHOR_EMAIL: 'coppice@localhost',
  GIT_COMMITTER_NAME: 'Coppice',
  GIT_COMMITTER_EMAIL: 'coppice@localhost',
};

/** A commit on no branch, for the git commands that take no bare tree. */
export function looseCommit(workdir: Workdir, tree: string, parent?: string): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', '-m', 'Start', ...(parent ? ['-p', parent] : []), tree];
  return git(workdir, args, { env: COPPICE });
}

/**
 * Keeps objects from being collected. The ref names a tree rather than a commit, so no log shows it and no branch
 * leads to it.
 */
export async function pin(
  workdir: Workdir,
  name: string,
  objects: { trees: string[]; blobs: string[] },
): Promise<void> {
  const lines = [
    ...objects.trees.map((oid) => `040000 tree ${oid}\t${oid}`),
    ...objects.blobs.map((oid) => `100644 blob ${oid}\t${oid}`),
  ];
  const tree = await git(workdir, ['mktree', '-z'], { input: joinNul([...new Set(lines)]) });
  await git(workdir, ['update-ref', `refs/coppice/${name}`, tree]);
}

export async function unpin(workdir: Workdir, name: string): Promise<void> {
  await git(workdir, ['update-ref', '-d', `refs/coppice/${name}`]);
}
