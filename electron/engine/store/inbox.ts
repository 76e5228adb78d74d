import type { Message } from '#shared/messages.ts';
import type { Sqlite } from './sqlite.ts';

/** Messages that have not reached their session yet. One leaves in the transaction that delivers it, so it arrives once. */
export class Inbox {
  readonly #sql: Sqlite;

  constructor(sql: Sqlite) {
    this.#sql = sql;
  }

  add(sessionId: string, message: Message): void {
    this.#sql.run('INSERT INTO inbox VALUES (?, ?, ?)', message.id, sessionId, JSON.stringify(message));
  }

  /** Oldest first. */
  list(sessionId: string): Message[] {
    return this.#sql
      .column<string>('SELECT message FROM inbox WHERE session_id = ? ORDER BY rowid', sessionId)
      .map((text) => JSON.parse(text));
  }

  /** Whether anything waits that is not quiet. */
  callsForRun(sessionId: string): boolean {
    return this.#holds(sessionId, `message ->> 'quiet' IS NOT 1`);
  }

  /** Whether the person or the parent has something to say that should not wait for children. */
  holdsInstruction(sessionId: string): boolean {
    return this.#holds(sessionId, `message ->> 'from' IN ('person', 'parent') OR message ->> 'topic' = 'wrap-up'`);
  }

  remove(sessionId: string, messageId: string): boolean {
    return this.#sql.run('DELETE FROM inbox WHERE id = ? AND session_id = ?', messageId, sessionId) > 0;
  }

  #holds(sessionId: string, condition: string): boolean {
    return this.#sql.value(`SELECT 1 FROM inbox WHERE session_id = ? AND (${condition}) LIMIT 1`, sessionId) === 1;
  }
}
