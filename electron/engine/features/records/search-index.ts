import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import type { SearchHit } from '#shared/api/records.ts';
import { messageOf } from '#shared/errors.ts';
import { Sqlite } from '../../store/sqlite.ts';
import type { Store } from '../../store/store.ts';
import { hitOf, searchableText, termsOf, titleHits, WORD } from './searchable.ts';

const MAX_HITS = 100;
const MAX_TITLES = 10;
/** An index of another version is made again. */
const VERSION = 1;
const SLICE_MS = 10;
const SLICE_EVENTS = 50;

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2');
  CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, session_id TEXT NOT NULL, position INTEGER NOT NULL) STRICT;
  CREATE INDEX IF NOT EXISTS entries_by_session ON entries (session_id, position);
  CREATE TABLE IF NOT EXISTS progress (id INTEGER PRIMARY KEY, mark INTEGER NOT NULL) STRICT;
`;

/** Chinese and Japanese have no spaces, so each character is indexed as a word and found as part of a phrase. */
function spaced(text: string): string {
  return text.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, ' $& ');
}

const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu;
const apart = (text: string): string => text.replace(HUMP, ' ');

/** The text, and then the words inside its identifiers, so that `limit` finds `rateLimiter`. */
function indexed(text: string): string {
  const identifiers = [...new Set(text.match(WORD))].filter((word) => word.length < 100 && apart(word) !== word);
  return spaced([text, ...identifiers.map(apart)].join('\n'));
}

function matchOf(term: string): string {
  const forms = [...new Set([term, apart(term)])].map((form) => `"${spaced(form)}"${term.length > 1 ? '*' : ''}`);
  return `(${forms.join(' OR ')})`;
}

/**
 * The full-text index. Indexing costs several times the write, so it trails the log in short slices, and in a file of
 * its own, which never holds up a commit and can always be made again.
 */
export class SearchIndex {
  readonly #store: Store;
  readonly #path: string;
  #sql: Sqlite | undefined;
  #closed = false;

  constructor(store: Store, dataFolder: string) {
    this.#store = store;
    this.#path = join(dataFolder, 'search.db');
  }

  /** Finds the events that hold every word, each perhaps as the start of a longer one. Newest first. */
  async search(query: string): Promise<SearchHit[]> {
    const words = termsOf(query);
    if (words.length === 0) return [];
    await this.catchUp();
    const match = words.map(matchOf).join(' AND ');
    const hits = this.#use((sql) =>
      sql.all<{ sessionId: string; position: number }>(
        `SELECT session_id AS sessionId, position FROM words JOIN entries ON entries.id = words.rowid
         WHERE words MATCH ? ORDER BY words.rowid DESC LIMIT ${MAX_HITS}`,
        match,
      ),
    )
      .flatMap(({ sessionId, position }) => this.#store.log.range(sessionId, position, position + 1))
      .map((event) => hitOf(event, words));
    // A title that is only the start of a prompt says nothing that the prompt's own hit does not.
    const isEcho = ({ sessionId }: SearchHit): boolean =>
      hits.some((hit) => hit.sessionId === sessionId && hit.source === 'message');
    return [
      ...titleHits(this.#store.all(), words)
        .filter((hit) => !isEcho(hit))
        .slice(0, MAX_TITLES),
      ...hits,
    ];
  }

  async catchUp(): Promise<void> {
    const end = this.#store.log.mark();
    while (!this.#closed && this.#use((sql) => sql.write(() => this.#indexSlice(sql, end))) < end) await breathe();
  }

  forget(sessionId: string): void {
    this.#use((sql) =>
      sql.write(() => {
        sql.run('DELETE FROM words WHERE rowid IN (SELECT id FROM entries WHERE session_id = ?)', sessionId);
        sql.run('DELETE FROM entries WHERE session_id = ?', sessionId);
      }),
    );
  }

  close(): void {
    this.#closed = true;
    this.#sql?.close();
  }

  /** Returns how far the index now reaches. */
  #indexSlice(sql: Sqlite, end: number): number {
    const { log } = this.#store;
    let mark = sql.value<number>('SELECT mark FROM progress') ?? 0;
    // The database may have been replaced, as by a backup.
    if (mark > log.mark() || sql.value<number>('PRAGMA user_version') !== VERSION) {
      sql.exec(`PRAGMA user_version = ${VERSION}`);
      sql.exec(`INSERT INTO words (words) VALUES ('delete-all'); DELETE FROM entries; DELETE FROM progress`);
      mark = 0;
    }
    for (const deadline = performance.now() + SLICE_MS; mark < end && performance.now() < deadline; ) {
      const next = Math.min(end, mark + SLICE_EVENTS);
      for (const event of log.since(mark, next)) {
        const text = searchableText(event);
        if (!text) continue;
        sql.run('INSERT INTO entries (session_id, position) VALUES (?, ?)', event.sessionId, event.index);
        sql.run('INSERT INTO words (rowid, text) VALUES (last_insert_rowid(), ?)', indexed(text));
      }
      mark = next;
      sql.run('REPLACE INTO progress VALUES (1, ?)', mark);
    }
    return mark;
  }

  #use<Value>(work: (sql: Sqlite) => Value): Value {
    try {
      return work(this.#open());
    } catch (error) {
      if (!messageOf(error).includes(`${this.#path} is damaged`)) throw error;
      this.#sql?.close();
      this.#sql = undefined;
      for (const suffix of ['', '-wal', '-shm']) rmSync(this.#path + suffix, { force: true });
      return work(this.#open());
    }
  }

  #open(): Sqlite {
    if (!this.#sql) {
      this.#sql = new Sqlite(this.#path);
      this.#sql.exec(SCHEMA);
    }
    return this.#sql;
  }
}
