import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { Fault } from '#shared/errors.ts';
import type { WorktreeFact } from '#shared/landing.ts';
import type { Publish } from '#shared/push.ts';
import type { Session } from '#shared/session.ts';
import type { Host } from '../../base/host.ts';
import { Locks } from '../../base/locks.ts';
import { isWithin } from '../../base/paths.ts';
import { ownIdentity } from '../../base/process-identity.ts';
import type { Config } from '../../config/config.ts';
import type { KeyValueTable, Store } from '../../store/store.ts';
import type { Checkouts } from '../../workspace/checkouts.ts';
import type { Checkout } from '../../workspace/git/checkout.ts';
import { entriesOnDisk, isFile, type SnapshotOptions, snapshot } from '../../workspace/git/snapshot.ts';
import { type Change, changesBetween, pin, readEntries, sideOf, treeOf, unpin } from '../../workspace/git/trees.ts';
import { unwatchedPaths } from '../../workspace/git/unwatched.ts';
import { addWorktree, removeWorktree, startingCommit, workInSubmodules } from '../../workspace/git/worktree.ts';
import type { Writer } from '../../workspace/writer.ts';
import { editableFolders } from './environment.ts';
import { furnish, missingPackages } from './furnish.ts';
import { ignoredPaths } from './ignored-files.ts';
import { baseOfWork } from './inherited.ts';
import { Trash } from './trash.ts';
import { isReady, PORTS_EACH, type ReadyWorktree, type Worktree, worktreeSchema } from './worktree.ts';

const FIRST_PORT = 21_000;

type LandedListener = (landed: { sessionId: string; changed: boolean }[]) => void;

interface Deps {
  host: Pick<Host, 'folders'>;
  publish: Publish;
  store: Store;
  config: Config;
  checkouts: Checkouts;
  writer: Writer;
}

/** What a new worktree is made from. */
interface Start {
  start: string;
  tree: string;
  ignored: string[];
}

async function startFrom(source: Checkout, files: string | Promise<string>): Promise<Start> {
  const [start, tree, ignored] = await Promise.all([startingCommit(source), files, ignoredPaths(source)]);
  return { start, tree, ignored };
}

/** The register of worktrees. A folder is entered before it is made and left until it is gone, so none is forgotten. */
export class Worktrees {
  /** Held by a worktree's id to make, land or remove it, and by a checkout's root to land in it. */
  readonly locks = new Locks();
  readonly trash: Trash;
  readonly #deps: Deps;
  readonly #table: KeyValueTable<Worktree>;
  readonly #nextStarts = new Map<string, Promise<Start>>();
  readonly #listeners: LandedListener[] = [];

  constructor(deps: Deps) {
    this.#deps = deps;
    this.trash = new Trash(join(deps.host.folders.data, 'worktrees-removed'));
    this.#table = deps.store.table('worktrees', worktreeSchema);
  }

  all(): Worktree[] {
    return this.#table.list();
  }

  of(sessionId: string): ReadyWorktree | undefined {
    const worktree = this.#table.get(sessionId);
    return isReady(worktree) ? worktree : undefined;
  }

  /** The worktree that the session works in, be it its own or an ancestor's. */
  around({ id, cwd, project }: Session): Worktree | undefined {
    if (cwd === project) return undefined;
    const own = this.#table.get(id);
    return own?.cwd === cwd ? own : this.all().find(({ path }) => isWithin(path, cwd));
  }

  update(id: string, changes: Partial<Worktree>): void {
    const worktree = this.#table.get(id);
    if (worktree) this.#table.put(id, { ...worktree, ...changes });
  }

  async checkout({ path }: Worktree): Promise<Checkout> {
    if (!existsSync(join(path, '.git'))) throw new Fault(`The worktree at ${path} is missing or damaged.`);
    return this.#deps.checkouts.repository(path);
  }

  /** The tree of the worktree's files as they are now. */
  async files(worktree: ReadyWorktree, options: SnapshotOptions = {}): Promise<string> {
    const checkout = await this.checkout(worktree);
    const shown = await snapshot(checkout, { since: worktree.base, ...options });
    const hidden = await unwatchedPaths(checkout);
    const tree = hidden.length > 0 ? await treeOf(checkout, await entriesOnDisk(checkout, hidden), shown) : shown;
    if (!worktree.output) return tree;
    const output = new Map(worktree.output);
    const changes = await changesBetween(checkout, worktree.base, tree);
    const leftovers = changes.filter(({ path, before, after }) => !before && output.get(path) === after);
    return leftovers.length > 0 ? treeOf(checkout, sideOf(leftovers, 'before'), tree) : tree;
  }

  /** The session's work is all that differs between the two trees. */
  async work(worktree: ReadyWorktree, options: SnapshotOptions = {}): Promise<{ base: string; tree: string }> {
    const tree = await this.files(worktree, options);
    return { base: await baseOfWork(await this.checkout(worktree), worktree, tree), tree };
  }

  /** The work that `tree` lacks: files that an agent made and git ignores, and whatever was written under a submodule. */
  async leftOut(worktree: Worktree, tree: string): Promise<string[]> {
    const checkout = await this.checkout(worktree);
    const present = (worktree.created ?? []).filter((file) => isFile(worktree.path, file));
    const entries = await readEntries(checkout, present, tree);
    return [...new Set([...present.filter((file) => !entries.get(file)), ...(await workInSubmodules(checkout, tree))])];
  }

  /** Changes what the session's summary says of its worktree. */
  show(sessionId: string, changes: Partial<WorktreeFact>): void {
    const { store } = this.#deps;
    const worktree = store.find(sessionId)?.worktree;
    if (worktree) store.set(sessionId, { key: 'worktree', value: { ...worktree, ...changes } });
  }

  /** Adds to a list of the worktree that the session works in, if any. */
  note(session: Session, list: 'created' | 'reset' | 'resetting', paths: string[]): void {
    const worktree = paths.length > 0 ? this.around(session) : undefined;
    if (worktree) this.update(worktree.id, { [list]: [...new Set([...(worktree[list] ?? []), ...paths])] });
  }

  /** The end of this resetting call has been seen, and it changed `paths`. */
  noteReset(session: Session, callId: string, paths: string[]): void {
    this.note(session, 'reset', paths);
    const worktree = this.around(session);
    if (worktree) this.update(worktree.id, { resetting: worktree.resetting?.filter((id) => id !== callId) });
  }

  /** Of changes that were not asked for by name, notes those that put a file back to the worktree's commit. */
  async noteTakenBack(session: Session, changes: Change[]): Promise<void> {
    const paths = changes.flatMap(({ path, before }) => (before ? [path] : []));
    const worktree = paths.length > 0 ? this.around(session) : undefined;
    if (!worktree) return;
    const committed = await readEntries(await this.checkout(worktree), paths, worktree.start);
    const back = changes.filter(({ path, before, after }) => before && after === (committed.get(path) ?? null));
    this.note(
      session,
      'reset',
      back.map(({ path }) => path),
    );
  }

  /** Makes a worktree from the checkout of `folder`, with that checkout's commit and files unless `how` names others. */
  async make(
    id: string,
    project: string,
    folder: string,
    how: { branch?: string; start?: string; tree?: string; signal?: AbortSignal },
  ): Promise<Worktree> {
    await this.remove(id);
    const source = await this.#deps.checkouts.repository(folder);
    const { tree, ignored, ...found } = await (how.tree ? startFrom(source, how.tree) : this.#currentStart(source));
    const start = how.start ?? found.start;
    const home = join(this.#deps.host.folders.data, 'worktrees');
    mkdirSync(home, { recursive: true });
    const path = join(realpathSync.native(home), id);
    const cwd = join(path, relative(source.root, realpathSync.native(folder)));
    const worktree = this.#enter({ id, project, path, cwd, origin: source.root, start, branch: how.branch });
    const checkout = await addWorktree(source, { path, commit: start, tree, branch: how.branch });
    await mkdir(cwd, { recursive: true });
    const settings = this.#deps.config.settings(project).worktrees;
    const given = await furnish(source, checkout, tree, { settings, ignored, signal: how.signal });
    given.missing.push(...(await missingPackages(worktree, settings)));
    const pythonPath = await editableFolders(await this.#deps.checkouts.repository(project));
    this.update(id, { ...given, pythonPath });
    return { ...worktree, ...given, pythonPath };
  }

  /** From here on, whatever differs from `base` is the session's work. */
  async setBase(worktree: Worktree, base: string): Promise<void> {
    await pin(await this.checkout(worktree), `${worktree.id}/base`, { trees: [base], blobs: [] });
    this.update(worktree.id, { base, reset: undefined, resetting: undefined });
    this.#deps.publish({ type: 'stale', topic: 'changes' });
    this.#deps.publish({ type: 'stale', topic: 'worktrees' });
  }

  /** These sessions' files have landed. Call it in the transaction that books the landing. */
  markLanded(landed: { sessionId: string; tree: string; ignored?: string[] }[]): void {
    const news = landed.map(({ sessionId, tree }) => ({ sessionId, changed: this.of(sessionId)?.base !== tree }));
    for (const { sessionId, tree, ignored } of landed)
      this.update(sessionId, {
        base: tree,
        created: ignored,
        reset: undefined,
        resetting: undefined,
        unresolved: undefined,
      });
    for (const listener of this.#listeners) listener(news);
  }

  /** The listener's writes are part of that transaction. */
  onLanded(listener: LandedListener): void {
    this.#listeners.push(listener);
  }

  /** Takes a session out of its worktree, and removes that with all that it holds. */
  async close(session: Session, state: Extract<WorktreeFact['state'], 'landed' | 'discarded'>): Promise<void> {
    const { store } = this.#deps;
    store.transact(() => {
      this.update(session.id, { base: undefined });
      this.show(session.id, { state, progress: undefined, kept: undefined });
      store.set(session.id, { key: 'checks', value: undefined }, { key: 'redo', value: undefined });
      this.moveSession(session.id, this.parentFolder(session));
    });
    await this.remove(session.id);
  }

  async remove(id: string): Promise<void> {
    const worktree = this.#table.get(id);
    if (!worktree) return;
    this.update(id, { base: undefined, maker: ownIdentity() });
    const repository = await this.#deps.checkouts.findRepository(worktree.project);
    await this.trash.add(worktree.path);
    await removeWorktree(repository, worktree);
    if (repository) await unpin(repository, `${id}/base`);
    this.#table.delete(id);
    this.#deps.checkouts.forget(worktree.path);
    this.#deps.publish({ type: 'stale', topic: 'changes' });
    this.#deps.publish({ type: 'stale', topic: 'worktrees' });
  }

  /** Removes what dead processes left half made or half removed. */
  async sweep(): Promise<void> {
    const isOrphan = (worktree: Worktree): boolean =>
      !isReady(worktree) && !(worktree.maker && this.#deps.store.trees.isAlive(worktree.maker));
    for (const { id } of this.all().filter(isOrphan)) await this.locks.hold(id, () => this.remove(id));
    void this.trash.empty();
  }

  /** Where a session's worktree starts from, and where its work lands. */
  parentFolder({ parentId, project }: Session): string {
    return parentId ? this.#deps.store.get(parentId).cwd : project;
  }

  /** Descendants with no worktree of their own move with the session. */
  moveSession(sessionId: string, cwd: string): void {
    const { store } = this.#deps;
    store.set(sessionId, { key: 'cwd', value: cwd });
    for (const child of store.children(sessionId)) if (!this.of(child.id)) this.moveSession(child.id, cwd);
  }

  /** Siblings share one look, which begins after all of them have asked, and never in the middle of a landing. */
  #currentStart(source: Checkout): Promise<Start> {
    const look = (): Promise<Start> => {
      this.#nextStarts.delete(source.root);
      return startFrom(source, snapshot(source));
    };
    const next = this.#nextStarts.get(source.root) ?? this.#deps.writer.hold(source, look);
    this.#nextStarts.set(source.root, next);
    return next.finally(() => this.#nextStarts.get(source.root) === next && this.#nextStarts.delete(source.root));
  }

  #enter(fields: Omit<Worktree, 'port' | 'maker'>): Worktree {
    return this.#deps.store.transact(() => {
      const taken = new Set(this.all().map(({ port }) => port));
      let port = FIRST_PORT;
      while (taken.has(port)) port += PORTS_EACH;
      const worktree = { ...fields, port, maker: ownIdentity() };
      this.#table.put(worktree.id, worktree);
      return worktree;
    });
  }
}
