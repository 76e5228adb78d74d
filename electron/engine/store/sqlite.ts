import { createRequire } from 'node:module';
import type * as Driver from '@photostructure/sqlite';
import { Fault, messageOf } from '#shared/errors.ts';
import { LogFlusher } from './log-flusher.ts';

// Required, not imported: it is native, and its ES module wrapper is slower to load.
const { DatabaseSync }: typeof Driver = createRequire(import.meta.url)('@photostructure/sqlite');

type Parameter = string | number | null;

const BUSY_TIMEOUT_MS = 10_000;

const ADVICE: [RegExp, string][] = [
  [
    /disk is full|disk I\/O error/i,
    'could not be written. The disk may be full: free some space, and what was saved is still there',
  ],
  [
    /malformed|not a database/i,
    'is damaged, and has been left as it is. Restore a backup, or move it away to start afresh',
  ],
  [/readonly|unable to open/i, 'cannot be opened for writing. Check that its folder exists and is yours'],
  [/database is locked/i, 'is locked by another program. Close that program and try again'],
];

/** One SQLite connection. It keeps its prepared statements, and explains failures of the file itself. */
export class Sqlite {
  readonly path: string;
  readonly #connection: Driver.DatabaseSyncInstance;
  readonly #statements = new Map<string, Driver.StatementSyncInstance>();
  readonly #flusher: LogFlusher;

  constructor(path: string, options: { readOnly?: boolean } = {}) {
    this.path = path;
    this.#flusher = new LogFlusher(path);
    this.#connection = this.#explain(() => new DatabaseSync(path, { ...options, timeout: BUSY_TIMEOUT_MS }));
  }

  exec(script: string): void {
    this.#explain(() => this.#connection.exec(script));
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    this.#flusher.soon();
    return this.#explain(() => this.#prepare(sql).run(...parameters).changes);
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#explain(() => this.#prepare(sql).all(...parameters));
  }

  /** The first column of every row. */
  column<Value>(sql: string, ...parameters: Parameter[]): Value[] {
    return this.all<Record<string, Value>>(sql, ...parameters).flatMap((row) => Object.values(row).slice(0, 1));
  }

  value<Value>(sql: string, ...parameters: Parameter[]): Value | undefined {
    return this.column<Value | null>(sql, ...parameters)[0] ?? undefined;
  }

  /** Takes the write lock first, so that what `work` reads is still true when it commits. */
  write<Value>(work: () => Value): Value {
    this.run('BEGIN IMMEDIATE');
    try {
      const value = work();
      this.run('COMMIT');
      return value;
    } catch (error) {
      if (this.#connection.isTransaction) this.run('ROLLBACK');
      throw error;
    }
  }

  /** The driver closes a file only when its statements have been collected, so the log is folded in here instead. */
  checkpoint(): void {
    this.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
  }

  close(): void {
    this.#flusher.cancel();
    if (this.#connection.isOpen) this.#connection.close();
  }

  #prepare(sql: string): Driver.StatementSyncInstance {
    const known = this.#statements.get(sql);
    if (known) return known;
    const statement = this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #explain<Value>(work: () => Value): Value {
    try {
      return work();
    } catch (error) {
      if (!this.#connection.isOpen) throw new Fault('Coppice is closing.', 'storage', { cause: error });
      const advice = ADVICE.find(([symptom]) => symptom.test(messageOf(error)))?.[1];
      if (!advice) throw error;
      throw new Fault(`The database ${this.path} ${advice}. (${messageOf(error)})`, 'storage', { cause: error });
    }
  }
}
