import { readFile } from 'node:fs/promises';
import { rethrowBug } from '#shared/errors.ts';
import { describeLanding, type LandingEntry, type LandingResult, listOf } from '#shared/landing.ts';
import type { Session } from '#shared/session.ts';
import { isHalted } from '#shared/status.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { type Merged, mergeTrees, readBlob, writeBlob } from '../../workspace/git/merge.ts';
import { isFile } from '../../workspace/git/snapshot.ts';
import {
  type Change,
  changesBetween,
  type Entries,
  isRegular,
  modeOf,
  readEntries,
  sideOf,
  treeOf,
} from '../../workspace/git/trees.ts';
import { outdateChecks } from '../checks/results.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import type { LandingDeps } from './journal.ts';
import { asidePath, type Conflicts, sendBackText } from './prompts.ts';

/** A landing's markers name a side or a commit, which tells them from any that a file merely talks about. */
const MARKER = /^(<{7,} yours \(|>{7,} theirs \(|(<{7}|>{7}) [0-9a-f]{40})/m;
/** The base, where a person has git show it, is named by a short hash. */
const GITS_MARKER = /^(<{7,}|>{7,}) [0-9a-f]{40,}|^(\|{7,}) [0-9a-f]{7,}/gm;
/** How git renames a file that is in the way of a folder or link. */
const DISPLACED = /~[0-9a-f]{40,}$/;

interface Sides {
  yours: string;
  theirs: string;
}

export function isSentBack({ verdict }: LandingEntry): boolean {
  return verdict.kind === 'conflict' || (verdict.kind === 'broke' && !verdict.failure.environment);
}

/** Git names the sides of a conflict by their commits, which say nothing to the author. */
async function nameSides(checkout: Checkout, { tree, conflicts }: Merged, sides: Sides): Promise<string> {
  const names: Record<string, string> = {
    '<': `yours (${sides.yours})`,
    '|': 'before both',
    '>': `theirs (${sides.theirs})`,
  };
  const rename = (_: string, side?: string, base?: string): string => {
    const marker = side ?? base ?? '';
    return Buffer.from(`${marker} ${names[marker.charAt(0)]}`.replace(/\s+/g, ' ')).toString('latin1');
  };
  const named: Entries = new Map();
  for (const [path, entry] of await readEntries(checkout, conflicts, tree)) {
    if (!isRegular(entry)) continue;
    const text = (await readBlob(checkout, entry)).toString('latin1');
    const renamed = text.replace(GITS_MARKER, rename);
    if (renamed !== text) named.set(path, await writeBlob(checkout, modeOf(entry), Buffer.from(renamed, 'latin1')));
  }
  return named.size > 0 ? treeOf(checkout, named, tree) : tree;
}

/**
 * Where a conflict can have no markers, as in a binary file, git keeps the author's version, which would then pass for
 * a resolution. So the parent's takes its place, and the author's goes beside it.
 */
async function setAside(
  checkout: Checkout,
  { tree, conflicts }: Merged,
  own: string,
  parents: string,
): Promise<{ tree: string; paths: string[]; copies: Entries }> {
  const [merged, ours, theirs] = await Promise.all(
    [tree, own, parents].map((one) => readEntries(checkout, conflicts, one)),
  );
  const paths = conflicts.filter((path) => {
    const entry = ours?.get(path);
    return entry && entry === merged?.get(path) && entry !== theirs?.get(path);
  });
  const copies: Entries = new Map(paths.map((path) => [asidePath(path), ours?.get(path) ?? null]));
  const entries = new Map([...copies, ...paths.map((path) => [path, theirs?.get(path) ?? null] as const)]);
  return { tree: paths.length > 0 ? await treeOf(checkout, entries, tree) : tree, paths, copies };
}

/** Merges `tree` into the author's worktree, since it cannot fix a clash with work that it cannot see. */
async function bringUpToDate(
  { worktrees, writer }: LandingDeps,
  sessionId: string,
  tree: string,
  sides: Sides,
  undecided: string[],
): Promise<Conflicts | undefined> {
  const worktree = worktrees.of(sessionId);
  if (!worktree) return undefined;
  const checkout = await worktrees.checkout(worktree);
  const { base, tree: own } = await worktrees.work(worktree, { whole: true });
  const byGit = await mergeTrees(checkout, base, own, tree);
  const merged = {
    tree: await nameSides(checkout, byGit, sides),
    conflicts: [...new Set([...byGit.conflicts, ...undecided])],
  };
  const aside = await setAside(checkout, merged, own, tree);
  const changes = await changesBetween(checkout, own, aside.tree);
  // What the checks left behind is in neither tree, and gives way.
  const incoming = new Set(changes.flatMap(({ path, before }) => (before ? [] : [path])));
  const output = worktree.output ?? [];
  const inTheWay = output.flatMap(([path, after]) => (incoming.has(path) ? [{ path, before: null, after }] : []));
  await writer.takeBack(checkout, inTheWay);
  worktrees.update(sessionId, { unresolved: merged.conflicts, output: [...new Map([...output, ...aside.copies])] });
  await writer.apply(checkout, changes);
  await worktrees.setBase(worktree, tree);
  return { all: merged.conflicts, setAside: aside.paths };
}

/** The log of a landing's check is among another session's output, which the author may not read. */
async function withOwnLog(
  { checkQueue }: LandingDeps,
  author: Session,
  verdict: LandingResult,
): Promise<LandingResult> {
  if (verdict.kind !== 'broke' || !verdict.failure.log) return verdict;
  const log = await readFile(verdict.failure.log, 'utf8')
    .then((text) => checkQueue.saveLog(author, text))
    .catch(rethrowBug);
  return { ...verdict, failure: { ...verdict.failure, log } };
}

export async function sendBack(
  deps: LandingDeps,
  entry: LandingEntry,
  tree: string,
  { undecided, quiet }: { undecided: string[]; quiet?: boolean },
): Promise<void> {
  const { store, sessions } = deps;
  const { sessionId } = entry;
  const verdict = await withOwnLog(deps, store.get(sessionId), entry.verdict);
  const rivals = verdict.kind === 'conflict' ? listOf(verdict.rivals, 3) : '';
  const sides = { yours: entry.title, theirs: rivals || 'the files you land in' };
  const conflicts = await bringUpToDate(deps, sessionId, tree, sides, undecided).catch(rethrowBug);
  const { cwd, status } = store.get(sessionId);
  if (conflicts) outdateChecks(store, cwd);
  const [title, text] = [describeLanding(verdict), sendBackText(verdict, conflicts)];
  sessions.post(sessionId, { from: 'engine', topic: 'landing', title, text, quiet: quiet || isHalted(status) });
}

/**
 * The conflicts without markers that were left with the author's version in place, as the first release did and a fork
 * does. That version would pass for a resolution, so they are sent back once more.
 */
export async function neverSetAside(checkout: Checkout, worktree: Worktree, changes: Change[]): Promise<string[]> {
  const copies = new Map(worktree.output);
  const paths: string[] = [];
  for (const { path, before, after } of changes) {
    if (!after || !worktree.unresolved?.includes(path) || copies.has(asidePath(path))) continue;
    if (!before || !isRegular(after) || (await readBlob(checkout, after)).includes(0)) paths.push(path);
  }
  return paths;
}

/** Says which of the conflicts that were sent back are still there, given the author's `changes` since. */
export async function stillInConflict(
  checkout: Checkout,
  conflicts: string[],
  changes: Change[],
): Promise<string | undefined> {
  if (conflicts.length === 0) return undefined;
  const changed = sideOf(changes, 'after');
  const marked: string[] = [];
  for (const path of conflicts) {
    const entry = changed.get(path) ?? null;
    if (isRegular(entry) && MARKER.test((await readBlob(checkout, entry)).toString('latin1'))) marked.push(path);
  }
  if (marked.length > 0) return `conflict markers are still in ${listOf(marked)}.`;
  const isUndecided = (path: string): boolean =>
    changed.has(asidePath(path)) || (!changed.has(path) && isFile(checkout.root, asidePath(path)));
  const copies = [
    ...conflicts.filter(isUndecided).map(asidePath),
    ...changes.flatMap(({ path, after }) => (after && DISPLACED.test(path) ? [path] : [])),
  ];
  return copies.length > 0
    ? `a conflict is not resolved: move or delete ${listOf(copies)} in its worktree.`
    : undefined;
}
