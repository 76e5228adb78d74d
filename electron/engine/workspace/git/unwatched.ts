// Git does not look at a file that the index marks as assumed unchanged or as left out, so no snapshot shows its changes.
import { join } from 'node:path';
import { stampOf } from '../swap.ts';
import type { Checkout } from './checkout.ts';
import { git } from './git.ts';
import { entriesOnDisk, isFile, walkTo } from './snapshot.ts';
import { type Change, type Entries, readEntries } from './trees.ts';

interface Marked {
  path: string;
  /** As by a sparse checkout. */
  leftOut: boolean;
}

const latest = new WeakMap<Checkout, { stamp: string; marked: Marked[] }>();

async function markedIn(checkout: Checkout): Promise<Marked[]> {
  const stamp = stampOf(join(checkout.gitDir, 'index'));
  const known = latest.get(checkout);
  if (known?.stamp === stamp) return known.marked;
  const listed = await git(checkout, ['ls-files', '-z', '-v', '--sparse']);
  const lines = listed.matchAll(/(?<=^|\0)([hsS]) ([^\0]+)/g);
  const marked = [...lines].map(([, mark, path = '']) => ({ path, leftOut: mark !== 'h' }));
  latest.set(checkout, { stamp, marked });
  return marked;
}

/** The marked files that may have changed. One that is left out and absent has not. */
export async function unwatchedPaths(checkout: Checkout): Promise<string[]> {
  const marked = await markedIn(checkout);
  return marked.flatMap(({ path, leftOut }) => (!leftOut || isFile(checkout.root, path) ? [path] : []));
}

/** What the changes would replace. To an edit, a file that a sparse checkout leaves out is as the index has it. */
export async function entriesUnder(checkout: Checkout, changes: readonly Change[]): Promise<Entries> {
  const disk = await entriesOnDisk(checkout, [...new Set(changes.map(({ path }) => path))]);
  const absent = changes.filter(({ path, before, after }) => before && after && !walkTo(checkout.root, path).stats);
  if (absent.length === 0 || !checkout.repository) return disk;
  const leftOut = (await markedIn(checkout)).flatMap(({ path, leftOut }) => (leftOut ? [path] : []));
  // A sparse index names a whole folder, with a slash.
  const isLeftOut = (path: string): boolean =>
    leftOut.some((one) => one === path || (one.endsWith('/') && path.startsWith(one)));
  return new Map([...disk, ...(await readEntries(checkout, absent.map(({ path }) => path).filter(isLeftOut)))]);
}
