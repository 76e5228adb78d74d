import { Fault } from '#shared/errors.ts';
import type { Session } from '#shared/session.ts';
import { ownIdentity, type ProcessIdentity } from '../base/process-identity.ts';
import { engineRuns } from './file-locks.ts';
import type { Sqlite } from './sqlite.ts';
import { Tree } from './tree.ts';

const SUMMARIES = 'SELECT summary, owner FROM sessions JOIN trees ON trees.id = tree_id';
const LAST_SEQ = `SELECT max(seq) FROM sessions
  JOIN events ON session_id = sessions.id AND position = (summary ->> 'eventCount') - 1 WHERE tree_id = ?`;

/**
 * Summaries, and who may write them. A process owns a tree exactly while one of its sessions is active, landing or being
 * checked, and only then keeps it in memory; all else is read from the database, since another process may have changed it.
 */
export class Trees {
  readonly #sql: Sqlite;
  readonly #held = new Map<string, Tree>();
  readonly #treeOf = new Map<string, string>();
  readonly #claimed = new WeakSet<Tree>();
  #identity: string | undefined;

  constructor(sql: Sqlite) {
    this.#sql = sql;
  }

  get #self(): string {
    this.#identity ??= JSON.stringify(ownIdentity());
    return this.#identity;
  }

  find(sessionId: string): Session | undefined {
    const held = this.#held.get(this.#treeOf.get(sessionId) ?? '');
    return held ? held.get(sessionId) : this.#summaries('WHERE sessions.id = ?', sessionId)[0];
  }

  read(treeId: string): Tree {
    return this.#held.get(treeId) ?? new Tree(treeId, 0, this.#summaries('WHERE tree_id = ?', treeId));
  }

  all(): Session[] {
    return this.#summaries('');
  }

  /** Whether a Coppice process that shares this home still runs. */
  isAlive(owner: ProcessIdentity): boolean {
    return engineRuns(this.#sql, owner);
  }

  /** The trees whose owner has died. */
  abandoned(): string[] {
    return this.#sql
      .all<{ id: string; owner: string }>('SELECT id, owner FROM trees WHERE owner IS NOT NULL')
      .filter(({ owner }) => owner !== this.#self && !this.isAlive(JSON.parse(owner)))
      .map(({ id }) => id);
  }

  /** Frees an abandoned tree, in the transaction that interrupts its sessions. */
  disown(treeId: string): void {
    this.#sql.run('UPDATE trees SET owner = NULL WHERE id = ?', treeId);
  }

  /** Takes the tree for writing. Call it inside a transaction, and `save` or `forget` the tree at its end. */
  hold(treeId: string): Tree {
    const held = this.#held.get(treeId);
    if (held) return held;
    const claim = this.#sql.value<string>('SELECT owner FROM trees WHERE id = ?', treeId);
    const owner: ProcessIdentity | undefined = claim && claim !== this.#self ? JSON.parse(claim) : undefined;
    // Taking over from a dead owner is left to recovery, or its sessions would show as running here for ever.
    if (owner) {
      throw new Fault(
        this.isAlive(owner)
          ? `Another Coppice process (${owner.pid}) is running this session, so it can only be read here.`
          : 'The Coppice process that ran this session has just ended. Try again in a moment.',
      );
    }
    const sessions = this.#summaries('WHERE tree_id = ?', treeId);
    const tree = new Tree(treeId, this.#sql.value<number>(LAST_SEQ, treeId) ?? 0, sessions);
    this.#held.set(treeId, tree);
    for (const { id } of sessions) this.#treeOf.set(id, treeId);
    return tree;
  }

  add(tree: Tree, session: Session): void {
    this.#sql.run('INSERT INTO sessions VALUES (?, ?, ?)', session.id, tree.id, JSON.stringify(session));
    this.#treeOf.set(session.id, tree.id);
    tree.put(session);
  }

  delete(tree: Tree, session: Session): void {
    this.#sql.run('DELETE FROM sessions WHERE id = ?', session.id);
    this.#treeOf.delete(session.id);
    tree.delete(session);
  }

  save(tree: Tree, changed: Session[]): void {
    for (const session of changed) {
      this.#sql.run('UPDATE sessions SET summary = ? WHERE id = ?', JSON.stringify(session), session.id);
    }
    if (tree.isActive && this.#claimed.has(tree)) return;
    if (tree.get(tree.id))
      this.#sql.run('REPLACE INTO trees VALUES (?, ?)', tree.id, tree.isActive ? this.#self : null);
    else this.#sql.run('DELETE FROM trees WHERE id = ?', tree.id);
    if (tree.isActive) this.#claimed.add(tree);
    else this.forget(tree);
  }

  forget(tree: Tree): void {
    this.#held.delete(tree.id);
    for (const { id } of tree.subtree(tree.id)) this.#treeOf.delete(id);
  }

  #summaries(where: string, ...parameters: string[]): Session[] {
    return this.#sql
      .all<{ summary: string; owner: string | null }>(`${SUMMARIES} ${where} ORDER BY sessions.rowid`, ...parameters)
      .map(({ summary, owner }) => ({
        ...JSON.parse(summary),
        ...(owner && owner !== this.#self && { elsewhere: true }),
      }));
  }
}
