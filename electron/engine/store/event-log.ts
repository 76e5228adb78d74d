import type { ConversationEvent, EventBody, EventOf, SessionEvent } from '#shared/events.ts';
import type { Sqlite } from './sqlite.ts';

type EventType = EventBody['type'];

interface Row {
  treeId: string;
  sessionId: string;
  seq: number;
  position: number;
  at: number;
  body: string;
}

const END = Number.MAX_SAFE_INTEGER;
const OF_TYPES = 'type IN (SELECT value FROM json_each(?))';

/** The append-only table of events. */
export class EventLog {
  readonly #sql: Sqlite;

  constructor(sql: Sqlite) {
    this.#sql = sql;
  }

  add({ treeId: _, sessionId, seq, index, at, ...body }: SessionEvent): void {
    this.#sql.run(
      'INSERT INTO events (session_id, position, seq, at, type, body) VALUES (?, ?, ?, ?, ?, ?)',
      sessionId,
      index,
      seq,
      at,
      body.type,
      JSON.stringify(body),
    );
  }

  /** The session's events from index `from` up to, but without, `to`. */
  range(sessionId: string, from: number, to: number = END): SessionEvent[] {
    return this.#select('session_id = ? AND position >= ? AND position < ? ORDER BY position', sessionId, from, to);
  }

  ofTypes<Type extends EventType>(sessionId: string, types: Type[], from = 0): EventOf<Type>[] {
    const where = `session_id = ? AND position >= ? AND ${OF_TYPES} ORDER BY position`;
    return this.#select(where, sessionId, from, JSON.stringify(types));
  }

  /** The events of these types that happened after the time `at`. */
  after<Type extends EventType>(sessionId: string, types: Type[], at: number): EventOf<Type>[] {
    return this.#select(
      `session_id = ? AND at > ? AND ${OF_TYPES} ORDER BY position`,
      sessionId,
      at,
      JSON.stringify(types),
    );
  }

  /** The last event of these types whose index is at most `upTo`. */
  last<Type extends EventType>(sessionId: string, types: Type[], upTo: number = END): EventOf<Type> | undefined {
    const where = `session_id = ? AND position <= ? AND ${OF_TYPES} ORDER BY position DESC LIMIT 1`;
    return this.#select<EventOf<Type>>(where, sessionId, upTo, JSON.stringify(types))[0];
  }

  /** The first event of these types whose index is at least `from`. */
  first<Type extends EventType>(sessionId: string, types: Type[], from: number): EventOf<Type> | undefined {
    const where = `session_id = ? AND position >= ? AND ${OF_TYPES} ORDER BY position LIMIT 1`;
    return this.#select<EventOf<Type>>(where, sessionId, from, JSON.stringify(types))[0];
  }

  /** What a model's history is built from: the last compaction, and all that it kept or that came later. */
  conversation(sessionId: string): ConversationEvent[] {
    const compacted = this.last(sessionId, ['compacted']);
    const kept = this.ofTypes(sessionId, ['message', 'reply', 'result'], compacted?.keepFrom);
    return compacted ? [...kept, compacted].sort((a, b) => a.index - b.index) : kept;
  }

  /** Marks the present end of the log, for `since`. */
  mark(): number {
    return this.#sql.value<number>(`SELECT seq FROM sqlite_sequence WHERE name = 'events'`) ?? 0;
  }

  since(mark: number, upTo: number): SessionEvent[] {
    return this.#select('events.id > ? AND events.id <= ? ORDER BY events.id', mark, upTo);
  }

  #select<Event extends SessionEvent>(where: string, ...parameters: (string | number)[]): Event[] {
    const rows = this.#sql.all<Row>(
      `SELECT tree_id AS treeId, session_id AS sessionId, seq, position, at, body
       FROM events JOIN sessions ON sessions.id = session_id WHERE ${where}`,
      ...parameters,
    );
    return rows.map(({ body, position, ...stamp }) => ({ ...JSON.parse(body), ...stamp, index: position }));
  }
}
