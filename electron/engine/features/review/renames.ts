import type { Checkout } from '../../workspace/git/checkout.ts';
import { git } from '../../workspace/git/git.ts';
import { type Change, sideOf, touchesRepository, treeOf } from '../../workspace/git/trees.ts';
import type { DoubtedChange } from '../undo/unwind.ts';

/** With `from`, `before` is the version that the file had under that name. */
export type MovedChange = DoubtedChange & { from?: string };

export function joinRename(gone: DoubtedChange, added: DoubtedChange): MovedChange {
  return { ...added, from: gone.path, before: gone.before, doubt: added.doubt ?? gone.doubt };
}

/** The changes to single paths that a change consists of. */
export function halvesOf({ from, path, before, after }: MovedChange): Change[] {
  if (from === undefined) return [{ path, before, after }];
  return [
    { path: from, before, after: null },
    { path, before: null, after },
  ];
}

/** Joins each deleted file with the new one that git takes for the same. */
export async function withRenames(checkout: Checkout, changes: DoubtedChange[]): Promise<MovedChange[]> {
  const files = changes.filter((change) => !touchesRepository(change));
  const [gone, added] = [files.filter(({ after }) => !after), files.filter(({ before }) => !before)];
  if (gone.length === 0 || added.length === 0) return changes;
  const trees = await Promise.all([treeOf(checkout, sideOf(gone, 'before')), treeOf(checkout, sideOf(added, 'after'))]);
  const found = await git(checkout, ['diff-tree', '-r', '-z', '-M', '--diff-filter=R', '--name-status', ...trees]);
  const byPath = new Map<string, MovedChange>(changes.map((change) => [change.path, change]));
  for (const [, from = '', to = ''] of found.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g)) {
    const [old, now] = [byPath.get(from), byPath.get(to)];
    if (!old || !now) continue;
    byPath.delete(from);
    byPath.set(to, joinRename(old, now));
  }
  return [...byPath.values()];
}
