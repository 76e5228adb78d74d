import type { Push } from '#shared/push.ts';
import type { Sqlite } from './sqlite.ts';
import type { Store } from './store.ts';

/** Notices what other processes commit to the same database, so that a window shows their trees live. */
export class Neighbours {
  readonly #sql: Sqlite;
  readonly #store: Store;
  readonly #known: Set<string>;
  #version: number | undefined;
  #mark: number;

  constructor(sql: Sqlite, store: Store) {
    this.#sql = sql;
    this.#store = store;
    this.#version = sql.value('PRAGMA data_version');
    this.#mark = store.log.mark();
    this.#known = this.#sessionIds();
    store.onEvent((event) => this.#known.add(event.sessionId));
  }

  /** What has changed since the last look, if another process has written at all. It may repeat our own events. */
  look(): Push | undefined {
    const [from, to] = [this.#mark, this.#store.log.mark()];
    const version = this.#sql.value<number>('PRAGMA data_version');
    this.#mark = to;
    if (version === this.#version) return undefined;
    this.#version = version;

    const events = this.#store.log.since(from, to);
    const trees = new Set(events.map(({ treeId }) => treeId));
    const sessions = [...trees].flatMap((treeId) => this.#store.trees.read(treeId).subtree(treeId));
    const present = this.#sessionIds();
    const removed = [...this.#known].filter((id) => !present.has(id));
    for (const id of removed) this.#known.delete(id);
    for (const { id } of sessions) this.#known.add(id);
    return { type: 'commit', sessions, events, removed };
  }

  #sessionIds(): Set<string> {
    return new Set(this.#sql.column<string>('SELECT id FROM sessions'));
  }
}
