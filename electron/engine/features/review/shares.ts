import type { Checkout } from '../../workspace/git/checkout.ts';
import { mergeEntries } from '../../workspace/git/merge.ts';
import type { Entry } from '../../workspace/git/trees.ts';
import type { Step } from '../undo/history.ts';
import type { DoubtedChange } from '../undo/unwind.ts';

/** One agent's part of some changes. Each share starts from the files as the shares before it left them. */
export interface Share {
  sessionId: string;
  changes: DoubtedChange[];
}

/** One stretch of edits to a file. The person's reverts and rewinds have no author. */
interface Edit {
  author?: string;
  before: Entry;
  after: Entry;
}

/** Each file's edits, oldest first, and their authors in the order in which they began. */
function editsOf(steps: readonly Step[], paths: Set<string>): { edits: Map<string, Edit[]>; authors: Set<string> } {
  const edits = new Map<string, Edit[]>();
  const authors = new Set<string>();
  const parts = steps.flatMap<{ sessionId?: string; changes: Step['changes'] }>(
    ({ parts, call, changes }) => parts ?? { sessionId: call?.sessionId, changes },
  );
  for (const { sessionId: author, changes } of parts) {
    for (const { path, before, after } of changes.filter(({ path }) => paths.has(path))) {
      const known = edits.get(path) ?? [];
      const last = known.at(-1);
      if (last && last.author === author && last.after === before) last.after = after;
      else known.push({ author, before, after });
      edits.set(path, known);
      if (author) authors.add(author);
    }
  }
  return { edits, authors };
}

/** An edit that builds on lines which are not there yet is left for a later share. */
async function replay(checkout: Checkout, start: Entry, edits: Edit[]): Promise<Entry> {
  let version = start;
  for (const { before, after } of edits) {
    const merged = await mergeEntries(checkout, before, version, after);
    if (merged !== undefined) version = merged;
  }
  return version;
}

/**
 * Divides changes among the agents whose steps made them. The shares always add up to the changes: what no step
 * explains goes to the file's last author, or else to `holderId`.
 */
export async function splitByAgent(
  checkout: Checkout,
  changes: readonly DoubtedChange[],
  steps: readonly Step[],
  holderId: string,
): Promise<Share[]> {
  const { edits, authors } = editsOf(steps, new Set(changes.map(({ path }) => path)));
  const shares = [...authors.add(holderId)].map((sessionId): Share => ({ sessionId, changes: [] }));
  for (const change of changes) {
    const all = edits.get(change.path) ?? [];
    const known = shares.filter(({ sessionId }) => all.some(({ author }) => author === sessionId));
    const owners = known.length > 0 ? known : shares.filter(({ sessionId }) => sessionId === holderId);
    const soFar = new Set<string | undefined>([undefined]);
    let before = change.before;
    for (const owner of owners) {
      soFar.add(owner.sessionId);
      const theirs = all.filter(({ author }) => soFar.has(author));
      const after = owner === owners.at(-1) ? change.after : await replay(checkout, change.before, theirs);
      if (after !== before) owner.changes.push({ ...change, before, after });
      before = after;
    }
  }
  return shares.filter((share) => share.changes.length > 0);
}

/** All that one session has landed in these steps, as one change for each file. */
export async function landedBy(
  checkout: Checkout,
  steps: readonly Step[],
  sessionId: string,
): Promise<DoubtedChange[]> {
  const joined = new Map<string, DoubtedChange>();
  const parts = steps.flatMap(({ parts = [] }) => parts).filter((part) => part.sessionId === sessionId);
  for (const change of parts.flatMap(({ changes }) => changes)) {
    const earlier = joined.get(change.path) ?? { ...change, after: change.before };
    const merged = await mergeEntries(checkout, change.before, earlier.after, change.after);
    joined.set(change.path, { ...earlier, after: merged === undefined ? change.after : merged });
  }
  return [...joined.values()].filter(({ before, after }) => before !== after);
}
