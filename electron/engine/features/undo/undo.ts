import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import { listOf } from '#shared/landing.ts';
import { plural } from '#shared/plural.ts';
import type { Session } from '#shared/session.ts';
import { newId } from '../../base/ids.ts';
import type { Sessions } from '../../sessions/sessions.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { versionOf } from '../../workspace/git/diff.ts';
import { mergeEntries } from '../../workspace/git/merge.ts';
import { entriesOnDisk, snapshot } from '../../workspace/git/snapshot.ts';
import { type Change, changeSchema, changesBetween, reversed, touchesRepository } from '../../workspace/git/trees.ts';
import { PartlyWritten, type Writer } from '../../workspace/writer.ts';
import type { History } from './history.ts';
import { type DoubtedChange, unwind } from './unwind.ts';

export interface UndoDeps {
  store: Store;
  sessions: Sessions;
  history: History;
  writer: Writer;
}

const undoneSchema = z.object({ id: z.string(), label: z.string(), root: z.string(), changes: z.array(changeSchema) });

/** A rewind or revert that can be taken back. */
type Undone = z.infer<typeof undoneSchema>;

function undoneTable({ store }: UndoDeps): KeyValueTable<Undone> {
  return store.table('undone', undoneSchema);
}

/** The changes that the person chose, provided that they are still as the person saw them. */
export function pickSeen<Item extends Change>(all: Item[], seen: { path: string; version: string }[]): Item[] {
  const byPath = new Map(all.map((change) => [change.path, change]));
  return seen.map(({ path, version }) => {
    const change = byPath.get(path);
    if (change && versionOf(change) === version) return change;
    throw new Fault(`${path} has changed since it was shown. Look at it again.`, 'usage');
  });
}

/** The changes that would put the files back as they were before the session's prompt at `index`. */
export async function planRewind(
  { store, history }: UndoDeps,
  session: Session,
  checkout: Checkout,
  index: number,
): Promise<DoubtedChange[]> {
  const prompt = store.events(session.id, 'message').find((event) => event.index === index);
  if (!prompt) throw new Fault('There is no such prompt to rewind to.', 'usage');
  const own = await unwind(checkout, history.steps(session, checkout, prompt.at));
  const checkpoint = history.firstCheckpoint(session, checkout, prompt.at);
  const claimed = new Set(
    history.steps(undefined, checkout, prompt.at).flatMap(({ changes }) => changes.map(({ path }) => path)),
  );
  const all = checkpoint
    ? await changesBetween(checkout, checkpoint.tree, await snapshot(checkout, { since: checkpoint.tree, warm: true }))
    : [];
  const unclaimed = all.filter((change) => !claimed.has(change.path) && !touchesRepository(change));
  return [...own, ...unclaimed.map((change): DoubtedChange => ({ ...change, doubt: 'unattributed' }))].map(
    ({ path, before, after, doubt }) => ({ path, before: after, after: before, doubt }),
  );
}

async function record(
  deps: UndoDeps,
  session: Session,
  checkout: Checkout,
  changes: Change[],
  title: string,
): Promise<void> {
  deps.history.record(session, checkout, changes);
  const paths = changes.map(({ path }) => path);
  const text = `The user changed files behind you (${title}): ${listOf(paths, 30)}. Read them again before you rely on them.`;
  deps.sessions.post(session.id, { from: 'engine', topic: 'undo', title, text, quiet: true });
  await deps.history.keep(session.id);
}

function latestUndone(deps: UndoDeps, { id }: Session, checkout: Checkout): Undone | undefined {
  return undoneTable(deps)
    .list(id)
    .findLast(({ root }) => root === checkout.root);
}

function showRedo(deps: UndoDeps, session: Session, checkout: Checkout): void {
  deps.store.set(session.id, { key: 'redo', value: latestUndone(deps, session, checkout)?.label });
}

/** Makes changes that the person asked for, in a way that `redo` can take back. They are chosen under the write lock. */
export function undo(
  deps: UndoDeps,
  session: Session,
  checkout: Checkout,
  label: string,
  choose: () => Promise<Change[]>,
): Promise<void> {
  return deps.writer.hold(checkout, async (files) => {
    const changes = (await choose()).map(({ path, before, after }) => ({ path, before, after }));
    const undone = { id: newId('undone'), label, root: checkout.root, changes };
    // Stored first: after a crash that follows the write, it is the only way back.
    undoneTable(deps).put(undone.id, undone, session.id);
    showRedo(deps, session, checkout);
    await files.apply(changes).catch((error: unknown) => {
      if (!(error instanceof PartlyWritten)) undoneTable(deps).delete(undone.id);
      showRedo(deps, session, checkout);
      throw error;
    });
    await record(deps, session, checkout, changes, label);
  });
}

export async function redo(deps: UndoDeps, session: Session, checkout: Checkout): Promise<void> {
  const undone = latestUndone(deps, session, checkout);
  if (!undone) throw new Fault('There is nothing to redo.', 'usage');
  await deps.writer.hold(checkout, async (files) => {
    // The second half of a double click asked for the same thing, and must not go on to the rewind before it.
    if (!undoneTable(deps).get(undone.id)) return;
    const disk = await entriesOnDisk(
      checkout,
      undone.changes.map(({ path }) => path),
    );
    const changes: Change[] = [];
    for (const { path, before, after } of reversed(undone.changes)) {
      const now = disk.get(path) ?? null;
      const merged = await mergeEntries(checkout, before, now, after);
      if (merged === undefined)
        throw new Fault(`Nothing was redone: later changes to ${path} are in the way.`, 'usage');
      if (merged !== now) changes.push({ path, before: now, after: merged });
    }
    await files.apply(changes);
    if (changes.length > 0)
      await record(deps, session, checkout, changes, `Redid the changes to ${plural(changes.length, 'file')}`);
    undoneTable(deps).delete(undone.id);
    showRedo(deps, session, checkout);
  });
}
