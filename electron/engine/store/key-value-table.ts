import { z } from 'zod';
import { Fault } from '#shared/errors.ts';
import type { Sqlite } from './sqlite.ts';

/** A feature's own durable state: JSON values by key. One that names a session is deleted with it. */
export interface KeyValueTable<Value> {
  get(key: string): Value | undefined;
  put(key: string, value: Value, sessionId?: string): void;
  /** False if it was not there, as when another process took it first. */
  delete(key: string): boolean;
  /** Oldest first: all of them, or one session's. */
  list(sessionId?: string): Value[];
}

export function openTable<Value>(sql: Sqlite, name: string, schema: z.ZodType<Value>): KeyValueTable<Value> {
  const parse = (text: string): Value => {
    const { success, data, error } = schema.safeParse(JSON.parse(text));
    if (success) return data;
    throw new Fault(`A value stored under "${name}" in ${sql.path} is damaged.\n${z.prettifyError(error)}`);
  };
  const values = (where: string, ...parameters: string[]): Value[] =>
    sql
      .column<string>(`SELECT value FROM shelves WHERE shelf = ? ${where} ORDER BY rowid`, name, ...parameters)
      .map(parse);
  return {
    get: (key) => values('AND key = ?', key)[0],
    put: (key, value, sessionId) => {
      sql.run(
        `INSERT INTO shelves (shelf, key, session_id, value) VALUES (?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET session_id = excluded.session_id, value = excluded.value`,
        name,
        key,
        sessionId ?? null,
        JSON.stringify(value),
      );
    },
    delete: (key) => sql.run('DELETE FROM shelves WHERE shelf = ? AND key = ?', name, key) > 0,
    list: (sessionId) => (sessionId ? values('AND session_id = ?', sessionId) : values('')),
  };
}
