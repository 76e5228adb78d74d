/** Entry N takes a database from version N to N + 1. A released entry never changes: add another. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE trees (
    id TEXT PRIMARY KEY,
    owner TEXT
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    tree_id TEXT NOT NULL,
    summary TEXT NOT NULL
  ) STRICT;
  CREATE INDEX sessions_by_tree ON sessions (tree_id);

  -- Ids are never reused, so the search index can tell what it has seen.
  CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    body TEXT NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX events_by_session ON events (session_id, position);

  CREATE TABLE inbox (
    id TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    message TEXT NOT NULL
  ) STRICT;
  CREATE INDEX inbox_by_session ON inbox (session_id);

  CREATE TABLE shelves (
    shelf TEXT NOT NULL,
    key TEXT NOT NULL,
    session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE,
    value TEXT NOT NULL,
    PRIMARY KEY (shelf, key)
  ) STRICT;
  CREATE INDEX shelves_by_session ON shelves (session_id, shelf);
  `,
];
