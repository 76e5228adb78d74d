import type { z } from 'zod';
import { Fault, traceOf } from '#shared/errors.ts';
import type { EventBody, EventOf, SessionEvent } from '#shared/events.ts';
import type { Publish } from '#shared/push.ts';
import { type Fact, foldSession, openSession, type Session, type SessionSeed } from '#shared/session.ts';
import type { Host } from '../base/host.ts';
import { newId } from '../base/ids.ts';
import { EventLog } from './event-log.ts';
import { Inbox } from './inbox.ts';
import { type KeyValueTable, openTable } from './key-value-table.ts';
import { Spending } from './spending.ts';
import type { Sqlite } from './sqlite.ts';
import type { Tree } from './tree.ts';
import { Trees } from './trees.ts';

export type { KeyValueTable };

interface Transaction {
  /** The ids of the sessions changed in each tree. */
  changed: Map<Tree, Set<string>>;
  events: SessionEvent[];
  removed: string[];
  effects: (() => void)[];
}

/** Commits events together with the summaries that they change, and only then publishes them. */
export class Store {
  readonly log: EventLog;
  readonly inbox: Inbox;
  readonly trees: Trees;
  readonly spending: Spending;
  readonly #sql: Sqlite;
  readonly #publish: Publish;
  readonly #log: Host['log'];
  readonly #listeners = new Set<(event: SessionEvent) => void>();
  readonly #announcements: (() => void)[] = [];
  #open: Transaction | undefined;

  constructor(sql: Sqlite, publish: Publish, log: Host['log']) {
    this.#log = log;
    this.#sql = sql;
    this.#publish = publish;
    this.log = new EventLog(sql);
    this.inbox = new Inbox(sql);
    this.trees = new Trees(sql);
    this.spending = new Spending(sql);
  }

  /** One transaction, which may nest and must not span an await. */
  transact<Value>(work: () => Value): Value {
    return this.#within(work);
  }

  /** Runs `effect` once the open transaction has committed, and never if it fails. */
  afterCommit(effect: () => void): void {
    if (this.#open) this.#open.effects.push(effect);
    else effect();
  }

  create(seed: SessionSeed): Session {
    return this.#within((open) => {
      const sessionId = newId('s');
      const tree = this.#hold(open, seed.parentId ? this.get(seed.parentId).treeId : sessionId, sessionId);
      const event = {
        type: 'created',
        seed,
        treeId: tree.id,
        sessionId,
        seq: ++tree.seq,
        index: 0,
        at: Date.now(),
      } as const;
      const session = openSession(event);
      this.trees.add(tree, session);
      this.log.add(event);
      open.events.push(event);
      return session;
    });
  }

  append(sessionId: string, ...bodies: EventBody[]): void {
    this.#within((open) => {
      const tree = this.#hold(open, this.get(sessionId).treeId, sessionId);
      for (const body of bodies) {
        const session = this.get(sessionId);
        const event = {
          ...body,
          treeId: tree.id,
          sessionId,
          seq: ++tree.seq,
          index: session.eventCount,
          at: Date.now(),
        };
        this.log.add(event);
        if (event.type === 'usage') this.spending.add(session, event);
        tree.put(foldSession(session, event));
        open.events.push(event);
      }
    });
  }

  set(sessionId: string, ...facts: Fact[]): void {
    this.append(sessionId, ...facts.map((fact) => ({ type: 'set', fact }) as const));
  }

  /** Deletes the session and its descendants, with their events, inboxes and table rows. */
  remove(sessionId: string): void {
    this.#within((open) => {
      const tree = this.#hold(open, this.get(sessionId).treeId, sessionId);
      for (const session of tree.subtree(sessionId)) {
        this.trees.delete(tree, session);
        open.removed.push(session.id);
      }
    });
  }

  find(sessionId: string): Session | undefined {
    return this.trees.find(sessionId);
  }

  /** Throws a `Fault` if there is none. */
  get(sessionId: string): Session {
    const session = this.find(sessionId);
    if (!session) throw new Fault(`There is no session ${sessionId}.`, 'usage');
    return session;
  }

  /** In the order they were started. */
  children(sessionId: string): Session[] {
    return this.trees.read(this.get(sessionId).treeId).children(sessionId);
  }

  /** The session and all its descendants, in the order they were started. */
  subtree(sessionId: string): Session[] {
    return this.trees.read(this.get(sessionId).treeId).subtree(sessionId);
  }

  all(): Session[] {
    return this.trees.all();
  }

  /** The session's events of these types, oldest first. */
  events<Type extends EventBody['type']>(sessionId: string, ...types: Type[]): EventOf<Type>[] {
    return this.log.ofTypes(sessionId, types);
  }

  table<Value>(name: string, schema: z.ZodType<Value>): KeyValueTable<Value> {
    return openTable(this.#sql, name, schema);
  }

  /** Hears each event after its commit. Returns the function that ends the subscription. */
  onEvent(listener: (event: SessionEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #hold(open: Transaction, treeId: string, sessionId: string): Tree {
    const tree = this.trees.hold(treeId);
    open.changed.set(tree, (open.changed.get(tree) ?? new Set<string>()).add(sessionId));
    return tree;
  }

  #within<Value>(work: (open: Transaction) => Value): Value {
    if (this.#open) return work(this.#open);
    const open: Transaction = { changed: new Map(), events: [], removed: [], effects: [] };
    const sessions: Session[] = [];
    let value: Value;
    this.#open = open;
    try {
      value = this.#sql.write(() => {
        const result = work(open);
        for (const [tree, ids] of open.changed) {
          const changed = [...ids].flatMap((id) => tree.get(id) ?? []);
          this.trees.save(tree, changed);
          sessions.push(...changed);
        }
        return result;
      });
    } catch (error) {
      for (const tree of open.changed.keys()) this.trees.forget(tree);
      throw error;
    } finally {
      this.#open = undefined;
    }
    this.#announce(open, sessions);
    return value;
  }

  /** A listener may commit in its turn. Its announcement then waits, so that everyone hears commits in their order. */
  #announce({ changed, events, removed, effects }: Transaction, sessions: Session[]): void {
    const nested = this.#announcements.length > 0;
    this.#announcements.push(() => {
      if (changed.size > 0) this.#safely(() => this.#publish({ type: 'commit', sessions, events, removed }));
      for (const event of events) for (const listener of this.#listeners) this.#safely(() => listener(event));
    });
    for (const effect of effects) this.#safely(effect);
    if (nested) return;
    for (const announce of this.#announcements) announce();
    this.#announcements.length = 0;
  }

  /** The transaction has committed, so whatever goes wrong now must not look like its failure. */
  #safely(react: () => void): void {
    try {
      react();
    } catch (error) {
      this.#log('error', traceOf(error));
    }
  }
}
